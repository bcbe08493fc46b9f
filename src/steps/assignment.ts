import { COVERAGE_BY_TIER, JOB_BRIEFS, TEAM_BRIEFS } from "../agents/roles/actor.ts";
import { tagged } from "../agents/roles/role.ts";
import type { ModelRole } from "../config/models.ts";
import { dayOf } from "../core/clock.ts";
import { unique } from "../core/lists.ts";
import { placesIn } from "../gate/describe.ts";
import { classifier, isCode } from "../gate/paths.ts";
import { ACTOR_ROLES } from "../run/estimate.ts";
import { batchesOf, contextOf, landings, pathOf, planOf } from "../run/history.ts";
import type { PlannedBatch } from "../run/outcomes.ts";
import type { Finding, RunState } from "../run/state.ts";
import type { Job } from "../run/steps.ts";
import { rulingsOf } from "../run/team.ts";
import type { Spec, Task } from "../spec/types.ts";
import type { StepContext } from "./context.ts";
import { importsOf } from "./neighbours.ts";
import { fileTexts, instructions, layout, specDocuments } from "./pack.ts";
import { basisOf } from "./starting-files.ts";

const BLAMED_FILES = 5;
const GROUND_FILES = 15;
const GROUND_CHARACTERS = 24_000;

export function batchOf(state: RunState, job: Job): PlannedBatch | undefined {
  return planOf(state)?.batches.find(({ id }) => id === job.subject);
}

/** The tasks that a job must finish. */
export function tasksOf(state: RunState, job: Job): string[] {
  return job.kind === "batch" ? (job.tasks ?? batchOf(state, job)?.tasks ?? []) : [];
}

export function findingsOf(state: RunState, job: Job): Finding[] {
  return state.findings.filter(({ id }) => job.findings?.includes(id));
}

/** A fix is never left to the weakest model, which has already got it wrong once. */
export function actorModel(state: RunState, job: Job): ModelRole {
  if (job.kind === "docs" || job.kind === "demo") return "writer";
  const batches = planOf(state)?.batches.filter(({ id }) => batchesOf(job.subject).includes(id)) ?? [];
  if (job.kind === "batch" && !job.joins) return ACTOR_ROLES[batches[0]?.complexity ?? "standard"];
  return ACTOR_ROLES[batches.some(({ complexity }) => complexity === "high") ? "high" : "standard"];
}

/** What an Actor is shown. The `pack` is the same for all the Actors of a run, and holdouts never come. */
export async function actorPack(
  context: StepContext,
  job: Job,
  commit: string,
  files: readonly string[],
): Promise<{ pack: string[]; own: string[]; shared: string[] }> {
  const { state, config, repository } = context;
  const isBatch = job.kind === "batch";
  const paths = classifier(config);
  const all = await repository.listFiles(commit);
  const changed = isBatch ? [] : landings(state).flatMap(({ work }) => work.files);
  const existing = new Set(all);
  const blamed = placesIn(job.text ?? "").filter((file) => existing.has(file) && isCode(file));
  const wanted = unique([
    ...files,
    ...blamed.slice(0, BLAMED_FILES),
    ...job.files,
    ...(job.files.length > 0 ? [] : changed),
  ]);
  const hasTest = wanted.some((file) => existing.has(file) && paths.roleOf(file) === "test");
  // With no test of its own to look at, an Actor would spend a turn on finding the project's style.
  const example = hasTest ? [] : [all.find((file) => paths.roleOf(file) === "test") ?? []].flat();
  const [rules, documents, ...own] = await Promise.all([
    instructions(context),
    specDocuments(context, { only: /(requirements|spec|design|plan)\.md$/ }),
    layout(context),
    isBatch ? [] : specDocuments(context, { only: /tasks\.md$|\.yml$/ }),
    pathOf(state) === "fix" ? tagged("issue", `${state.origin.title}\n\n${state.origin.body}`) : [],
    fileTexts(context, commit, [...wanted, ...example]),
    groundOf(context, job, commit, [...wanted, ...example]).then((ground) =>
      fileTexts(context, commit, ground, GROUND_CHARACTERS),
    ),
  ]);
  return { pack: [...rules, ...documents], own: own.flat(), shared: [own[0]] };
}

/**
 * What an Actor would otherwise read first: its prerequisites' source, what its files import, the Analyst's picks,
 * and what the test helpers among those import.
 */
async function groundOf(context: StepContext, job: Job, commit: string, shown: readonly string[]): Promise<string[]> {
  const { state, config, repository } = context;
  const paths = classifier(config);
  const [all, texts] = await Promise.all([repository.listFiles(commit), repository.readFiles(commit, shown)]);
  const before = landings(state).filter(({ job: { key } }) => batchOf(state, job)?.after.includes(key));
  const built = before.flatMap(({ work }) => work.files).filter(paths.isSource);
  const capped = (files: string[]): string[] =>
    unique(files)
      .filter((file) => !shown.includes(file))
      .slice(0, GROUND_FILES);
  const ground = capped([...built, ...(await importsOf(texts, all, paths)), ...basisOf(state)]);
  const helpers = ground.filter((file) => paths.roleOf(file) === "support");
  if (helpers.length === 0) return ground;
  return capped([...ground, ...(await importsOf(await repository.readFiles(commit, helpers), all, paths))]);
}

