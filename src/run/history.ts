import { sum } from "../core/lists.ts";
import { survivingFlows } from "../spec/revision.ts";
import type { Flow } from "../spec/types.ts";
import type { Request, Verdict } from "./events.ts";
import type { Critique, Equipment, OutcomeOf, Plan, Requirements, Work } from "./outcomes.ts";
import type { Finding, RunState, Stamp, StepRecord } from "./state.ts";
import type { Job, Path, StepKind, StepOf } from "./steps.ts";

/** A step that finished. */
export interface Done<K extends StepKind> extends StepRecord {
  step: StepOf<K>;
  outcome: OutcomeOf<K>;
  ended: Stamp;
}

export function done<K extends StepKind>(state: RunState, kind: K): Done<K>[] {
  return state.steps.filter((record): record is Done<K> => record.outcome?.kind === kind);
}

export function latest<K extends StepKind>(state: RunState, kind: K): Done<K> | undefined {
  return done(state, kind).at(-1);
}

export function running(state: RunState): StepRecord[] {
  return state.steps.filter((record) => !record.ended);
}

/** Whether `one` finished later than `other`. What never happened is earlier than anything. */
export function isAfter(one: { ended: Stamp } | undefined, other: { ended: Stamp } | undefined): boolean {
  return (one?.ended.seq ?? -1) > (other?.ended.seq ?? -1);
}

export function spentUsd(state: RunState): number {
  return sum(state.steps.map((record) => record.costUsd));
}

/** What has been spent since a time, with all that running steps may still spend. */
export function committedUsd(state: RunState, since: number = 0): number {
  const recent = state.steps.filter(({ ended }) => !ended || ended.at >= since);
  return sum(recent.map((record) => (record.ended ? record.costUsd : record.allowanceUsd)));
}

export function pullOf(state: RunState): number | undefined {
  return state.origin.kind === "pull" ? state.origin.number : latest(state, "pull")?.outcome.number;
}

export function pathOf(state: RunState): Path | undefined {
  if (state.chosenPath) return state.chosenPath.path;
  return latest(state, "branch")?.outcome.spec ? "full" : latest(state, "triage")?.outcome.path;
}

export function contextOf(state: RunState): { tier: number; staleDays?: number } | undefined {
  return latest(state, "context")?.outcome.context ?? latest(state, "branch")?.outcome.context;
}

export function plans(state: RunState): Plan[] {
  return state.steps.flatMap(({ outcome }) => (outcome && "plan" in outcome && outcome.plan ? [outcome.plan] : []));
}

export function planOf(state: RunState): Plan | undefined {
  return plans(state).at(-1);
}

/** The step that made the plan as it now stands. */
export function planning(state: RunState): (StepRecord & { ended: Stamp }) | undefined {
  return state.steps.findLast((record): record is Done<StepKind> =>
    Boolean(record.outcome && "plan" in record.outcome && record.outcome.plan),
  );
}

/** Every version of the requirements that pdlc wrote, oldest first. */
export function requirementVersions(state: RunState): Requirements[] {
  return state.steps.flatMap(({ outcome }) =>
    outcome && "requirements" in outcome && outcome.requirements ? [outcome.requirements] : [],
  );
}

/** The requirements that the Product Skeptic cut, as they stood when it spoke. */
export function cutRequirements(state: RunState): Requirements["requirements"] {
  const product = latest(state, "product");
  const judged = done(state, "requirements").findLast((version) => isAfter(product, version));
  const cut = product?.outcome.verdict === "SCOPE" ? product.outcome.cut : [];
  return judged?.outcome.requirements.requirements.filter(({ number }) => cut.includes(number)) ?? [];
}

/** What maintainers have approved, and code has added. */
export function approvedEquipment(state: RunState): Equipment[] {
  const approved = new Set(done(state, "equip").map(({ step }) => step.proposal));
  return done(state, "design").flatMap(({ id, outcome }) => (approved.has(id) && outcome.equipment) || []);
}

/** Small batches can share a review, whose subject then names them all. */
export function batchesOf(subject: string): string[] {
  return subject.split("+");
}

export function reviewsOf(state: RunState, subject: string): Done<"review">[] {
  return done(state, "review").filter(({ step }) => step.subject === subject);
}

/** A critic's verdict is what its checked evidence says, not what it declares. */
export function fails({ findings, stillOpen }: Critique): boolean {
  return stillOpen.length > 0 || findings.some(({ severity }) => severity === "blocking");
}

export function openFindings(state: RunState, subject?: string): Finding[] {
  return state.findings.filter((finding) => finding.status === "open" && (!subject || finding.subject === subject));
}

/** Work that is in the pull request. */
export interface Landing {
  job: Job;
  work: Work;
  range: { from: string; to: string };
  ended: Stamp;
}

export function landings(state: RunState): Landing[] {
  const builds = new Map(done(state, "build").map((build) => [build.id, build]));
  return done(state, "integrate").flatMap(({ step, outcome: { landed }, ended }) => {
    const build = builds.get(step.build);
    return landed && build?.outcome.work
      ? [{ job: build.step.job, work: build.outcome.work, range: landed, ended }]
      : [];
  });
}

/** The flows of some work, less their ties to criteria that a revision has retired since. */
export function liveFlows(state: RunState, landed: readonly Landing[] = landings(state)): Flow[] {
  return survivingFlows(
    landed.flatMap(({ work }) => work.flows),
    planOf(state)?.criteria ?? [],
  );
}

/** The latest verdict on the head commit. */
export function verdictOf(state: RunState): (Verdict & Stamp) | undefined {
  return state.verdicts.findLast(({ head }) => head === state.head);
}

export function isGreen(state: RunState): boolean {
  const finished = state.origin.kind === "pull" || state.finished !== undefined;
  return finished && verdictOf(state)?.green === true;
}

/** The latest request of a kind, if no step has served it. */
export function pendingRequest(state: RunState, kind: "review" | "accept" | "split"): Request | undefined {
  const request = state.requests.findLast((one) => one.kind === kind);
  return done(state, kind).some(({ step }) => step.request === request?.key) ? undefined : request;
}

export function isJustBegun({ last }: RunState): boolean {
  return last.seq === 0;
}
