import { checkCommands } from "../gate/checks/commands.ts";
import { checkCoverage, measureChanged, overallShare } from "../gate/checks/coverage.ts";
import { type Finding, finding, unknown } from "../gate/checks/finding.ts";
import { checkFlows } from "../gate/checks/flows.ts";
import { checkIntegrity } from "../gate/checks/integrity.ts";
import { lostTests, testsToKeep } from "../gate/checks/old-tests.ts";
import { checkReconciliation } from "../gate/checks/reconciliation.ts";
import { addedConflictMarkers, addedSecrets } from "../gate/leaks.ts";
import type { GateReport } from "../gate/report.ts";
import { countTests } from "../gate/reports/junit.ts";
import { allFlows, emptyRetirements, excuses, lostFlows, type Results, retiredTests } from "../gate/retirements.ts";
import { type Fault, failedCommands, type RanTest, type SuiteRun } from "../gate/runs.ts";
import { conclude, criterionTable } from "../gate/verdict.ts";
import { adviceFor } from "./advice.ts";
import type { FullRuns } from "./full-runs.ts";
import type { JudgeRequest } from "./request.ts";
import { readSources } from "./sources.ts";
import type { SpecEvidence } from "./spec-checks.ts";
import type { Survey } from "./survey.ts";
import { openLocator, resultsOf } from "./test-files.ts";

/** Puts the runs' evidence to the seven checks. A change that carries a spec needs further runs. */
export async function weigh(survey: Survey, runs: FullRuns, request: JudgeRequest): Promise<GateReport> {
  const { change, config, paths, claims, carriesSpec, retires, judging } = survey;
  const { isApproved } = request;
  const [baseFlows, headFlows] = [allFlows(survey.base), allFlows(survey.head)];
  const hasFlows = [...baseFlows, ...headFlows].some(({ tests }) => tests.length > 0);
  const run = await withAdvice(runs.head, survey);
  const noTests = run.tests ? undefined : (run.testsFault ?? (await whyNoReport(run, survey, "junit")));
  const guardsTests = carriesSpec || config.gate.strict;
  const isSeen = new Set(run.coverage?.filter(({ covered }) => covered > 0).map(({ path }) => path));

  const [head, base, sources] = await Promise.all([
    hasFlows || runs.base ? resultsIn(survey, "head", run.tests) : undefined,
    resultsIn(survey, "base", Array.isArray(runs.base) ? runs.base : undefined),
    guardsTests || run.coverage
      ? readSources(change, {
          paths,
          scripts: judging.scripts,
          thorough: guardsTests,
          isDoubtful: (path) => !isSeen.has(path),
        })
      : undefined,
  ]);
  const baseFault = Array.isArray(runs.base) ? undefined : runs.base;
  const retired = base ? retiredTests(retires.added, baseFlows, base) : new Set<RanTest>();
  const { lab } = runs;
  const [flowFault] = survey.head.flowFaults;
  const obstacle = flowFault ?? noTests ?? baseFault;
  const spec: SpecEvidence | undefined =
    lab && head && base && sources
      ? await (await import("./spec-checks.ts")).weighSpec(lab, { survey, run, head, base, retired, sources, request })
      : undefined;
  const unweighed = (id: "proof" | "mutation"): Finding => {
    if (!carriesSpec) return finding(id, "off", "The change carries no spec.");
    if (id === "mutation" && failedCommands(run).length > 0) return finding(id, "off", "The suite is red.");
    return unknown(id, obstacle ?? { cause: "The tests did not run.", fix: "Mend `commands` first." });
  };

  const changed = measureChanged(sources?.sources ?? [], run.coverage ?? [], isApproved);
  const overall = run.coverage && overallShare(run.coverage, (path) => paths.isTest(path));
  const isCoverageOwed = config.reports.coverage.length > 0 && !run.coverage;
  const flows = (): Finding => {
    if (flowFault) return unknown("flows", flowFault);
    if (!hasFlows) return finding("flows", "off", "No flow names a test.");
    if (!head) return noTests ? unknown("flows", noTests) : unweighed("proof");
    return checkFlows({
      baseFlows,
      headFlows,
      head,
      isExcused: excuses({ ...retires, old: base ? retires.old : [] }, base),
    });
  };
  const findings = [
    checkCommands(carriesSpec && noTests ? { ...run, testsFault: noTests } : run, head?.locator),
    checkCoverage({
      gate: config.gate,
      carriesSpec,
      overall,
      changed,
      fault: isCoverageOwed ? (run.coverageFault ?? (await whyNoReport(run, survey, "coverage"))) : undefined,
      advice:
        overall?.total || !(guardsTests || config.gate.coverage)
          ? ""
          : await adviceFor(change.head, config, "coverage"),
    }),
    flows(),
    checkReconciliation({
      claims,
      faults: [...survey.head.specFaults, ...(claims.length > 0 ? survey.head.flowFaults : [])],
      requireSpec: request.requireSpec,
      isApproved,
    }),
    spec?.proof ?? unweighed("proof"),
    checkIntegrity({
      guardsTests,
      oldTests:
        base && head && !survey.isRevert
          ? [...lostTests(testsToKeep(base, retired), base, head), ...(spec?.broken ?? [])]
          : [],
      oldTestsFault: survey.needsBase ? (noTests ?? baseFault ?? spec?.brokenFault) : undefined,
      lostFlows: lostFlows(survey.base, survey.head, [...retires.added, ...retires.old]).filter(
        ({ listedIn }) => !survey.head.flowFaults.some(({ file }) => file === listedIn),
      ),
      emptyRetirements: emptyRetirements(retires.added, baseFlows, change.base.files, base),
      secrets: addedSecrets(change.files),
      conflictMarkers: addedConflictMarkers(change.files),
      configFault: judging.configFault,
      alterations: judging.alterations.filter(({ approval }) => !isApproved(approval)),
    }),
    spec?.mutation ?? unweighed("mutation"),
  ];
  return conclude(findings, {
    tests: countTests(run.tests ?? []),
    coverage: overall ?? null,
    head: change.to,
    mergeBase: change.from,
    carriesSpec,
    criteria: criterionTable(claims, head, spec?.evidence),
    uncovered: overall ? changed.uncovered : [],
    survivors: spec?.survivors ?? [],
  });
}

async function resultsIn(
  { change, paths }: Survey,
  side: "base" | "head",
  tests: RanTest[] | undefined,
): Promise<Results | undefined> {
  return tests && resultsOf(tests, await openLocator(change[side], paths, change.touched));
}

/** A report that is missing because a command failed needs that mended. Otherwise the runner needs a reporter. */
async function withAdvice(run: SuiteRun, survey: Survey): Promise<SuiteRun> {
  const advise = async (fault: Fault | undefined): Promise<Fault | undefined> => {
    if (!fault?.missing) return fault;
    const { fix } = await whyNoReport(run, survey, fault.missing);
    return { ...fault, fix };
  };
  return { ...run, testsFault: await advise(run.testsFault), coverageFault: await advise(run.coverageFault) };
}

async function whyNoReport(run: SuiteRun, { change, config }: Survey, kind: "junit" | "coverage"): Promise<Fault> {
  const isConfigured = config.reports[kind].length > 0;
  if (isConfigured && failedCommands(run).some(({ name }) => name !== "lint")) {
    return { cause: "The tests did not run.", fix: "Mend `commands` first." };
  }
  const cause = `No ${kind === "junit" ? "JUnit" : "coverage"} report is configured, so it is not known which tests ran.`;
  return { cause, fix: await adviceFor(change.head, config, kind) };
}
