import { isDeepStrictEqual } from "node:util";
import { issueList } from "../core/format.ts";
import type { Prerequisite } from "../run/family.ts";
import { isAfter, latest } from "../run/history.ts";
import { foundationOf, stackKey, stackOf } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import { advanceJob } from "./jobs.ts";
import { ask, type Move, run, type Stage } from "./move.ts";

/** Keeps a run on top of the issues that it builds on, and moves it to the trunk once they have merged. */
export const stacking: Stage = (state) => {
  if (latest(state, "split")?.outcome.features.length) return undefined;
  const on = wanted(state);
  return (
    waitFor(state, on, "closed") ??
    takeIn(state) ??
    waitFor(state, on, "working") ??
    restack(state, on) ??
    retarget(state)
  );
};

/** The prerequisites, less those that a maintainer chose to go on without. */
export function prerequisitesOf(state: RunState): Prerequisite[] {
  const waived = state.waits.flatMap(({ key, issues = [] }) => (state.answers.has(key) ? issues : []));
  return state.prerequisites.filter(({ number }) => !waived.includes(number));
}

/** While a prerequisite is being reworked, the run stays on the version that it has. */
function wanted(state: RunState): Prerequisite[] {
  const before = stackOf(state)?.on ?? [];
  return prerequisitesOf(state).map(
    (one) => (one.standing === "working" && before.find(({ number }) => number === one.number)) || one,
  );
}

function waitFor(state: RunState, on: readonly Prerequisite[], standing: "working" | "closed"): Move | undefined {
  const issues = on.flatMap((one) => (one.standing === standing ? one.number : []));
  if (issues.length === 0) return undefined;
  const [reason, what] =
    standing === "closed"
      ? (["orphaned", "closed without merging, or stopped because a prerequisite was"] as const)
      : (["prerequisite", "not finished yet"] as const);
  const cause = `This builds on ${issueList(issues)}, which ${issues.length > 1 ? "are" : "is"} ${what}.`;
  return ask(state, { key: `${reason}:${issues.join()}`, reason, cause, issues });
}

function takeIn(state: RunState): Move | undefined {
  const stack = stackOf(state);
  if (!stack || stack.isTakenIn) return undefined;
  return advanceJob(state, { key: stackKey(stack.record), kind: "sync", subject: "final", files: [] });
}

function restack(state: RunState, on: Prerequisite[]): Move | undefined {
  const last = latest(state, "stack");
  const again = run({ kind: "stack", on });
  if (!isDeepStrictEqual(on, last?.step.on ?? [])) return again;
  if (!last || last.outcome.foundation) return undefined;
  const stop = ask(state, {
    key: stackKey(last),
    reason: "fault",
    cause: `This builds on ${issueList(on.map(({ number }) => number))}, whose changes conflict in ${last.outcome.conflicts.join(", ")}.`,
    fix: "Merge one of them, and comment `/pdlc sync` on the others. This run then goes on by itself.",
  });
  return stop ?? again;
}

/** Under any other base, a stacked pull request would show its prerequisites' work as its own. */
function retarget(state: RunState): Move | undefined {
  const stack = stackOf(state);
  const aimed = latest(state, "retarget") ?? latest(state, "pull");
  if (!stack || !aimed) return undefined;
  const isAstray = foundationOf(state) !== undefined && state.base !== stack.branch;
  return isAstray || isAfter(stack.record, aimed) ? run({ kind: "retarget", base: stack.branch }) : undefined;
}
