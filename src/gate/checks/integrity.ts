import { plural } from "../../core/text.ts";
import type { Flow } from "../../spec/types.ts";
import { HOW_TO_APPROVE } from "../approvals.ts";
import type { Alteration } from "../judging/altered.ts";
import type { Problem } from "../report.ts";
import type { Listed } from "../retirements.ts";
import type { Fault } from "../runs.ts";
import { awaiting, type Finding, finding, headline, unknown } from "./finding.ts";

export interface IntegrityFacts {
  /** Whether lost tests block, as with a spec or `gate.strict`. */
  guardsTests: boolean;
  /** Old tests that no longer run, or no longer pass as written. */
  oldTests: Problem[];
  /** Why the old tests could not be compared. */
  oldTestsFault: Fault | undefined;
  lostFlows: readonly Listed<Flow>[];
  emptyRetirements: Problem[];
  secrets: Problem[];
  conflictMarkers: Problem[];
  /** Why the configuration that the change leaves behind cannot be used. */
  configFault: Fault | undefined;
  /** Those not approved. */
  alterations: readonly Alteration[];
}

const RETIRE = "list it under `retires` in a flows file, with the reason";

export function checkIntegrity(facts: IntegrityFacts): Finding {
  const { guardsTests, oldTests, oldTestsFault, configFault, alterations } = facts;
  const restoreTests = `Keep each old test passing as it was written, or ${RETIRE}.`;
  const flows = facts.lostFlows.map(({ id, listedIn }) => ({
    text: `Flow ${id} is gone and not retired.`,
    file: listedIn,
  }));
  const faults: [Problem[], string][] = [
    [facts.secrets, "Revoke the secret, and remove it from every commit of the change."],
    [facts.conflictMarkers, "Finish the merge and remove the markers."],
    [configFault ? [{ text: configFault.cause, file: configFault.file }] : [], configFault?.fix ?? ""],
    [flows, `Put the flow back, or ${RETIRE}.`],
    [facts.emptyRetirements, "Correct or remove the entry: only what the base has can be retired."],
    [guardsTests ? oldTests : [], restoreTests],
  ];
  const found = faults.filter(([problems]) => problems.length > 0);
  const approvals = alterations.map(({ approval }) => approval);
  const altered = alterations.map(({ file, approval }) => ({ text: approval.text, file }));
  const warnings = guardsTests ? [] : oldTests;
  if (found.length > 0) {
    const problems = [...found.flatMap(([own]) => own), ...altered];
    const fixes = [
      ...found.map(([, fix]) => fix),
      ...(altered.length > 0 ? [`For how it is judged, ${HOW_TO_APPROVE}.`] : []),
    ];
    return finding("integrity", "fail", headline(problems), {
      problems: [...problems, ...warnings],
      fix: fixes.join(" "),
      approvals,
    });
  }
  const isUnjudged = guardsTests && oldTestsFault !== undefined;
  if (approvals.length > 0) {
    const waiting = awaiting("integrity", headline(altered), "Undo that edit", approvals, [...altered, ...warnings]);
    return { ...waiting, onlyApproval: !isUnjudged };
  }
  if (isUnjudged) return unknown("integrity", oldTestsFault);
  if (warnings.length > 0) {
    const summary = `${plural(warnings.length, "test")} that passed on the base no longer ${warnings.length === 1 ? "runs" : "run"}.`;
    return finding("integrity", "warn", summary, { problems: warnings, fix: restoreTests });
  }
  const tests = guardsTests ? "Old tests and flows are kept" : "Flows are kept";
  return finding("integrity", "pass", `${tests}, no secret is added, and nothing unapproved alters the judging.`);
}
