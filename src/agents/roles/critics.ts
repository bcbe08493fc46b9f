import { z } from "zod";
import type { CriticRole } from "../../run/steps.ts";
import advocate from "../prompts/advocate.md?raw";
import criticPrompt from "../prompts/critic.md?raw";
import directorPrompt from "../prompts/director.md?raw";
import docs from "../prompts/docs-critic.md?raw";
import drift from "../prompts/drift.md?raw";
import architecture from "../prompts/panel-architecture.md?raw";
import quality from "../prompts/panel-quality.md?raw";
import security from "../prompts/panel-security.md?raw";
import productPrompt from "../prompts/product-skeptic.md?raw";
import skeptic from "../prompts/skeptic.md?raw";
import specAdvocate from "../prompts/spec-advocate.md?raw";
import specSkeptic from "../prompts/spec-skeptic.md?raw";
import { defineRole } from "./role.ts";

export const CRITIC_BRIEFS: Record<CriticRole, string> = { advocate, skeptic, architecture, security, quality, docs };
export const SPEC_BRIEFS: Partial<Record<CriticRole, string>> = { advocate: specAdvocate, skeptic: specSkeptic };
export const DRIFT_BRIEF = drift;

export const citation = z.object({ file: z.string(), start: z.int(), end: z.int(), quote: z.string().max(1500) });
export type Citation = z.infer<typeof citation>;

const critique = z.object({
  checked: z.string().max(1500),
  findings: z
    .array(
      citation.extend({
        severity: z.enum(["blocking", "minor"]),
        title: z.string().max(200),
        why: z.string().max(1500),
        input: z.string().max(600).describe("The input that goes wrong, and what happens"),
        test: z.object({ file: z.string(), content: z.string().max(6000) }).optional(),
      }),
    )
    .max(8),
  stillOpen: z.array(z.string()).optional(),
  answers: z.array(z.object({ question: z.int(), yes: z.boolean(), note: z.string().max(600) })).optional(),
  drift: z.array(z.object({ kind: z.enum(["intended", "unintended", "creep"]), what: z.string().max(600) })).optional(),
});
export type CriticResult = z.infer<typeof critique>;

/** Every critic has this prompt and schema, so that those of one review share the prompt cache. */
export const critic = defineRole(criticPrompt, "medium", critique);

export const productSkeptic = defineRole(
  productPrompt,
  "medium",
  z.object({
    verdict: z.enum(["APPROVE", "SCOPE", "KILL"]),
    reason: z.string().max(2000),
    cut: z.array(z.int()).describe("For SCOPE, the numbers of the requirements to cut"),
  }),
);

export const director = defineRole(
  directorPrompt,
  "medium",
  z.object({ upheld: z.array(z.string()).describe("Ids of the findings that stand"), reason: z.string().max(3000) }),
);