export function actorBrief(
  { state, config, clock }: StepContext,
  job: Job,
  spec: Spec,
  answers: readonly string[],
  opening?: readonly string[],
): string {
  const { testFiles, test, e2e } = config.commands;
  return [
    ...(opening ? [...opening, ...taskTexts(state, job, spec)] : jobText(state, job, spec)),
    `Tests run with: ${testFiles ?? test}${e2e ? `\nEnd-to-end tests run with: ${e2e}` : ""}`,
    `Today is ${dayOf(clock.now())}.`,
    ...answers.map((answer) => `A maintainer says:\n${answer}`),
  ].join("\n\n");
}

export function mergeBrief(state: RunState, problem: string, intent: string): string {
  const others = landings(state).map(({ work }) => `- ${work.summary}`);
  return [
    JOB_BRIEFS.merge.trim(),
    `One side: ${intent}`,
    `The other side, which is the pull request so far:\n${others.join("\n")}`,
    tagged("problem", problem),
  ].join("\n\n");
}

function jobText(state: RunState, job: Job, spec: Spec): string[] {
  switch (job.kind) {
    case "batch":
      return [
        (job.part === "tester" || job.part === "builder" ? TEAM_BRIEFS[job.part] : JOB_BRIEFS.batch).trim(),
        ...(job.part === "concern" ? [TEAM_BRIEFS.concern.trim()] : []),
        ...(pathOf(state) === "fix" ? [JOB_BRIEFS.bug.trim()] : []),
        ...taskTexts(state, job, spec),
        ...notesFor(state, job),
      ];
    case "findings":
      return [JOB_BRIEFS.findings.trim(), ...findingsOf(state, job).map(describeFinding)];
    case "docs":
    case "demo": {
      const parts = COVERAGE_BY_TIER[job.kind].slice(0, (contextOf(state)?.tier ?? 0) + 1);
      return [
        `${JOB_BRIEFS[job.kind].trim()} ${parts.join("; ")}.`,
        ...(job.text ? [`A maintainer adds: ${job.text}`] : []),
      ];
    }
    case "sync":
      return [];
    default:
      return [JOB_BRIEFS[job.kind].trim(), tagged(job.kind === "feedback" ? "request" : "report", job.text ?? "")];
  }
}

/** A batch's tasks, with all that has been settled about them. */
export function taskTexts(state: RunState, job: Job, spec: Spec): string[] {
  const due = tasksOf(state, job);
  const tasks = spec.tasks.filter(({ id }) => due.includes(id)).map((task) => describeTask(task, spec));
  return [...tasks, ...rulingsText(state)];
}

export function rulingsText(state: RunState): string[] {
  const rulings = rulingsOf(state).map(({ question, ruling }) => `- ${question} ${ruling}`);
  return rulings.length > 0
    ? [`The Product teammate has settled these gaps:\n${tagged("rulings", rulings.join("\n"))}`]
    : [];
}

/** In a pipeline, the notes of all the Actors before this one; otherwise a line on each prerequisite. */
function notesFor(state: RunState, job: Job): string[] {
  const isChain = job.shape === "S4";
  const notes = landings(state).flatMap(({ job: { key, kind }, work }) => {
    const isBefore = isChain ? kind === "batch" : batchOf(state, job)?.after.includes(key);
    return isBefore ? `- ${work.summary} ${(isChain && work.notes) || ""}`.trim() : [];
  });
  return [
    ...(notes.length > 0
      ? [`Notes from the batches that this one builds on:\n${tagged("notes", notes.join("\n"))}`]
      : []),
    ...(isChain && planOf(state)?.batches.at(-1)?.id !== job.subject ? [TEAM_BRIEFS.pipeline.trim()] : []),
  ];
}

function describeTask({ id, title, details, files, criteria }: Task, spec: Spec): string {
  return [
    `Task ${id}: ${title}`,
    ...details.map((detail) => `- ${detail}`),
    ...(files.length > 0 ? [`Files: ${files.join(", ")}`] : []),
    ...spec.criteria
      .filter((criterion) => criteria.includes(criterion.id))
      .map((criterion) => `Criterion ${criterion.id}: ${criterion.text}`),
  ].join("\n");
}

export function describeFinding({ id, file, start, end, title, why, input, quote, test }: Finding): string {
  const proof = test ? `\nProven by the test in ${test.file}.` : "";
  return tagged("finding", `${file}:${start}-${end} ${title}\n${quote}\n${why}\nGoes wrong with: ${input}${proof}`, id);
}
