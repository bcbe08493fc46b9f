import { z } from "zod";
import { familyOutcomes } from "./family.ts";
import { criticSchema, pathSchema } from "./steps.ts";

const texts = z.array(z.string());
const criterion = z.object({ id: z.string(), text: z.string() });
const question = z.object({ question: z.string(), proposed: z.string() });
export type Question = z.infer<typeof question>;

const batch = z.object({
  id: z.string(),
  title: z.string(),
  tasks: texts,
  after: texts,
  files: texts,
  complexity: z.enum(["low", "standard", "high"]),
  strategy: z.string(),
  /** Its tasks in groups that do not depend on each other, if there are several. */
  concerns: z.array(texts).optional(),
});
export type PlannedBatch = z.infer<typeof batch>;

/** The spec as it now stands, and the batches that are left to build. */
const plan = z.object({ folder: z.string(), criteria: z.array(criterion), batches: z.array(batch) });
export type Plan = z.infer<typeof plan>;

const requirements = z.object({
  title: z.string(),
  introduction: z.string(),
  requirements: z.array(
    z.object({ number: z.int(), title: z.string(), story: z.string(), criteria: z.array(criterion) }),
  ),
  constraints: texts,
  outOfScope: texts,
});
export type Requirements = z.infer<typeof requirements>;

/** What the project lacks. Nothing in it is installed or run before a maintainer approves. */
const equipment = z.object({
  dependencies: z.array(z.object({ manager: z.string(), name: z.string(), dev: z.boolean(), reason: z.string() })),
  /** The text of a first `.pdlc/config.yml`, for a project with no test command. */
  config: z.string().optional(),
  workflowPatch: z.string().optional(),
});
export type Equipment = z.infer<typeof equipment>;

const flow = z.object({
  id: z.string(),
  covers: texts,
  tests: texts,
  existing: z.boolean(),
  manual: z.string().optional(),
});
const retirement = z.object({
  test: z.string().optional(),
  file: z.string().optional(),
  flow: z.string().optional(),
  reason: z.string(),
});

const ruling = z.object({ question: z.string(), ruling: z.string() });
export type Ruling = z.infer<typeof ruling>;

/** An Actor's work, as code has checked it. */
const work = z.object({
  base: z.string(),
  commit: z.string(),
  summary: z.string(),
  /** For the next Actors of a pipeline. */
  notes: z.string().optional(),
  rulings: z.array(ruling).optional(),
  /** Added and removed. */
  lines: z.int().optional(),
  files: texts,
  tasks: texts,
  flows: z.array(flow),
  retires: z.array(retirement),
  workflowPatch: z.string().optional(),
  demo: z.object({ command: z.string(), output: z.string() }).optional(),
});
export type Work = z.infer<typeof work>;

/** A finding whose quote code has found at those lines of the reviewed commit. */
const finding = z.object({
  severity: z.enum(["blocking", "minor"]),
  title: z.string(),
  why: z.string(),
  input: z.string(),
  file: z.string(),
  start: z.int(),
  end: z.int(),
  quote: z.string(),
  /** Whether GitHub takes an inline comment on those lines. */
  inDiff: z.boolean(),
  /** A test that code ran and saw fail. */
  test: z.object({ file: z.string(), content: z.string() }).optional(),
});
export type CheckedFinding = z.infer<typeof finding>;

const critique = z.object({
  role: criticSchema,
  checked: z.string(),
  findings: z.array(finding),
  stillOpen: texts,
  /** How many findings were dropped because their evidence did not hold. */
  dropped: z.int(),
  drift: z.array(z.object({ kind: z.enum(["intended", "unintended", "creep"]), what: z.string() })),
  answers: z.array(z.object({ question: z.string(), holds: z.boolean(), note: z.string() })),
});
export type Critique = z.infer<typeof critique>;

const productContext = z.object({ tier: z.int(), staleDays: z.int().optional() });

const reflection = z.object({
  differed: z.string(),
  learnt: texts,
  lesson: z.object({ file: z.string(), text: z.string(), branch: z.string() }).optional(),
});
export type Reflection = z.infer<typeof reflection>;

export const outcomeSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("branch"),
    context: productContext.optional(),
    /** A spec that the repository already has for this issue. */
    spec: z.object({ folder: z.string(), planned: z.boolean() }).optional(),
    /** Whether the repository has workflows of its own that a pull request should start. */
    hasCi: z.boolean().optional(),
    notes: texts,
  }),
  z.object({ kind: z.literal("pull"), number: z.int() }),
  z.object({
    kind: z.literal("triage"),
    path: pathSchema,
    reason: z.string(),
    question: z.string().optional(),
    /** The product context seems to rule the request out. */
    ruledOut: z.boolean().optional(),
    requirements: requirements.optional(),
    plan: plan.optional(),
  }),
  z.object({ kind: z.literal("context"), context: productContext, questions: z.array(question) }),
  z.object({ kind: z.literal("adopt"), plan }),
  z.object({
    kind: z.literal("requirements"),
    requirements,
    holdouts: texts,
    questions: texts,
    /** What the Architect should be shown. */
    files: texts.optional(),
  }),
  z.object({
    kind: z.literal("design"),
    plan,
    design: z.string(),
    tasks: z.string(),
    rulings: z.array(z.object({ question: z.string(), ruling: z.string(), forPerson: z.boolean() })),
    tradeOffs: z.array(z.object({ decision: z.string(), alternatives: z.string(), reason: z.string() })),
    equipment: equipment.optional(),
    traits: z.partialRecord(z.enum(["testsMatterMost", "mayHaveGaps", "separateConcerns"]), z.boolean()).optional(),
  }),
  z.object({
    kind: z.literal("product"),
    verdict: z.enum(["APPROVE", "SCOPE", "KILL"]),
    reason: z.string(),
    cut: z.array(z.int()),
  }),
  z.object({ kind: z.literal("cut"), plan, requirements, tasks: z.string() }),
  /** `commit` holds the trunk and the approved additions, and nothing that an Actor wrote. */
  z.object({ kind: z.literal("equip"), commit: z.string() }),
  z.object({ kind: z.literal("build"), work: work.optional(), blocked: z.string().optional() }),
  z.object({
    kind: z.literal("integrate"),
    landed: z.object({ from: z.string(), to: z.string() }).optional(),
    problem: z.string().optional(),
  }),
  z.object({
    kind: z.literal("review"),
    commit: z.string(),
    digest: z.string(),
    critiques: z.array(critique),
    /** Files of the whole change that no critic could read. */
    unread: texts.optional(),
  }),
  z.object({ kind: z.literal("rule"), upheld: texts, reason: z.string() }),
  z.object({
    kind: z.literal("qa"),
    digest: z.string(),
    failure: z.object({ report: z.string(), signature: z.string() }).optional(),
  }),
  z.object({ kind: z.literal("retro"), reflection: reflection.optional() }),
  z.object({
    kind: z.literal("accept"),
    commit: z.string(),
    passed: texts,
    faults: z.array(z.object({ title: z.string(), detail: z.string() })),
    manual: texts,
    /** Why nothing could be checked. */
    refusal: z.string().optional(),
  }),
  ...familyOutcomes,
]);

export type Outcome = z.infer<typeof outcomeSchema>;
export type OutcomeOf<K extends Outcome["kind"]> = Extract<Outcome, { kind: K }>;
