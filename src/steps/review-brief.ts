import { CRITIC_BRIEFS, DRIFT_BRIEF, SPEC_BRIEFS } from "../agents/roles/critics.ts";
import { tagged } from "../agents/roles/role.ts";
import { unique } from "../core/lists.ts";
import { classifier } from "../gate/paths.ts";
import { placeOf } from "../gate/reading.ts";
import {
  batchesOf,
  isAfter,
  type Landing,
  landings,
  latest,
  liveFlows,
  pathOf,
  planOf,
  reviewsOf,
} from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { CriticRole, Job, StepOf } from "../run/steps.ts";
import { describeFinding, rulingsText } from "./assignment.ts";
import type { StepContext } from "./context.ts";
import { settledFindings } from "./findings.ts";

const QUESTION_LIMIT = 40;
const UNPROVEN_JOBS: Job["kind"][] = ["docs", "demo", "sync"];

/** The work that no review of this subject has read yet. */
function unread(state: RunState, { subject, ranges }: StepOf<"review">): Landing[] {
  const last = reviewsOf(state, subject).at(-1);
  // On the full path, batches have had reviews of their own.
  if (ranges.length === 0)
    return landings(state).filter(({ job }) => pathOf(state) !== "full" || job.subject === subject);
  return landings(state).filter(
    (landing) =>
      (subject === "final" || [subject, ...batchesOf(subject)].includes(landing.job.subject)) && isAfter(landing, last),
  );
}

export function mayRunCode(state: RunState, { subject }: StepOf<"review">): boolean {
  return subject !== "spec" && !state.origin.fork;
}

/** A green gate starts no log for a person's pull request, so its result may be on GitHub alone. */
async function gateResults(context: StepContext): Promise<string | undefined> {
  const { state, head } = context;
  const ran = "pdlc's gate has run the project's checks on this commit";
  const verdict = state.verdicts.findLast((one) => one.head === head);
  if (!verdict) {
    const isOverridden = state.overrides.some((override) => override.head === head);
    return !isOverridden && (await context.hasPassedGate?.(head)) ? `${ran}, and they pass.` : undefined;
  }
  const settled = (verdict.report?.checks ?? []).filter(({ status }) => status === "pass" || status === "fail");
  if (!settled.some(({ id }) => id === "commands")) return undefined;
  const lines = settled.map(({ id, status, summary }) => `${id}: ${status}. ${summary}`);
  return `${ran}:\n${tagged("report", lines.join("\n"))}`;
}

/** What pdlc has itself seen of the tests, if that still speaks for the code under review. */
function knownResults({ state }: StepContext, step: StepOf<"review">): string | undefined {
  const qa = latest(state, "qa")?.outcome;
  if (qa && qa.digest === state.digest)
    return qa.failure ? undefined : "pdlc has run the project's checks on this change, and they pass.";
  const landed = unread(state, step);
  const isProven = landed.every(({ job, work }) => !UNPROVEN_JOBS.includes(job.kind) && work.files.length > 0);
  return landed.length > 0 && isProven && state.personPushedSeq === undefined
    ? "Before it merged each piece of this work, pdlc ran the tests related to that piece, and they passed."
    : undefined;
}

async function testingText(context: StepContext, step: StepOf<"review">): Promise<string[]> {
  const { test, testFiles } = context.config.commands;
  if (!test) return [];
  const known = context.state.origin.kind === "pull" ? await gateResults(context) : knownResults(context, step);
  if (!mayRunCode(context.state, step)) return known ? [known] : [];
  return [
    ...(known ? [known, "Do not repeat that: run code only to try a suspicion."] : []),
    `Tests run with: ${testFiles ?? test}`,
    ...(testFiles?.includes("{files}") ? ["In place of {files}, put the paths of the test files to run."] : []),
  ];
}

