import { COVERAGE_BY_TIER, JOB_BRIEFS } from "../agents/roles/actor.ts";
import { tagged } from "../agents/roles/role.ts";
import type { ModelRole } from "../config/models.ts";
import { unique } from "../core/lists.ts";
import { classifier } from "../gate/paths.ts";
import { ACTOR_ROLES } from "../run/estimate.ts";
import { contextOf, landings, pathOf, planOf } from "../run/history.ts";
import type { PlannedBatch } from "../run/outcomes.ts";
import type { Finding, RunState } from "../run/state.ts";
import type { Job } from "../run/steps.ts";
import type { Spec, Task } from "../spec/types.ts";
import type { StepContext } from "./context.ts";
import { fileTexts, instructions, layout, specDocuments } from "./pack.ts";

export function batchOf(state: RunState, job: Job): PlannedBatch | undefined {
  return planOf(state)?.batches.find(({ id }) => id === job.subject);
}

export function findingsOf(state: RunState, job: Job): Finding[] {
  return state.findings.filter(({ id }) => job.findings?.includes(id));
}

/** A fix is never left to the weakest model, which has already got it wrong once. */
export function actorModel(state: RunState, job: Job): ModelRole {
  if (job.kind === "docs" || job.kind === "demo") return "writer";
  const complexity = batchOf(state, job)?.complexity ?? "standard";
  return ACTOR_ROLES[job.kind !== "batch" && complexity === "low" ? "standard" : complexity];
}

/** What an Actor is shown. What all the Actors of a run share comes first, and holdouts never come. */
export async function actorPack(
  context: StepContext,
  job: Job,
  commit: string,
  files: readonly string[],
): Promise<string[]> {
  const { state, config, repository } = context;
  const isBatch = job.kind === "batch";
  const paths = classifier(config);
  const all = await repository.listFiles(commit);
  const changed = isBatch ? [] : landings(state).flatMap(({ work }) => work.files);
  const wanted = unique([...files, ...job.files, ...(job.files.length > 0 ? [] : changed)]);
  const existing = new Set(all);
  const hasTest = wanted.some((file) => existing.has(file) && paths.roleOf(file) === "test");
  // With no test of its own to look at, an Actor would spend a turn on finding the project's style.
  const example = hasTest ? [] : all.filter((file) => paths.roleOf(file) === "test").slice(0, 1);
  const parts = await Promise.all([
    instructions(context),
    specDocuments(context, { only: /(requirements|spec|design|plan)\.md$/ }),
    layout(context),
    isBatch ? [] : specDocuments(context, { only: /tasks\.md$|\.yml$/ }),
    pathOf(state) === "fix" ? tagged("issue", `${state.origin.title}\n\n${state.origin.body}`) : [],
    fileTexts(context, commit, [...wanted, ...example]),
  ]);
  return parts.flat();
}

export function actorBrief({ state, config }: StepContext, job: Job, spec: Spec, answers: readonly string[]): string {
  const { testFiles, test, e2e } = config.commands;
  return [
    ...jobText(state, job, spec),
    `Tests run with: ${testFiles ?? test}${e2e ? `\nEnd-to-end tests run with: ${e2e}` : ""}`,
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
    case "batch": {
      const batch = batchOf(state, job);
      const tasks = spec.tasks.filter(({ id }) => batch?.tasks.includes(id));
      const notes = landings(state).flatMap(({ job: { key }, work }) =>
        batch?.after.includes(key) ? `- ${work.summary}` : [],
      );
      return [
        JOB_BRIEFS.batch.trim(),
        ...(pathOf(state) === "fix" ? [JOB_BRIEFS.bug.trim()] : []),
        ...tasks.map((task) => describeTask(task, spec)),
        ...(notes.length > 0 ? [`Notes from the batches that this one builds on:\n${notes.join("\n")}`] : []),
      ];
    }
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
