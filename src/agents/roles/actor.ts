import { z } from "zod";
import prompt from "../prompts/actor.md?raw";
import devRelPrompt from "../prompts/dev-rel.md?raw";
import batch from "../prompts/job-batch.md?raw";
import bug from "../prompts/job-bug.md?raw";
import demo from "../prompts/job-demo.md?raw";
import docs from "../prompts/job-docs.md?raw";
import feedback from "../prompts/job-feedback.md?raw";
import findings from "../prompts/job-findings.md?raw";
import gate from "../prompts/job-gate.md?raw";
import merge from "../prompts/job-merge.md?raw";
import qa from "../prompts/job-qa.md?raw";
import builder from "../prompts/team-builder.md?raw";
import concern from "../prompts/team-concern.md?raw";
import join from "../prompts/team-join.md?raw";
import pipeline from "../prompts/team-pipeline.md?raw";
import tester from "../prompts/team-tester.md?raw";
import teammatePrompt from "../prompts/teammate.md?raw";
import { citation } from "./critics.ts";
import { defineRole } from "./role.ts";

export const JOB_BRIEFS = { batch, bug, findings, qa, gate, feedback, merge, docs, demo };
export const TEAM_BRIEFS = { tester, builder, concern, pipeline, join };

const report = z.object({
  summary: z.string().max(3000).describe("What changed and why, for a maintainer, in a sentence or two"),
  blocked: z.string().max(4000).optional(),
});

const work = report.extend({
  tasks: z.array(z.string()).describe("Ids of the tasks that are now done"),
  flows: z.array(
    z.object({
      id: z.string().describe("kebab-case"),
      covers: z.array(z.string()).describe("Criterion ids"),
      tests: z
        .array(z.string())
        .describe("Test names as the runner reports them; no file, package or parameters are needed"),
      existing: z.boolean().optional().describe("The behaviour held before this change"),
      manual: z.string().optional().describe("Why only a person can judge it; then no tests"),
    }),
  ),
  retires: z.array(z.object({ test: z.string(), reason: z.string() })).optional(),
  notes: z.string().max(2000).optional().describe("Only when asked for"),
  workflowPatch: z.string().max(20_000).optional().describe("A diff of .github/ for a person to apply"),
});

const writing = report.extend({
  claims: z.array(citation.extend({ claim: z.string() })),
  demoCommand: z.string().optional().describe("Only when asked for"),
});

export type ActorResult = z.infer<typeof work>;
export type WriterResult = z.infer<typeof writing>;

export const actor = defineRole(prompt, "medium", work);
export const devRel = defineRole(devRelPrompt, "medium", writing);
export const teammate = defineRole(
  teammatePrompt,
  "medium",
  z.object({
    rulings: z.array(z.object({ question: z.string().min(1).max(500), ruling: z.string().min(1).max(1000) })).max(10),
    blocked: report.shape.blocked,
  }),
);

/** What `/pdlc docs` and `/pdlc demo` cover. Each tier adds to those below it. */
export const COVERAGE_BY_TIER = {
  docs: [
    "a quick start, configuration and limits",
    "a guide, the API and examples",
    "architecture, security and migration",
  ],
  demo: ["the README and an example", "a comparison with the alternatives, and the changelog", "release notes"],
};
