import { unique } from "../core/lists.ts";
import { landings, openFindings, pathOf, planOf, reviewsOf, running } from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { CriticRole, Step } from "../run/steps.ts";
import { chainLengths } from "../spec/graph.ts";
import { advanceJob, awaitingIntegration, mendFindings } from "./jobs.ts";
import { HOLD, type Move, type Policy, run, type Stage, together } from "./move.ts";

const BOTH: CriticRole[] = ["advocate", "skeptic"];

/** Builds the plan as a graph: a batch starts once its own prerequisites are in, while others are reviewed. */
export const building: Stage = (state, policy) => {
  const batches = planOf(state)?.batches ?? [];
  const landed = new Set(landings(state).map(({ job }) => job.key));
  const isIn = (id: string): boolean => landed.has(id) && openFindings(state, id).length === 0;
  const lengths = chainLengths(batches);
  const builds = batches
    .filter(({ id }) => !landed.has(id))
    .sort((one, other) => (lengths.get(other.id) ?? 0) - (lengths.get(one.id) ?? 0))
    .map(({ id, after, files }) =>
      after.every(isIn) ? advanceJob(state, { key: id, kind: "batch", subject: id, files }) : HOLD,
    );
  const move = together([...(pathOf(state) === "full" ? reviews(state, policy) : []), ...builds]);
  return move && { ...move, steps: withinWidth(state, move.steps, policy.config.limits.width) };
};

function reviews(state: RunState, { config }: Policy): (Move | undefined)[] {
  return landings(state)
    .filter(({ job }) => job.kind === "batch")
    .map(({ job: { subject, files }, work, range }) =>
      reviewsOf(state, subject).length === 0
        ? run({ kind: "review", subject, roles: BOTH, ranges: [range], recheck: [] })
        : mendFindings(state, subject, {
            roles: BOTH,
            cycles: config.limits.fixCycles,
            files: unique([...files, ...work.files]),
          }),
    );
}

/** Drops the builds that would exceed the width, or touch a file that another Actor holds. */
function withinWidth(state: RunState, steps: readonly Step[], width: number): Step[] {
  const active = running(state).flatMap(({ step }) => (step.kind === "build" ? [step.job] : []));
  const held = new Set(
    [...active, ...awaitingIntegration(state).map(({ step }) => step.job)].flatMap((job) => job.files),
  );
  let free = width - active.length;
  return steps.filter((step) => {
    if (step.kind !== "build") return true;
    const { key, files } = step.job;
    if (free <= 0 || active.some((job) => job.key === key) || files.some((file) => held.has(file))) return false;
    free -= 1;
    for (const file of files) held.add(file);
    return true;
  });
}
