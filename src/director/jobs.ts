import { unique } from "../core/lists.ts";
import {
  type Done,
  done,
  isAfter,
  landings,
  openFindings,
  planning,
  planOf,
  reviewsOf,
  running,
} from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { CriticRole, Job, Step } from "../run/steps.ts";
import { chainLengths } from "../spec/graph.ts";
import { beforeFixing, findingsKey } from "./consensus.ts";
import { ask, HOLD, type Move, run } from "./move.ts";

const MERGE_ATTEMPTS = 3;

/** Takes a job from its first build to the pull request. Returns nothing once it is there. */
export function advanceJob(state: RunState, job: Job): Move | undefined {
  const builds = buildsOf(state, job.key);
  const last = builds.at(-1);
  if (!last?.outcome.work) return advanceBuild(state, job);
  const integration = done(state, "integrate").find(({ step }) => step.build === last.id);
  if (!integration) return HOLD;
  if (integration.outcome.landed) return undefined;
  const stuck =
    builds.filter(({ outcome }) => outcome.work).length >= MERGE_ATTEMPTS &&
    ask(state, {
      key: `blocked:${last.id}`,
      reason: "blocked",
      cause: `Its work did not merge in ${MERGE_ATTEMPTS} attempts.`,
      output: integration.outcome.problem,
    });
  return stuck || run({ kind: "build", job, answers: answersFor(state, job), redo: last.id });
}

/** Has a job built, with a person's help if its Actor is blocked. Returns nothing once there is work. */
export function advanceBuild(state: RunState, job: Job): Move | undefined {
  const last = buildsOf(state, job.key).at(-1);
  if (last?.outcome.work) return undefined;
  const again = run({ kind: "build", job, answers: answersFor(state, job), ...(last && { redo: last.step.redo }) });
  // A revised spec is an answer too, and so is another team.
  if (!last || isAfter(planning(state), last) || (state.chosenTeam?.seq ?? -1) > last.ended.seq) return again;
  const cause = last.outcome.blocked ?? "";
  return ask(state, { key: `blocked:${last.id}`, reason: "blocked", cause, findings: job.findings }) ?? again;
}

export function buildsOf(state: RunState, key: string): Done<"build">[] {
  return done(state, "build").filter(({ step }) => step.job.key === key);
}

/** The next Actor starts afresh, so each answer comes with what it answers. Teammates hear each other's. */
export function answersFor(state: RunState, job: Job): string[] {
  const isOwn = (other: Job): boolean =>
    other.key === job.key || (job.kind === "batch" && other.kind === "batch" && other.subject === job.subject);
  return [
    state.answers.get(job.key)?.text,
    ...done(state, "build").map(({ id, step, outcome: { blocked } }) => {
      const answer = isOwn(step.job) ? state.answers.get(`blocked:${id}`)?.text : undefined;
      return answer && blocked ? `(To an earlier Actor, which stopped with: ${blocked})\n${answer}` : answer;
    }),
  ].filter((answer) => answer !== undefined);
}

/** Builds that are finished and not yet integrated, oldest first. */
export function awaitingIntegration(state: RunState): Done<"build">[] {
  const tried = new Set(done(state, "integrate").map(({ step }) => step.build));
  return done(state, "build").filter(({ id, step, outcome }) => outcome.work && !step.job.part && !tried.has(id));
}

/** Integration goes one build at a time. Of batches, the one with the longest chain behind it goes first. */
export function nextIntegration(state: RunState): Step[] {
  const lengths = chainLengths(planOf(state)?.batches ?? []);
  const urgency = ({ step }: Done<"build">): number => lengths.get(step.job.key) ?? Number.MAX_SAFE_INTEGER;
  const [next] = awaitingIntegration(state).sort((one, other) => urgency(other) - urgency(one));
  const busy = running(state).some(({ step }) => step.kind === "integrate");
  return next && !busy ? [{ kind: "integrate", build: next.id }] : [];
}

/** Fixes a subject's open findings and has them looked at again. Returns nothing when none is open. */
export function mendFindings(
  state: RunState,
  subject: string,
  { roles, cycles, files = [] }: { roles: CriticRole[]; cycles: number; files?: readonly string[] },
): Move | undefined {
  const open = openFindings(state, subject);
  const review = reviewsOf(state, subject).at(-1);
  if (open.length === 0 || !review) return undefined;
  const recheck = open.map(({ id }) => id);
  const lookAgain = (ranges: { from: string; to: string }[]): Move =>
    run({ kind: "review", subject, roles: unique([...roles, ...open.map(({ role }) => role)]), ranges, recheck });
  const sinceReview = [{ from: review.outcome.commit, to: state.head ?? "" }];

  const key = findingsKey(state, subject);
  const begun = state.steps.some(({ step }) => step.kind === "build" && step.job.key === key);
  const personTried = (state.personPushedSeq ?? -1) > review.ended.seq && state.digest !== review.outcome.digest;
  if (personTried && !begun) return lookAgain(sinceReview);

  const owned = unique([...files, ...open.map(({ file }) => file)]);
  const fixing =
    beforeFixing(state, subject, cycles) ??
    advanceJob(state, { key, kind: "findings", subject, files: owned, findings: recheck });
  if (fixing) return fixing;
  // Other batches land meanwhile and have reviews of their own; after the batches, everything new is this review's.
  const own = landings(state).filter(({ job }) => job.key === key);
  return lookAgain(files.length > 0 ? own.map(({ range }) => range) : sinceReview);
}
