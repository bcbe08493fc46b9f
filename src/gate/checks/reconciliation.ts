import { sum } from "../../core/lists.ts";
import { plural } from "../../core/text.ts";
import { approvalOf, type IsApproved } from "../approvals.ts";
import type { Claim } from "../claims.ts";
import type { Approval, Problem } from "../report.ts";
import type { Fault } from "../runs.ts";
import { awaiting, type Finding, finding, headline, unknown } from "./finding.ts";

interface ReconciliationFacts {
  /** The specs to reconcile. */
  claims: readonly Claim[];
  faults: readonly Fault[];
  requireSpec: string | undefined;
  isApproved: IsApproved;
}

export function checkReconciliation({ claims, faults, requireSpec, isApproved }: ReconciliationFacts): Finding {
  const [fault] = faults;
  if (fault) return unknown("reconciliation", fault);
  if (requireSpec !== undefined && !claims.some(({ spec, carried }) => carried && spec.name === requireSpec)) {
    return finding("reconciliation", "fail", `The change does not carry its spec, ${requireSpec}.`, {
      fix: "Build the spec's tasks and register a flow for each criterion.",
    });
  }
  if (claims.length === 0) return finding("reconciliation", "off", "The change carries no spec.");
  const problems = claims.flatMap(gapsIn);
  const approvals = claims.flatMap(manualApprovals).filter((approval) => !isApproved(approval));
  const unconfirmed = approvals.map(({ text }) => ({ text }));
  if (problems.length > 0) {
    return finding("reconciliation", "fail", headline(problems), {
      problems: [...problems, ...unconfirmed],
      approvals,
      fix: "Finish the open tasks, and give every criterion a flow that names its tests, in `.pdlc/flows/<spec name>.yml`.",
    });
  }
  if (approvals.length > 0) {
    const summary = `${plural(approvals.length, "manual flow")} must be confirmed by a person.`;
    return awaiting("reconciliation", summary, "Name a test for each", approvals, unconfirmed);
  }
  const criteria = plural(sum(claims.map(({ spec }) => spec.criteria.length)), "criterion", "criteria");
  return finding(
    "reconciliation",
    "pass",
    `Flows cover ${criteria} of ${plural(claims.length, "spec")}, and no task is open.`,
  );
}

function gapsIn({ spec, file, flows }: Claim): Problem[] {
  const inSpec = (text: string): Problem => ({ text: `${spec.name}: ${text}`, file: spec.folder });
  if (spec.criteria.length === 0) return [inSpec("the spec has no acceptance criteria.")];
  const known = new Set(spec.criteria.map(({ id }) => id));
  const covered = new Set(
    flows.flatMap(({ tests, manual, covers }) => (tests.length > 0 || manual !== undefined ? covers : [])),
  );
  return [
    ...spec.criteria
      .filter(({ id }) => !covered.has(id))
      .map(({ id }) => inSpec(`no flow with a test covers criterion ${id}.`)),
    ...flows.flatMap(({ id, covers }) =>
      covers
        .filter((cited) => !known.has(cited))
        .map((cited) => ({ text: `Flow ${id} cites ${cited}, which is no criterion of ${spec.name}.`, file })),
    ),
    ...spec.tasks
      .filter(({ done, optional, blocked }) => !optional && (blocked || !done))
      .map(({ id, title, blocked }) => inSpec(`task ${id} is ${blocked ? "blocked" : "open"}: ${title}`)),
  ];
}

function manualApprovals({ spec, flows }: Claim): Approval[] {
  return flows
    .filter(({ manual, standing }) => manual !== undefined && standing !== "kept")
    .map(({ id, manual, covers }) =>
      approvalOf("manual", `Flow ${id} of ${spec.name} has only a person's word for ${covers.join(", ")}: ${manual}`, [
        spec.name,
        id,
        manual,
        spec.criteria.filter((criterion) => covers.includes(criterion.id)),
      ]),
    );
}
