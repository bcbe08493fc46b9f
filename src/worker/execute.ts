import { costUsd } from "../agents/cost.ts";
import { runAgent } from "../agents/loop.ts";
import type { Model } from "../agents/model.ts";
import type { Config } from "../config/schema.ts";
import { messageOf, PdlcError } from "../core/errors.ts";
import { clipMiddle } from "../core/text.ts";
import { ADVICE_FILES, reporterAdvice } from "../gate/reports/advice.ts";
import type { Failure } from "../run/events.ts";
import { landings } from "../run/history.ts";
import { foundationOf } from "../run/stack.ts";
import type { RunState, StepRecord } from "../run/state.ts";
import { type StepContext, StepFailure, type StepResult } from "../steps/context.ts";
import { runStep } from "../steps/index.ts";
import { Workshop } from "../steps/workshop.ts";
import type { Allowance } from "./allowance.ts";
import { FirstReader } from "./first-reader.ts";
import type { Environment, StepExecutor } from "./host.ts";
import { passedSecrets, refuseLeaks } from "./secrets.ts";

interface Toolkit {
  model: Model;
  workshop: Workshop;
  /** The secrets that commands can read. */
  passed: ReadonlyMap<string, string[]>;
  firstReader: FirstReader;
  runStep: typeof runStep;
}

/** How a step ended, before the log knows. `from` is the branch's head when it began. */
export type Ending = { id: string; costUsd: number; agents: number } & (
  | { result: StepResult; from?: string }
  | { failure: Failure }
);

export interface Launch {
  record: StepRecord;
  state: RunState;
  config: Config;
  trunk: string;
  /** The tip of the base branch, where that is not the trunk. */
  base?: string;
  allowance: Allowance;
  signal: AbortSignal;
  onRateLimit: () => void;
}

/** Runs steps with all that they need, or throws a PdlcError that says what is missing. No sandbox, no agent. */
export async function openSteps(
  environment: Environment,
  state: RunState,
  config: Config,
  trunk: string,
): Promise<StepExecutor> {
  const { repository, scratch } = environment;
  const { test } = config.commands;
  const missing = (["junit", "coverage"] as const).find((report) => config.reports[report].length === 0);
  if (test && missing && state.origin.kind === "issue") {
    const advice = reporterAdvice(test, await repository.readFiles(trunk, ADVICE_FILES), missing);
    throw new PdlcError(
      `No ${missing === "junit" ? "JUnit" : "coverage"} report is configured, so pdlc could not prove its work.`,
      advice,
    );
  }
  // Once a run is merged, no merge base marks where its own commits begin.
  const first = state.pullState === "merged" && landings(state)[0]?.range.from;
  if (first) await repository.history?.deepenUntil(async () => (await repository.resolve(first)) !== undefined);
  const [model, runner] = await Promise.all([environment.openModel(), environment.openSandbox(config)]);
  const passed = await passedSecrets(runner, repository, trunk);
  environment.secrets.push(...[...passed.values()].flat());
  const toolkit = {
    passed,
    model,
    workshop: new Workshop(repository, runner, scratch),
    firstReader: new FirstReader(environment.clock),
    runStep,
  };
  return Object.assign((launch: Launch) => execute(environment, toolkit, launch), {
    close: () => toolkit.workshop.close(),
  });
}

/** Runs one step. Whatever happens, its cost is known at the end. */
export async function execute(
  environment: Environment,
  { model, workshop, firstReader, passed, runStep }: Toolkit,
  launch: Launch,
): Promise<Ending> {
  const { host, repository, clock, secrets } = environment;
  const { record, state, config, trunk, allowance, signal, onRateLimit } = launch;
  const base = foundationOf(state) ?? launch.base ?? trunk;
  let agents = 0;
  const context: StepContext = {
    id: record.id,
    state,
    config,
    repository,
    trunk,
    base,
    head: state.head ?? base,
    workshop,
    clock,
    signal,
    tracker: host.tracker,
    openPull: (run) => host.openPull(run),
    screenshots: (run) => host.screenshots(run),
    resolve: (name) => host.resolve(name),
    hasPassedGate: host.hasPassedGate?.bind(host),
    async play(role, modelRole, assignment) {
      const modelId = config.models[modelRole];
      const price = config.models.prices[modelId];
      if (!price) throw new PdlcError(`${modelId} has no price.`, "Add it under `models.prices`.");
      agents += 1;
      const stream: Model["stream"] = async (request, listener) => {
        const answer = await model.stream(request, listener);
        environment.onAnswer?.(record.id, answer, costUsd(answer.usage, price));
        return answer;
      };
      const agent = { ...role, ...assignment, modelId, price };
      const begun = agent.shared && (await firstReader.takeTurn(agent, state, signal));
      agent.onFirstEvent = () => {
        begun?.();
        // Actors come next, and the project's set-up can take as long as this answer.
        if (["triage", "design"].includes(record.step.kind) && config.commands.test && !signal.aborted)
          workshop.setUpAhead(context);
        assignment.onFirstEvent?.();
      };
      const outcome = await runAgent(agent, {
        model: { stream },
        meter: allowance,
        clock,
        signal,
        secrets,
        onRateLimit,
      });
      if (outcome.kind === "done") return outcome.result;
      throw new StepFailure(
        outcome.kind === "out-of-budget"
          ? { kind: "budget", cause: "The money ran out.", fix: "", needUsd: allowance.neededUsd }
          : { kind: outcome.retry ? "transient" : "fault", cause: outcome.cause, fix: outcome.fix },
      );
    },
  };
  const checked = async (result: StepResult): Promise<StepResult> => {
    const commits = [result.land, ...(result.refs ?? []).map(({ commit }) => commit)].flatMap((one) => one ?? []);
    await refuseLeaks(repository, passed, commits, [context.head, base, trunk]);
    return result;
  };
  const ending = await runStep(record.step, context)
    .then(checked)
    .then(
      (result) => ({ result, from: state.head }),
      (error: unknown) => ({ failure: signal.aborted ? ABORTED : failureOf(error) }),
    );
  return { id: record.id, costUsd: allowance.spentUsd, agents, ...ending };
}

const ABORTED: Failure = { kind: "aborted", cause: "The step was stopped.", fix: "" };

function failureOf(error: unknown): Failure {
  if (error instanceof StepFailure) return error.failure;
  const cause = clipMiddle(messageOf(error), 4000);
  return error instanceof PdlcError
    ? { kind: "fault", cause, fix: error.fix }
    : { kind: "transient", cause, fix: "The work job's log may say more." };
}
