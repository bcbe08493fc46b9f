// The jobs of the real workflow files, each on a machine that may fail.
import { explain } from "../../src/core/errors.ts";
import type { GateReport } from "../../src/gate/report.ts";
import { recover, wake } from "../../src/github/wake.ts";
import type { Workshop } from "../../src/steps/workshop.ts";
import { announce } from "../../src/worker/announce.ts";
import { packEvidence, unpackEvidence } from "../../src/worker/evidence.ts";
import { execute } from "../../src/worker/execute.ts";
import { FirstReader } from "../../src/worker/first-reader.ts";
import { githubHost } from "../../src/worker/github-host.ts";
import type { Environment } from "../../src/worker/host.ts";
import { gatherEvidence } from "../../src/worker/judging.ts";
import { work } from "../../src/worker/worker.ts";
import { permissionsOf } from "../fakes/actions/context.ts";
import type { Assignment } from "../fakes/actions/runner.ts";
import { issueToken } from "../fakes/github/access.ts";
import { gateFaults } from "./code.ts";
import { siteOf } from "./github.ts";
import { Machine } from "./machine.ts";
import { modelFor } from "./model.ts";
import { stepsOf } from "./steps.ts";
import { MINUTE, SECOND } from "./time.ts";
import type { Execution, World } from "./world.ts";

const noSandbox = () => Promise.reject(new Error("The simulation has no sandbox."));

/** Says whether the job succeeded. */
export async function runJob(world: World, assignment: Assignment): Promise<boolean> {
  const { hub, dice, time } = world;
  const { run, spec, job } = assignment;
  const name = `${job.name} ${run.number}`;
  const machine = new Machine(world, name);
  const token = issueToken(hub, {
    account: hub.account("github-actions[bot]"),
    job: { id: job.id, runId: run.id, name: job.name },
    permissions: permissionsOf(run, spec),
  });
  const callOff = time.after(spec["timeout-minutes"] * MINUTE, () => job.cancel());
  job.stopped.addEventListener("abort", () => void machine.sleep(10 * SECOND).then(() => machine.kill()));
  const process = machine
    .sleep(dice.between(1, 8) * SECOND)
    .then(() => perform(world, assignment, machine, token, name))
    .then(
      (said) => ({ isSuccess: true, said }),
      (error) => ({ isSuccess: false, said: `failed: ${explain(error)}` }),
    );
  const { isSuccess, said } = await Promise.race([
    process,
    machine.lost.then(() => ({ isSuccess: false, said: "lost" })),
  ]);
  world.note(`${name} (${run.title}) ended: ${said}`);
  if (!machine.isCutOff) machine.kill();
  callOff();
  hub.tokens.delete(token);
  return isSuccess;
}

async function perform(
  world: World,
  { run, key, job, contexts }: Assignment,
  machine: Machine,
  token: string,
  name: string,
) {
  if (key === "signal") return "";
  const { github: told, inputs, needs } = contexts as Record<string, any>;
  const site = { ...siteOf(world, token, machine, machine), scratch: "", secrets: [] as string[], signal: job.stopped };
  const url = `${site.github.url}/actions/runs/${run.id}`;
  if (key === "wake") return wake(site.github, run.event.name, told.event);
  if (key === "publish") {
    const evidence = unpackEvidence(needs.judge.outputs.evidence ?? "", inputs.target);
    return (await announce(site, site.store, evidence, url)).state;
  }
  if (key === "judge") {
    const judge = ({ head }: { head: string }) => check(world, machine, head);
    const evidence = await gatherEvidence({ ...site, results: [], openRunner: noSandbox, judge }, inputs.target);
    job.outputs.evidence = packEvidence(evidence);
    return evidence.judgements.map(({ report, error }) => report?.verdict ?? error).join();
  }
  const number = Number(inputs.target.replace("#", ""));
  if (key === "recover") return recover(site.github, number, { id: run.id, url });
  const environment: Environment = {
    ...site,
    run: number,
    lane: Number(inputs.lane ?? 1),
    host: githubHost(site, number, `${run.id}.${run.attempt}`),
    openModel: noSandbox,
    openSandbox: noSandbox,
    openSteps: async () => executor(world, machine, environment),
    report: (line) => world.note(`${name}: ${line}`),
  };
  await work(environment);
  return "well";
}

function executor(world: World, machine: Machine, environment: Environment) {
  // Only an integration asks for a workspace, to run tests on a merge. Here they take a while and pass.
  const workshop = { ready: () => machine.sleep(2 * SECOND), setUpAhead() {} } as unknown as Workshop;
  const [runStep, firstReader] = [stepsOf(world), new FirstReader(machine)];
  return async (launch: Parameters<typeof execute>[2]) => {
    const { record, state, config } = launch;
    const execution: Execution = {
      id: record.id,
      step: record.step,
      head: state.head ?? "",
      at: machine.now(),
      billedUsd: 0,
    };
    world.truth.executions.push(execution);
    const model = modelFor(world, machine, config.models.prices, execution);
    const ending = await execute(environment, { model, workshop, firstReader, passed: new Map(), runStep }, launch);
    execution.isDone = "result" in ending && !("blocked" in ending.result.outcome);
    return ending;
  };
}

/** Stands in for the gate's checks. */
async function check({ bare, dice, truth }: World, machine: Machine, head: string): Promise<GateReport> {
  await machine.sleep(dice.between(1, 20) * SECOND);
  machine.writeToDisk();
  if (!truth.judged.has(head)) truth.judged.set(head, machine.now());
  const problems = gateFaults(bare.objects.files(head)).map((file) => ({ file, text: "A test fails." }));
  const verdict = problems.length > 0 ? "fail" : "pass";
  return {
    verdict,
    checks: [{ id: "commands", status: verdict, summary: "The tests ran.", problems }],
    tests: { passed: 1, failed: problems.length, skipped: 0 },
    coverage: null,
    head,
    mergeBase: head,
    carriesSpec: true,
    criteria: [],
    approvals: [],
    uncovered: [],
    survivors: [],
  };
}
