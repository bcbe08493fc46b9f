import { plural } from "../../core/text.ts";
import { approvalOf, type IsApproved } from "../approvals.ts";
import { type Claim, type ClaimedFlow, changedFlows } from "../claims.ts";
import type { Approval, Problem } from "../report.ts";
import type { Results } from "../retirements.ts";
import { type Fault, hasFailed, hasPassed, type RanTest } from "../runs.ts";
import { pairTests } from "../tests/pairing.ts";
import { awaiting, type Finding, finding, headline, unknown } from "./finding.ts";
import { type Outcome, outcomeOf } from "./flows.ts";

/** A run of some test files on a tree where not all of them may load. */
export interface Trial extends Results {
  unloadable: ReadonlySet<string>;
  /** Set when the run gave no answer for some files, and no cause could be found. */
  fault?: Fault;
  output: string;
}

export interface ProofEvidence {
  head: Results;
  /** HEAD's cases that passed on the base too. */
  inherited: ReadonlySet<RanTest>;
  /** HEAD's tests without the change's source. Undefined if no source changed. */
  without: Trial | undefined;
}

interface ProofFacts extends ProofEvidence {
  flows: readonly ClaimedFlow[];
  /** Undefined for a part of a change, which need hold no new flow. Else what would excuse having none. */
  refactorings: Approval[] | undefined;
  isApproved: IsApproved;
}

export function refactoringsOf(claims: readonly Claim[]): Approval[] {
  return claims
    .filter(({ carried, refactoring }) => carried && refactoring)
    .map((claim) =>
      approvalOf("refactoring", `${claim.spec.name} is called a refactoring: no test shows new behaviour.`, [
        claim.spec.name,
        claim.spec.criteria,
        changedFlows([claim]),
      ]),
    );
}

/** The later cases that passed on the base. A retired test is gone, so only its very name can still stand for it. */
export function inheritedTests(base: Results, retired: ReadonlySet<RanTest>, head: Results): Set<RanTest> {
  const names = new Set(head.tests.map(({ name }) => name));
  const passed = base.tests.filter((test) => hasPassed(test) && (!retired.has(test) || names.has(test.name)));
  return new Set(pairTests(passed, head.tests, head.locator).values());
}

/** The cases to run without the source. An existing flow's test that passed on the base has shown enough. */
export function testsToProve(flows: readonly ClaimedFlow[], head: Results, inherited: ReadonlySet<RanTest>): RanTest[] {
  return flows
    .filter(({ manual }) => manual === undefined)
    .flatMap(({ tests, existing }) =>
      tests.map((name) => head.find(name)).filter((cases) => !existing || cases.some((test) => !inherited.has(test))),
    )
    .flat();
}

/** What a test of HEAD did without the change. "failed" includes a new test whose file cannot load. */
export function outcomeWithout(name: string, { head, inherited, without }: ProofEvidence): Outcome {
  const cases = head.find(name);
  const fresh = cases.filter((test) => !inherited.has(test));
  if (!without) return cases.length > 0 && fresh.length === 0 ? "passed" : "missing";
  const ran = without.find(name);
  if (ran.length >= cases.length || ran.some(hasFailed)) return outcomeOf(ran);
  if (fresh.some((test) => couldNotRun(test, head, without))) return "failed";
  return cases.length > 0 && fresh.length === 0 ? "passed" : "missing";
}

function couldNotRun(test: RanTest, head: Results, without: Trial): boolean {
  const files = head.locator.filesOf(test);
  if (files.length === 0 ? without.unloadable.size > 0 : files.some((file) => without.unloadable.has(file)))
    return true;
  // A panic in one Go test ends the run of its whole package.
  return without.tests.some(
    (other) => hasFailed(other) && other.classname === test.classname && /^panic: /m.test(other.message ?? ""),
  );
}

export function checkProof(facts: ProofFacts): Finding {
  const { head, inherited, without, refactorings, isApproved } = facts;
  const automatic = facts.flows.filter(({ manual, tests }) => manual === undefined && tests.length > 0);
  const passing = automatic.filter(({ tests }) => tests.every((name) => outcomeOf(head.find(name)) === "passed"));
  const isProven = ({ tests }: ClaimedFlow): boolean =>
    tests.some((name) => outcomeWithout(name, facts) === (without ? "failed" : "missing"));
  const heldBefore = (name: string): boolean =>
    head.find(name).every((test) => inherited.has(test)) || outcomeWithout(name, facts) === "passed";
  const proven = passing.filter((flow) => !flow.existing && isProven(flow));
  const problems = passing.flatMap((flow): Problem[] => {
    const fileOf = (name = ""): string | undefined => head.find(name).flatMap((test) => head.locator.filesOf(test))[0];
    if (flow.existing) {
      return (without ? flow.tests.filter((name) => !heldBefore(name)) : []).map((name) => ({
        text: `Flow ${flow.id} is marked existing, but "${name}" does not pass without the change. Drop the mark, or put the test in a file that loads without the new code.`,
        file: fileOf(name),
      }));
    }
    if (flow.standing !== "fresh" || proven.includes(flow)) return [];
    if (without?.tests.some(hasFailed) && flow.tests.every((name) => outcomeWithout(name, facts) === "missing")) {
      const text = `Flow ${flow.id}'s tests did not run without the change. If the runner stops at its first failure, turn that off.`;
      return [{ text, file: fileOf(flow.tests[0]) }];
    }
    const why = without ? "none of its tests fails without the change's source" : "all of its tests passed on the base";
    return [{ text: `Flow ${flow.id} is new, but ${why}.`, file: fileOf(flow.tests[0]) }];
  });
  if (problems.length > 0) {
    if (without?.fault) {
      const { cause, fix } = without.fault;
      return finding("proof", "unknown", cause, { fix, problems: [{ text: cause, detail: without.output }] });
    }
    const fix =
      "Give each new flow a test that asserts the new behaviour. Mark a flow `existing: true` only if it held before.";
    return finding("proof", "fail", headline(problems), { problems, fix });
  }
  if (passing.length < automatic.length) {
    return unknown("proof", {
      cause: "Some flows' tests do not pass, so they prove nothing.",
      fix: "Mend `flows` first.",
    });
  }
  const isNewByHand = facts.flows.some(
    ({ manual, existing, standing }) => manual !== undefined && !existing && standing === "fresh",
  );
  if (proven.length > 0) {
    const how = without ? "fails without the change's source" : "did not pass on the base";
    return finding(
      "proof",
      "pass",
      `${plural(proven.length, "new flow has", "new flows each have")} a test that ${how}.`,
    );
  }
  if (!without || !refactorings || isNewByHand) return finding("proof", "pass", "No new flow needs a failing test.");
  const summary = "Source changed, but no flow shows new behaviour.";
  if (refactorings.length === 0) {
    const fix =
      "Register a flow whose test fails without the change. If behaviour is unchanged, set `refactoring: true` in the flows file.";
    return finding("proof", "fail", summary, { fix });
  }
  const approvals = refactorings.filter((approval) => !isApproved(approval));
  if (approvals.length === 0)
    return finding("proof", "pass", "An approved refactoring: its flows held before and hold now.");
  return awaiting("proof", `${summary} It is called a refactoring.`, "Register a new flow", approvals, []);
}