/** What the critics of one review are all told about its scope. */
export async function scopeText(context: StepContext, step: StepOf<"review">): Promise<string> {
  const { state, config } = context;
  const { subject, ranges, recheck } = step;
  if (subject === "spec") return "The spec above is under review.";
  const tasks =
    planOf(state)?.batches.flatMap((batch) => (batchesOf(subject).includes(batch.id) ? batch.tasks : [])) ?? [];
  const paths = classifier(config);
  const strayed = unread(state, step).flatMap(({ job, work }) =>
    job.kind === "batch" && job.files.length > 0
      ? work.files.filter((file) => !job.files.includes(file) && !paths.isTest(file))
      : [],
  );
  const dismissed = await settledFindings(context);
  const survivors = ranges.length > 0 ? (state.verdicts.at(-1)?.report?.survivors ?? []) : [];
  return [
    tasks.length > 0 &&
      `This is batch ${subject}, which builds task ${tasks.join(", ")}. Other tasks are not its concern.`,
    ...rulingsText(state),
    ranges.length === 0
      ? "The diff is the whole change."
      : (recheck.length > 0 || tasks.length === 0) && "The diff is what has changed since the last review.",
    ...(await testingText(context, step)),
    strayed.length > 0 &&
      `It changes files that its tasks do not name: ${unique(strayed).join(", ")}. See whether it had to.`,
    dismissed.length > 0 &&
      `Settled, and not to be raised again:\n${dismissed.map(({ file, title }) => `- ${file}: ${title}`).join("\n")}`,
    survivors.length > 0 &&
      tagged(
        "report",
        `Planted faults that the tests had not noticed:\n${survivors.map((one) => `${placeOf(one)} ${one.text}`).join("\n")}`,
      ),
  ]
    .filter(Boolean)
    .join("\n");
}

/** What code cannot settle, and the SKEPTIC must answer for. */
export async function skepticQuestions(context: StepContext, step: StepOf<"review">): Promise<string[]> {
  const { state, config, repository, base, head } = context;
  if (step.subject === "spec" || step.subject === "pull") return [];
  const works = unread(state, step).map(({ work }) => work);
  const paths = classifier(config);
  const changes = await repository.changedFiles(await repository.mergeBase(base, head), head);
  const oldTests = changes.filter(
    ({ path, status }) => status !== "added" && paths.isTest(path) && works.some(({ files }) => files.includes(path)),
  );
  const isWhole = step.subject === "final" && step.ranges.length === 0;
  const holdouts =
    isWhole && config.lifecycle.holdouts && pathOf(state) === "full"
      ? (latest(state, "requirements")?.outcome.holdouts ?? [])
      : [];
  const orCut = latest(state, "cut") ? ", or was it cut from the scope" : "";
  const flows = liveFlows(state, unread(state, step));
  const flowQuestions = flows.map(({ id, covers, tests, manual }) =>
    manual
      ? `Is it true that no test could check ${covers.join(", ")}? (${manual})`
      : `Do the tests of the flow ${id} (${tests.join("; ")}) really check ${covers.join(", ")}?`,
  );
  return [
    ...holdouts.map((scenario) => `Try this scenario, which the builders never saw. Does it hold${orCut}? ${scenario}`),
    ...works.flatMap(({ retires }) =>
      retires.map(({ test, reason }) => `Is this reason for retiring the test "${test}" true? ${reason}`),
    ),
    ...oldTests.map(({ path }) => `Do the old tests in ${path} still check all that they did, unless retired?`),
    ...(flows.length > QUESTION_LIMIT
      ? ["Do the tests of every new flow really check the criteria that it covers?"]
      : flowQuestions),
  ];
}

/** The role's own text, which comes last. It holds nothing that another critic said. */
export function roleBrief(
  { state, config }: StepContext,
  step: StepOf<"review">,
  role: CriticRole,
  questions: readonly string[],
): string {
  const own = state.findings.filter(({ id, role: raisedBy }) => step.recheck.includes(id) && raisedBy === role);
  const checksDrift =
    step.subject === "final" && step.ranges.length === 0 && config.lifecycle.drift && pathOf(state) === "full";
  return [
    ((step.subject === "spec" && SPEC_BRIEFS[role]) || CRITIC_BRIEFS[role]).trim(),
    checksDrift && DRIFT_BRIEF.trim(),
    own.length > 0 && `Your earlier findings:\n${own.map(describeFinding).join("\n")}`,
    questions.length > 0 &&
      `Questions:\n${questions.map((question, index) => `${index + 1}. ${question.replace(/\s+/g, " ")}`).join("\n")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
