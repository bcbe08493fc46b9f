import { plural } from "../core/text.ts";
import { latest, pendingRequest, planOf } from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import { ask, HOLD, run, type Stage } from "./move.ts";

/** Once an Actor has started, the run holds code that a split would throw away. */
export function canSplit(state: RunState): boolean {
  return !state.steps.some(({ step }) => step.kind === "build");
}

/** Carries out `/pdlc split`. After that the sub-issues do the work, and this run does none. */
export const splitting: Stage = (state) => {
  if (latest(state, "split")?.outcome.features.length)
    return latest(state, "delegate") ? HOLD : run({ kind: "delegate" });
  const request = pendingRequest(state, "split");
  return request && run({ kind: "split", request: request.key });
};

/** A plan that is too big to review gets one proposal to split it. */
export const splitProposal: Stage = (state, { config }) => {
  const tasks = planOf(state)?.batches.flatMap((batch) => batch.tasks).length ?? 0;
  if (tasks <= config.limits.splitTasks || !canSplit(state) || state.origin.terminal) return undefined;
  const cause = `The plan has ${plural(tasks, "task")}. Above ${config.limits.splitTasks} (\`limits.splitTasks\`), one pull request is hard to review.`;
  return ask(state, { key: "too-big", reason: "too-big", cause });
};
