import { clip } from "../core/text.ts";
import { bounded, type Finding } from "./checks/finding.ts";
import { outcomeOf } from "./checks/flows.ts";
import { outcomeWithout, type ProofEvidence } from "./checks/proof.ts";
import type { Claim, ClaimedFlow } from "./claims.ts";
import type { CriterionProof, GateReport } from "./report.ts";
import type { Results } from "./retirements.ts";

const MAX_CRITERIA = 500;
const MAX_PER_CRITERION = 20;
const MAX_APPROVALS = 100;

/** The report of some findings. One failure is a failure, and short of that, whatever is unknown blocks. */
export function conclude(
  findings: readonly Finding[],
  rest: Omit<GateReport, "verdict" | "checks" | "approvals">,
): GateReport {
  const statuses = findings.map(({ status }) => status);
  const approvals = new Map(findings.flatMap((one) => one.approvals ?? []).map((approval) => [approval.id, approval]));
  return {
    verdict: statuses.includes("fail") ? "fail" : statuses.includes("unknown") ? "unknown" : "pass",
    checks: findings.map(({ id, status, summary, fix, problems, onlyApproval }) => ({
      id,
      status,
      summary,
      fix,
      problems,
      onlyApproval,
    })),
    ...rest,
    approvals: [...approvals.values()].slice(0, MAX_APPROVALS),
    uncovered: bounded(rest.uncovered),
    survivors: bounded(rest.survivors),
  };
}

/** From each criterion to its flows, their tests, and what those did without and with the change. */
export function criterionTable(
  claims: readonly Claim[],
  head: Results | undefined,
  proof: ProofEvidence | undefined,
): CriterionProof[] {
  const row = ({ id, manual, existing, standing, tests }: ClaimedFlow): CriterionProof["flows"][number] => ({
    id,
    kind: manual !== undefined ? "manual" : existing || standing === "kept" ? "existing" : "new",
    tests: tests.slice(0, MAX_PER_CRITERION).map((name) => ({
      name: clip(name, 300),
      without: proof && standing !== "kept" ? outcomeWithout(name, proof) : "not-run",
      with: head ? outcomeOf(head.find(name)) : "not-run",
    })),
  });
  return claims
    .flatMap(({ spec, flows }) => spec.criteria.map((criterion) => ({ spec, flows, criterion })))
    .slice(0, MAX_CRITERIA)
    .map(({ spec, flows, criterion: { id, text } }) => ({
      spec: spec.name,
      id,
      text: clip(text, 400),
      flows: flows
        .filter(({ covers }) => covers.includes(id))
        .slice(0, MAX_PER_CRITERION)
        .map(row),
    }));
}
