import { done } from "../run/history.ts";
import type { PlannedBatch } from "../run/outcomes.ts";
import type { RunState } from "../run/state.ts";
import type { Job, Shape } from "../run/steps.ts";
import { advanceBuild, advanceJob, answersFor, buildsOf } from "./jobs.ts";
import { type Move, run, together } from "./move.ts";

/** How often one teammate's question goes to the Product teammate before it goes to a person. */
const QUESTIONS = 2;

/** The batches that must be in before one starts. A pipeline, and one Actor, take the plan in its order. */
export function prerequisitesOf(batches: readonly PlannedBatch[], index: number, shape: Shape): string[] {
  const previous = shape === "S4" || shape === "single" ? batches[index - 1]?.id : undefined;
  return [...(batches[index]?.after ?? []), ...(previous ? [previous] : [])];
}

/** Takes a batch to the pull request. Where teammates build parts of it, one more build joins those. */
export function advanceBatch(state: RunState, batch: PlannedBatch, shape: Shape): Move | undefined {
  const whole: Job = { key: batch.id, kind: "batch", subject: batch.id, files: batch.files, shape };
  const parts = partsOf(whole, batch);
  if (parts.length === 0 || buildsOf(state, whole.key).some(({ outcome }) => outcome.work))
    return advanceJob(state, whole);
  const joins = done(state, "build").flatMap(({ id, step, outcome }) =>
    outcome.work && parts.some(({ key }) => key === step.job.key) ? id : [],
  );
  return (
    (shape === "S3" ? advanceBuild(state, partOf(whole, "product")) : undefined) ??
    together(parts.map((part) => askProduct(state, whole, part) ?? advanceBuild(state, part))) ??
    advanceJob(state, { ...whole, joins })
  );
}

function partsOf(whole: Job, { concerns = [] }: PlannedBatch): Job[] {
  if (whole.shape === "S2" || whole.shape === "S3") return [partOf(whole, "tester"), partOf(whole, "builder")];
  if (whole.shape !== "S5") return [];
  return concerns.map((tasks, index) => ({ ...partOf(whole, "concern", `concern-${index + 1}`), tasks }));
}

function partOf(whole: Job, part: NonNullable<Job["part"]>, name: string = part): Job {
  return { ...whole, key: `${whole.key}/${name}`, part };
}

/** In S3, a teammate who is blocked asks the Product teammate, and then starts again with the ruling. */
function askProduct(state: RunState, whole: Job, part: Job): Move | undefined {
  const builds = buildsOf(state, part.key);
  const last = builds.at(-1);
  if (whole.shape !== "S3" || !last || last.outcome.work || builds.length > QUESTIONS) return undefined;
  const question = { ...partOf(whole, "product", `product-${last.id}`), text: last.outcome.blocked };
  return advanceBuild(state, question) ?? run({ kind: "build", job: part, answers: answersFor(state, part) });
}
