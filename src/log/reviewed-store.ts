import type { Entry } from "../run/events.ts";
import type { RunStore } from "./store.ts";

/**
 * Whether these entries move the branch to work that has passed its final reviews: the retrospective, which is written
 * only after them, or a commit that leaves the finished change as it was, such as a merge of the base.
 */
export function landsReviewedWork(before: readonly Entry[], added: readonly Entry[]): boolean {
  const events = added.map(({ event }) => event);
  const moved = events.findLast((event) => event.type === "branch.moved");
  if (!moved || moved.byPerson) return false;
  return (
    events.some((event) => event.type === "step.finished" && event.outcome.kind === "retro") ||
    before.some(({ event }) => event.type === "run.finished" && event.digest === moved.digest)
  );
}

/** A push by the App starts the repository's own CI, so only reviewed work goes through its store. */
export function reviewedAsApp(plain: RunStore, asApp: RunStore): RunStore {
  return {
    load: (run) => plain.load(run),
    loadAll: () => plain.loadAll(),
    append: (run, to, entries, refs) =>
      (landsReviewedWork(to.entries, entries) ? asApp : plain).append(run, to, entries, refs),
  };
}
