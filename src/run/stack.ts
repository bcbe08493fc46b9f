import { unique } from "../core/lists.ts";
import type { Feature, Prerequisite } from "./family.ts";
import { type Done, done, landings, latest } from "./history.ts";
import type { RunState } from "./state.ts";

interface Stack {
  record: Done<"stack">;
  commit: string;
  branch: string;
  on: Prerequisite[];
  /** Whether the run's own branch holds the commit, which after a conflict takes an Actor. */
  isTakenIn: boolean;
}

/** What the run was last put on. */
export function stackOf(state: RunState): Stack | undefined {
  const record = done(state, "stack").findLast(({ outcome }) => outcome.foundation);
  if (!record?.outcome.foundation) return undefined;
  const isTakenIn =
    record.outcome.conflicts.length === 0 || landings(state).some(({ job }) => job.key === stackKey(record));
  return { record, ...record.outcome.foundation, on: record.step.on, isTakenIn };
}

export function stackKey({ id }: { id: string }): string {
  return `stack:${id}`;
}

/** The commit that the run's own change is measured against, for as long as that is not the trunk. */
export function foundationOf(state: RunState): string | undefined {
  const stack = stackOf(state);
  return stack && (stack.branch !== state.origin.base || !stack.isTakenIn) ? stack.commit : undefined;
}

/** The prerequisites whose unmerged work is in the run's branch. */
export function stackedOn(state: RunState): Prerequisite[] {
  return stackOf(state)?.on.filter(({ standing }) => standing === "converged") ?? [];
}

export function inheritedEquipment(state: RunState): string[] {
  return unique(stackedOn(state).flatMap(({ work }) => work?.equipped ?? []));
}

export interface Part extends Feature {
  number: number;
  /** The issues of the features in `after`. */
  needs: number[];
}

/** The sub-issues that an issue was split into. */
export function partsOf(state: RunState): Part[] {
  const issues = latest(state, "delegate")?.outcome.issues ?? [];
  const features = latest(state, "split")?.outcome.features ?? [];
  return issues.flatMap((number, index) => {
    const feature = features[index];
    return feature ? { ...feature, number, needs: feature.after.flatMap((place) => issues[place - 1] ?? []) } : [];
  });
}
