import { type Finding, finding } from "../gate/checks/finding.ts";
import { checkMutation } from "../gate/checks/mutation.ts";
import { checkProof, inheritedTests, type ProofEvidence, refactoringsOf, testsToProve } from "../gate/checks/proof.ts";
import { changedFlows } from "../gate/claims.ts";
import type { Problem } from "../gate/report.ts";
import type { Results } from "../gate/retirements.ts";
import { type Fault, isGreen, type RanTest, type SuiteRun } from "../gate/runs.ts";
import { runAsWritten } from "./as-written.ts";
import type { Lab } from "./lab.ts";
import { plantFaults } from "./planting.ts";
import type { JudgeRequest } from "./request.ts";
import type { SourceChange } from "./sources.ts";
import type { Survey } from "./survey.ts";
import { runWithoutSource } from "./without.ts";

export interface SpecEvidence {
  proof: Finding;
  evidence: ProofEvidence;
  /** Old tests that do not pass as the base wrote them. */
  broken: Problem[];
  brokenFault: Fault | undefined;
  mutation: Finding;
  survivors: Problem[];
}

interface Known {
  survey: Survey;
  request: JudgeRequest;
  run: SuiteRun;
  head: Results;
  base: Results;
  retired: ReadonlySet<RanTest>;
  sources: SourceChange;
}

/** The runs that only a change with a spec needs: without its source, with the base's tests, and with planted faults. */
export async function weighSpec(lab: Lab, known: Known): Promise<SpecEvidence> {
  const { survey, request, run, head, base, retired, sources } = known;
  const { change, paths, claims } = survey;
  const { isApproved, onStep } = request;
  const flows = changedFlows(claims);
  const inherited = inheritedTests(base, retired, head);

  if (sources.isChanged) onStep?.("Running the new tests without the change");
  const without = sources.isChanged
    ? await runWithoutSource(lab, change, sources, testsToProve(flows, head, inherited), head)
    : undefined;
  const evidence = { head, inherited, without };
  const proof = checkProof({ ...evidence, flows, refactorings: refactoringsOf(claims), isApproved });

  const touchesProduct =
    sources.shipped.length > 0 ||
    [...change.touched].some((file) => !paths.isTest(file) && !/^\.pdlc\/|\.md$/.test(file));
  const old = touchesProduct ? await runAsWritten(lab, change, paths, sources, base, retired) : { problems: [] };
  const rest = { proof, evidence, broken: old.problems, brokenFault: old.fault };

  if (!sources.isChanged) return { ...rest, mutation: finding("mutation", "off", "No source changed."), survivors: [] };
  if (!isGreen({ ...run, commands: run.commands.filter(({ name }) => name !== "lint") })) {
    return { ...rest, mutation: finding("mutation", "off", "The suite is red."), survivors: [] };
  }
  onStep?.(`Planting faults, for at most ${lab.config.gate.mutationSeconds} s`);
  const flowTests = flows.flatMap(({ tests }) => tests.flatMap((name) => head.find(name)));
  const facts = await plantFaults(lab, { change, paths, sources: sources.sources, run, head, flowTests, isApproved });
  return { ...rest, mutation: checkMutation(facts), survivors: facts.survivors };
}
