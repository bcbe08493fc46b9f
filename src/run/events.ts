import { z } from "zod";
import { gateReportSchema } from "../gate/report.ts";
import { prerequisiteSchema } from "./family.ts";
import { outcomeSchema } from "./outcomes.ts";
import { pathSchema, shapeSchema, stepSchema } from "./steps.ts";

export const LOG_VERSION = 1;

/** The issue or pull request, frozen when the log begins. */
const origin = z.object({
  /** `pull` is a person's pull request, which pdlc judges and reviews but never changes. */
  kind: z.enum(["issue", "pull"]),
  number: z.int(),
  title: z.string(),
  body: z.string(),
  labels: z.array(z.string()),
  author: z.string(),
  authorCanWrite: z.boolean(),
  startedBy: z.string(),
  /** Commands older than this were not meant for the run. */
  since: z.number(),
  base: z.string(),
  fork: z.boolean(),
  /** The issue that was split to make this one, the commit that holds its product context, and what comes first. */
  parent: z.object({ number: z.int(), head: z.string().optional(), after: z.array(z.int()) }).optional(),
  /** Present on a run that began in a terminal, with the folder of the spec that it was given. */
  terminal: z.object({ spec: z.string().optional() }).optional(),
});
export type Origin = z.infer<typeof origin>;

/** Why a run needs a person. The key tells one occasion from the next. */
const wait = z.object({
  key: z.string(),
  reason: z.enum([
    "setup",
    "fault",
    "budget",
    "monthly-cap",
    "unclear",
    "context",
    "decision",
    "requirements",
    "plan",
    "outsider",
    "kill",
    "equipment",
    "blocked",
    "findings",
    "qa",
    "gate",
    "approval",
    "too-big",
    "prerequisite",
    "orphaned",
  ]),
  cause: z.string(),
  /** The fix, where it takes more than the reason's usual commands. */
  fix: z.string().optional(),
  /** A command's own output. */
  output: z.string().optional(),
  questions: z.array(z.object({ question: z.string(), proposed: z.string() })).optional(),
  findings: z.array(z.string()).optional(),
  /** The prerequisites that hold the run up. */
  issues: z.array(z.int()).optional(),
});
export type Wait = z.infer<typeof wait>;

/** Work that a person or the repository's CI asks for. */
const request = z.object({
  key: z.string(),
  kind: z.enum(["revise", "feedback", "ci", "review", "docs", "demo", "accept", "sync", "split"]),
  by: z.string(),
  text: z.string(),
  /** Inline comments that get a reply. */
  threads: z.array(z.int()).optional(),
  /** Minor findings to fix, which their critics then look at again. */
  findings: z.array(z.string()).optional(),
});
export type Request = z.infer<typeof request>;

const failure = z.object({
  kind: z.enum(["fault", "transient", "lost", "aborted", "budget"]),
  cause: z.string(),
  fix: z.string(),
  /** For `budget`: the least with which another attempt could get further. */
  needUsd: z.number().optional(),
});
export type Failure = z.infer<typeof failure>;

const verdict = z.object({
  head: z.string(),
  /** Absent when the judge left no evidence; `error` then says why. */
  report: gateReportSchema.optional(),
  error: z.string().optional(),
  /** Whether the required check went green. */
  green: z.boolean(),
  url: z.string(),
});
export type Verdict = z.infer<typeof verdict>;

const event = <T extends string, S extends z.ZodRawShape>(
  type: T,
  shape: S,
): z.ZodObject<{ type: z.ZodLiteral<T> } & S> => z.object({ type: z.literal(type), ...shape });

const by = z.string();

export const eventSchema = z.discriminatedUnion("type", [
  event("run.started", { origin }),
  event("run.waiting", { wait }),
  event("run.held", { how: z.enum(["paused", "cancelled"]), by }),
  event("run.resumed", { by }),
  /** All work and every review is done, for the change with this digest. */
  event("run.finished", { digest: z.string() }),
  event("command.handled", { id: z.int(), thread: z.int(), by, name: z.string(), reply: z.string().optional() }),
  event("wait.answered", { key: z.string(), by, text: z.string().optional() }),
  event("request.made", { request }),
  event("path.chosen", { path: pathSchema, by }),
  event("team.chosen", { shape: shapeSchema, by }),
  event("budget.set", { usd: z.number(), by }),
  event("finding.dismissed", { id: z.string(), by, reason: z.string() }),
  event("step.started", {
    id: z.string(),
    step: stepSchema,
    allowanceUsd: z.number(),
    lease: z.string(),
    /** Absent for the job that leads. */
    lane: z.int().optional(),
  }),
  event("step.extended", { id: z.string(), usd: z.number() }),
  event("step.finished", { id: z.string(), costUsd: z.number(), agents: z.int(), outcome: outcomeSchema }),
  event("step.failed", { id: z.string(), costUsd: z.number(), agents: z.int(), failure }),
  event("branch.moved", {
    head: z.string(),
    digest: z.string(),
    byPerson: z.boolean(),
    /** The former head, where this one does not contain it. */
    dropped: z.string().optional(),
  }),
  event("pull.changed", { state: z.enum(["open", "closed", "merged"]), base: z.string() }),
  event("prerequisites.seen", { prerequisites: z.array(prerequisiteSchema) }),
  event("ci.seen", { head: z.string(), state: z.enum(["none", "needs-approval", "running", "passed", "failed"]) }),
  event("gate.requested", { head: z.string() }),
  event("gate.judged", { verdict }),
  event("gate.approved", { approvals: z.array(z.object({ id: z.string(), text: z.string() })), by }),
  event("gate.overridden", { head: z.string(), by, reason: z.string() }),
]);

export type RunEvent = z.infer<typeof eventSchema>;

export const entrySchema = z.object({ v: z.literal(LOG_VERSION), at: z.number(), event: eventSchema });

/** An event with the time at which code appended it. */
export type Entry = z.infer<typeof entrySchema>;
