import type { RunEvent, Wait } from "../run/events.ts";
import { pendingRequest, running } from "../run/history.ts";
import { foundationOf } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import { keyOf, type Step } from "../run/steps.ts";
import { allowanceFor, availableUsd, LEAST_USD, outOfMoney } from "./budget.ts";
import { building } from "./building.ts";
import { needsJudging, redGate } from "./gating.ts";
import { awaitingIntegration, nextIntegration } from "./jobs.ts";
import { HOLD, type Move, type Policy, run, type Stage } from "./move.ts";
import { opening, productContext, triage } from "./opening.ts";
import { goAhead, specification } from "./specification.ts";
import { splitProposal, splitting } from "./splitting.ts";
import { stacking } from "./stacking.ts";
import { finalReview, panel, panelRounds, qa, requestedWork, retrospective } from "./validation.ts";

const ATTEMPTS = 3;
/** However innocent each stop was, such as a job's time limit, work that never ends is not begun for ever. */
const ITERATIONS = 10;

/** In order. The first stage that is not complete says what happens next. */
const LIFECYCLE: Stage[] = [
  stacking,
  opening,
  triage,
  productContext,
  splitting,
  specification,
  splitProposal,
  goAhead,
  building,
  requestedWork,
  qa,
  panelRounds,
  finalReview,
  panel,
  retrospective,
  redGate,
];

/** The Director: the events that take a run one move further. With none, there is nothing to do for now. */
export function decide(state: RunState, policy: Policy, lease: string): RunEvent[] {
  if (state.held) return [];
  const move = nextMove(state, policy);
  if (!move) return finish(state);

  const events: RunEvent[] = [];
  let { wait } = move;
  let available = availableUsd(state, policy);
  const underWay = new Set(running(state).map(({ step }) => keyOf(step)));
  for (const step of move.steps.filter((one) => !underWay.has(keyOf(one)))) {
    const { fault, needUsd } = earlierAttempts(state, step);
    const wanted = allowanceFor(step);
    if (fault) wait ??= fault;
    else if (wanted > 0 && available < needUsd) wait ??= outOfMoney(state, policy, needUsd);
    else {
      const allowanceUsd = wanted > 0 ? Math.min(available, Math.max(wanted, needUsd)) : 0;
      available -= allowanceUsd;
      events.push({
        type: "step.started",
        id: `s${state.steps.length + events.length + 1}`,
        step,
        allowanceUsd,
        lease,
      });
    }
  }
  // A person is called only when nothing else can go on, so that one answer is never asked for twice.
  if (events.length > 0 || underWay.size > 0 || !wait || wait.key === state.waiting?.key) return events;
  return [{ type: "run.waiting", wait }];
}

function nextMove(state: RunState, policy: Policy): Move | undefined {
  if (state.pullState !== "open") {
    const request = state.pullState === "merged" && pendingRequest(state, "accept");
    return request ? run({ kind: "accept", request: request.key, target: request.text }) : HOLD;
  }
  if (state.origin.kind === "pull") {
    const request = pendingRequest(state, "review")?.key;
    const recheck = state.findings.flatMap(({ id, status }) => (["open", "noted"].includes(status) ? id : []));
    return request
      ? run({ kind: "review", subject: "pull", roles: ["advocate", "skeptic"], ranges: [], recheck, request })
      : HOLD;
  }
  const integration = nextIntegration(state);
  const settled = running(state).length === 0 && awaitingIntegration(state).length === 0;
  for (const stage of LIFECYCLE) {
    const move = stage(state, policy);
    if (!move) continue;
    // Only batches work side by side. Every other stage starts from a branch that nothing else is changing.
    return stage === building || settled ? { ...move, steps: [...integration, ...move.steps] } : run(...integration);
  }
  return settled ? undefined : run(...integration);
}

function finish(state: RunState): RunEvent[] {
  const { head = "", digest = "" } = state;
  // A stacked pull request is judged once it is on the trunk.
  if (foundationOf(state)) return state.finished ? [] : [{ type: "run.finished", digest }];
  if (!state.finished)
    return [
      { type: "run.finished", digest },
      { type: "gate.requested", head },
    ];
  return needsJudging(state) ? [{ type: "gate.requested", head }] : [];
}

/** What earlier failures of the same work mean for the next attempt. */
function earlierAttempts(state: RunState, step: Step): { fault?: Wait; needUsd: number } {
  const attempts = state.steps.filter((record) => keyOf(record.step) === keyOf(step));
  const fresh = attempts.findLastIndex(({ id, outcome }) => outcome || state.answers.has(`fault:${id}`));
  const failures = attempts.slice(fresh + 1).flatMap(({ id, failure }) => (failure ? [{ id, ...failure }] : []));
  const last = failures.at(-1);
  const needUsd = Math.max(LEAST_USD, last?.needUsd ?? 0);
  const tries = failures.filter(({ kind }) => kind === "transient" || kind === "lost").length;
  if (last && failures.length >= ITERATIONS) {
    const cause = `The same step was begun ${failures.length} times, and never finished.`;
    return { needUsd, fault: { key: `fault:${last.id}`, reason: "fault", cause } };
  }
  if (!last || (last.kind !== "fault" && tries < ATTEMPTS)) return { needUsd };
  const cause = last.kind === "fault" ? last.cause : `${last.cause} That was attempt ${tries} of ${ATTEMPTS}.`;
  return { needUsd, fault: { key: `fault:${last.id}`, reason: "fault", cause, fix: last.fix } };
}
