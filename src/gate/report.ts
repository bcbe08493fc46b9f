import { z } from "zod";

export const CHECK_IDS = ["commands", "coverage", "flows", "reconciliation", "proof", "integrity", "mutation"] as const;

/** One thing that is wrong, in plain text. `detail` is a command's or a test's own output, cut short. */
const problem = z.object({
  text: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  detail: z.string().optional(),
});

const check = z.object({
  id: z.enum(CHECK_IDS),
  status: z.enum(["pass", "fail", "unknown", "warn", "off"]),
  summary: z.string(),
  /** The next step, where the check does not pass. */
  fix: z.string().optional(),
  problems: z.array(problem),
  /** Whether approving what it asks for is all that it lacks. */
  onlyApproval: z.boolean().optional(),
});

/** Something that only a maintainer can allow. The id is a digest of the content, so an edit asks again. */
const approval = z.object({
  id: z.string(),
  kind: z.enum(["judging", "pragma", "refactoring", "manual", "install-hook"]),
  text: z.string(),
});

const testResult = z.enum(["passed", "failed", "skipped", "missing", "not-run"]);

const criterionProof = z.object({
  spec: z.string(),
  id: z.string(),
  text: z.string(),
  flows: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(["new", "existing", "manual"]),
      tests: z.array(z.object({ name: z.string(), without: testResult, with: testResult })),
    }),
  ),
});

/** All that the gate found. It crosses jobs and is kept in run logs, so every list in it is bounded. */
export const gateReportSchema = z.object({
  verdict: z.enum(["pass", "fail", "unknown"]),
  checks: z.array(check),
  tests: z.object({ passed: z.int(), failed: z.int(), skipped: z.int() }),
  coverage: z.object({ total: z.int(), covered: z.int() }).nullable(),
  head: z.string(),
  mergeBase: z.string(),
  carriesSpec: z.boolean(),
  criteria: z.array(criterionProof),
  /** Those not yet given. */
  approvals: z.array(approval),
  uncovered: z.array(problem),
  survivors: z.array(problem),
});

export type GateReport = z.infer<typeof gateReportSchema>;
export type Check = z.infer<typeof check>;
export type Problem = z.infer<typeof problem>;
export type Approval = z.infer<typeof approval>;
export type CriterionProof = z.infer<typeof criterionProof>;
