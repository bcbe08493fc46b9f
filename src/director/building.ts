import { sum, unique } from "../core/lists.ts";
import { batchesOf, done, type Landing, landings, openFindings, pathOf, planOf, running } from "../run/history.ts";
import type { Work } from "../run/outcomes.ts";
import type { RunState } from "../run/state.ts";
import type { CriticRole, Job, Step } from "../run/steps.ts";
import { teamOf } from "../run/team.ts";
import { chainLengths } from "../spec/graph.ts";
import { awaitingIntegration, mendFindings } from "./jobs.ts";
import { HOLD, type Move, type Policy, run, type Stage, together } from "./move.ts";
import { advanceBatch, prerequisitesOf } from "./teams.ts";

const BOTH: CriticRole[] = ["advocate", "skeptic"];
/** Changed lines, tests included: of a batch that may share a review, and of all that share one. */
const SMALL_LINES = 150;
const SHARED_LINES = 400;

/** Builds the plan as a graph: a batch starts once its own prerequisites are in, while others are reviewed. */
export const building: Stage = (state, policy) => {
  const batches = planOf(state)?.batches ?? [];
  const { shape } = teamOf(state);
  const landed = new Set(landings(state).map(({ job }) => job.key));
  const faulted = new Set(openFindings(state).flatMap(({ subject }) => batchesOf(subject)));
  const isIn = (id: string): boolean => landed.has(id) && !faulted.has(id);
  const lengths = chainLengths(batches);
  const arriving = new Set(
    awaitingIntegration(state).flatMap(({ id, step }) => (hasFailedToGoIn(state, id) ? [] : step.job.key)),
  );
  const builds = batches
    .map((batch, index) => ({ batch, needs: prerequisitesOf(batches, index, shape).filter((id) => !isIn(id)) }))
    .filter(({ batch }) => !landed.has(batch.id))
    .sort((one, other) => (lengths.get(other.batch.id) ?? 0) - (lengths.get(one.batch.id) ?? 0))
    .map(({ batch, needs }) => ({
      move: needs.every((id) => arriving.has(id)) ? advanceBatch(state, batch, shape) : HOLD,
      isEarly: needs.length > 0,
    }));
  const move = together([
    ...(pathOf(state) === "full" ? reviews(state, policy) : []),
    ...builds.map((one) => one.move),
  ]);
  // A batch whose prerequisites are on their way in keeps its place, or a shorter chain would take it for a whole build.
  const early = new Set(builds.flatMap((one) => (one.isEarly ? (one.move?.steps ?? []) : [])));
  return (
    move && {
      ...move,
      steps: withinWidth(state, move.steps, policy.config.limits.width).filter((step) => !early.has(step)),
    }
  );
};

function reviews(state: RunState, { config }: Policy): (Move | undefined)[] {
  const built = landings(state).filter(({ job }) => job.kind === "batch");
  const isIn = (subject: string, { job }: Landing): boolean => batchesOf(subject).includes(job.subject);
  const subjects = unique(done(state, "review").map(({ step }) => step.subject));
  const underWay = running(state).flatMap(({ step }) => (step.kind === "review" ? step.subject : []));
  const unread = built.filter((landing) => !subjects.some((subject) => isIn(subject, landing)));
  const due = unread.filter((landing) => !underWay.some((subject) => isIn(subject, landing)));
  const mending = subjects.map((subject) => {
    const own = built.filter((landing) => isIn(subject, landing));
    const files = unique(own.flatMap(({ job, work }) => [...job.files, ...work.files]));
    return own.length > 0
      ? mendFindings(state, subject, { roles: BOTH, cycles: config.limits.fixCycles, files })
      : undefined;
  });
  return [...mending, unread.length > 0 ? run(...firstReviews(state, due)) : undefined];
}

/** Small batches share a review. They wait for one that is built and on its way in, but never for an Actor. */
function firstReviews(state: RunState, due: readonly Landing[]): Step[] {
  const linesOf = (group: readonly Landing[]): number => sum(group.map(({ work }) => work.lines ?? 0));
  const shared: Landing[][] = [];
  for (const landing of due.filter(({ work }) => isSmall(work))) {
    const last = shared.at(-1);
    if (last && linesOf([...last, landing]) <= SHARED_LINES) last.push(landing);
    else shared.push([landing]);
  }
  const isComing = awaitingIntegration(state).some(
    ({ id, step, outcome }) => step.job.kind === "batch" && isSmall(outcome.work) && !hasFailedToGoIn(state, id),
  );
  const alone = due.filter(({ work }) => !isSmall(work)).map((landing) => [landing]);
  return [...alone, ...(isComing ? shared.slice(0, -1) : shared)].map((group) => ({
    kind: "review",
    subject: group.map(({ job }) => job.subject).join("+"),
    roles: BOTH,
    ranges: group.map(({ range }) => range),
    recheck: [],
  }));
}

function isSmall(work: Work | undefined): boolean {
  return work?.lines !== undefined && work.lines <= SMALL_LINES;
}

function hasFailedToGoIn(state: RunState, build: string): boolean {
  return state.steps.some(({ step, failure }) => failure && step.kind === "integrate" && step.build === build);
}

/** Drops the builds that would exceed the width, or touch a file that another Actor holds. */
function withinWidth(state: RunState, steps: readonly Step[], width: number): Step[] {
  const active = running(state).flatMap(({ step }) => (step.kind === "build" ? [step.job] : []));
  const holders = [...active, ...awaitingIntegration(state).map(({ step }) => step.job)];
  let free = width - active.length;
  return steps.filter((step) => {
    if (step.kind !== "build") return true;
    if (free <= 0 || holders.some((holder) => clash(holder, step.job))) return false;
    free -= 1;
    holders.push(step.job);
    return true;
  });
}

/** Teammates in one batch share its files, each in a worktree of their own. */
function clash(one: Job, other: Job): boolean {
  if (one.subject === other.subject && one.part && other.part) return one.key === other.key;
  return one.subject === other.subject || one.files.some((file) => other.files.includes(file));
}
