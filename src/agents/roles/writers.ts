import { z } from "zod";
import analystPrompt from "../prompts/analyst.md?raw";
import architectPrompt from "../prompts/architect.md?raw";
import projectPrompt from "../prompts/architect-project.md?raw";
import contextPrompt from "../prompts/context.md?raw";
import retrospectivePrompt from "../prompts/retrospective.md?raw";
import triagePrompt from "../prompts/triage.md?raw";
import { defineRole } from "./role.ts";

const text = z.string().min(1);
const texts = z.array(text);

const task = z.object({
  title: text,
  details: texts.describe("What to do, ending in an observable finished state"),
  files: texts,
  complexity: z.enum(["low", "standard", "high"]),
});

const triageResult = z.object({
  path: z.enum(["full", "fix", "tweak"]),
  reason: text.max(400),
  question: z.string().max(2000).optional(),
  ruledOut: z.boolean().optional(),
  spec: z
    .object({
      summary: text.describe("The change, in a sentence or two, for a reviewer who never saw the issue"),
      criteria: texts.min(1).max(8),
      tasks: z.array(task.extend({ criteria: z.array(z.int()) })).max(2),
    })
    .optional(),
});
export const triager = defineRole(triagePrompt, "medium", triageResult);

const contextResult = z.object({
  tier: z.int().min(0).max(2),
  thesis: text.describe("What the product is, and the problem that it solves"),
  audience: text,
  scope: texts.describe("What the product does, or its first version will"),
  later: texts.describe("Later layers"),
  success: texts,
  constraints: texts,
  principles: texts,
  kill: texts.describe("When work should stop or be refused"),
  alternatives: texts,
  questions: z.array(z.object({ question: text.max(500), proposed: text.max(500) })).max(5),
});
export const contextWriter = defineRole(contextPrompt, "medium", contextResult);

const analystResult = z.object({
  introduction: text.describe(
    "The change and its purpose, in a sentence or two, for a reviewer who never saw the issue",
  ),
  requirements: z
    .array(
      z.object({
        number: z.int().optional().describe("Only for a requirement that already exists"),
        title: text,
        story: text,
        criteria: texts.min(1),
      }),
    )
    .min(1),
  constraints: texts,
  outOfScope: texts,
  questions: texts.max(10),
  holdouts: texts.min(3).max(5),
  files: texts
    .max(5)
    .optional()
    .describe("Up to five existing files that the work builds on. Its designer, builders and critics are shown them"),
});
export const analyst = defineRole(analystPrompt, "high", analystResult);

export const MANAGERS = ["npm", "pnpm", "yarn", "uv", "poetry", "pip", "cargo", "go"] as const;

const architectResult = z.object({
  approach: text,
  sketch: text.describe("Mermaid source, without a fence"),
  stack: text,
  dataModel: text,
  api: text.describe("The interfaces, exactly"),
  tasks: z.array(
    task.extend({
      criteria: texts.describe("Criterion ids, such as 1.2"),
      after: z.array(z.int()).describe("The tasks that it needs, by their place in this list, from 1"),
    }),
  ),
  rulings: z.array(z.object({ question: text, ruling: text, forPerson: z.boolean() })),
  tradeOffs: z.array(z.object({ decision: text, alternatives: text, reason: text })).max(5),
  dependencies: z.array(
    z.object({
      manager: z.enum(MANAGERS),
      name: text.describe("With a version, if one matters"),
      dev: z.boolean(),
      reason: text,
    }),
  ),
  project: z
    .object({
      setup: z.string().optional(),
      build: z.string().optional(),
      lint: z.string().optional(),
      test: text,
      testFiles: text,
      junit: text,
      coverage: text,
      ports: z.array(z.int()),
    })
    .optional()
    .describe("Only when asked for"),
  workflowPatch: z.string().max(20_000).optional(),
  traits: z
    .object({
      testsMatterMost: z.boolean().optional(),
      mayHaveGaps: z.boolean().optional(),
      separateConcerns: z.boolean().optional(),
    })
    .optional(),
});
export type ArchitectResult = z.infer<typeof architectResult>;
export const architect = defineRole(architectPrompt, "high", architectResult);
/** Added to the Architect's brief where there is no test command. */
export const NEW_PROJECT: string = projectPrompt.trim();

export const reflector = defineRole(
  retrospectivePrompt,
  "low",
  z.object({
    differed: z.string().max(2000),
    learnt: texts.max(3),
    lesson: z.object({ for: z.enum(["product-context", "house-rules"]), text: text.max(500) }).optional(),
  }),
);
