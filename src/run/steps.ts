import { z } from "zod";
import { familySteps } from "./family.ts";

export const pathSchema = z.enum(["full", "fix", "tweak"]);
export type Path = z.infer<typeof pathSchema>;

export const criticSchema = z.enum(["advocate", "skeptic", "architecture", "security", "quality", "docs"]);
export type CriticRole = z.infer<typeof criticSchema>;

export const shapeSchema = z.enum(["S1", "S2", "S3", "S4", "S5", "single"]);
export type Shape = z.infer<typeof shapeSchema>;

/** Something that a writer must take into account. Its key shows that a step has done so. */
const note = z.object({ key: z.string(), text: z.string() });
export type Note = z.infer<typeof note>;

/** What an Actor is asked to do. The key stays the same over every attempt at it. */
const job = z.object({
  key: z.string(),
  kind: z.enum(["batch", "findings", "qa", "gate", "feedback", "docs", "demo", "sync"]),
  /** The review that answers for the result: a batch's id, `final` or `panel`. */
  subject: z.string(),
  /** No other Actor works on these at the same time. */
  files: z.array(z.string()),
  findings: z.array(z.string()).optional(),
  /** What went wrong or what was asked, where the job is no batch and no list of findings. */
  text: z.string().optional(),
  shape: shapeSchema.optional(),
  /** A teammate's share of a batch, which is never integrated by itself. A concern has only some of the `tasks`. */
  part: z.enum(["product", "tester", "builder", "concern"]).optional(),
  tasks: z.array(z.string()).optional(),
  /** The builds of the parts that this one makes a whole of. */
  joins: z.array(z.string()).optional(),
});
export type Job = z.infer<typeof job>;

export const stepSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("branch") }),
  z.object({ kind: z.literal("pull") }),
  z.object({ kind: z.literal("triage"), path: pathSchema.optional(), notes: z.array(note) }),
  z.object({ kind: z.literal("context"), answer: z.string().optional() }),
  z.object({ kind: z.literal("adopt"), folder: z.string() }),
  z.object({ kind: z.literal("requirements"), notes: z.array(note) }),
  z.object({ kind: z.literal("design"), notes: z.array(note) }),
  z.object({ kind: z.literal("product") }),
  z.object({ kind: z.literal("cut"), requirements: z.array(z.int()) }),
  z.object({ kind: z.literal("equip"), proposal: z.string() }),
  z.object({
    kind: z.literal("build"),
    job,
    answers: z.array(z.string()),
    /** An earlier build of this job, which did not merge. */
    redo: z.string().optional(),
  }),
  z.object({ kind: z.literal("integrate"), build: z.string() }),
  z.object({
    kind: z.literal("review"),
    /** `spec`, batches' ids joined by `+`, `final`, `panel`, or `pull` for a person's pull request. */
    subject: z.string(),
    roles: z.array(criticSchema),
    /** The changes to read; with none, the whole pull request. */
    ranges: z.array(z.object({ from: z.string(), to: z.string() })),
    /** Open findings, which their critics must look at again. */
    recheck: z.array(z.string()),
    request: z.string().optional(),
  }),
  z.object({ kind: z.literal("rule"), subject: z.string(), findings: z.array(z.string()) }),
  z.object({ kind: z.literal("qa") }),
  z.object({ kind: z.literal("retro"), reflect: z.boolean() }),
  z.object({ kind: z.literal("accept"), request: z.string(), target: z.string() }),
  ...familySteps,
]);

export type Step = z.infer<typeof stepSchema>;
export type StepKind = Step["kind"];
export type StepOf<K extends StepKind> = Extract<Step, { kind: K }>;

/** Two steps with one key are attempts at the same work, and never run together. */
export function keyOf(step: Step): string {
  switch (step.kind) {
    case "build":
      return `build:${step.job.key}`;
    case "integrate":
      return `integrate:${step.build}`;
    case "review":
    case "rule":
      return `${step.kind}:${step.subject}`;
    default:
      return step.kind;
  }
}
