import { checkCommands } from "../gate/checks/commands.ts";
import { type CoverageFacts, checkCoverage, measureChanged, overallShare } from "../gate/checks/coverage.ts";
import { type Finding, finding, unknown } from "../gate/checks/finding.ts";
import { checkFlows } from "../gate/checks/flows.ts";
import { checkIntegrity, type IntegrityFacts } from "../gate/checks/integrity.ts";
import { lostTests, testsToKeep } from "../gate/checks/old-tests.ts";
import { checkReconciliation } from "../gate/checks/reconciliation.ts";
import { addedConflictMarkers, addedSecrets } from "../gate/leaks.ts";
import type { GateReport } from "../gate/report.ts";
import { countTests } from "../gate/reports/junit.ts";
import { allFlows, emptyRetirements, excuses, lostFlows, type Results, retiredTests } from "../gate/retirements.ts";
import { type Fault, failedCommands, type RanTest, type SuiteRun } from "../gate/runs.ts";
import { conclude, criterionTable } from "../gate/verdict.ts";
import { adviceFor } from "./advice.ts";
import { withHiddenLines } from "./change.ts";
import type { FullRuns } from "./full-runs.ts";
import type { JudgeRequest } from "./request.ts";
import { readSources, type SourceChange } from "./sources.ts";
import type { SpecEvidence } from "./spec-checks.ts";
import type { Survey } from "./survey.ts";
import { openLocator, resultsOf } from "./test-files.ts";

/** What the full runs show, ready to be looked up. */
interface Known {
  survey: Survey;
  request: JudgeRequest;
  run: SuiteRun;
  head: Results | undefined;
  base: Results | undefined;
  /** Why HEAD's tests, or the base's, are not known. */
  headFault: Fault | undefined;
  baseFault: Fault | undefined;
  retired: ReadonlySet<RanTest>;
  sources: SourceChange | undefined;
}

const NOT_RUN: Fault = { cause: "The tests did not run.", fix: "Mend `commands` first." };

/** Puts the runs' evidence to the seven checks. A change that carries a spec needs further runs. */
export async function weigh(survey: Survey, runs: FullRuns, request: JudgeRequest): Promise<GateReport> {
  const { change, claims, carriesSpec } = survey;
  const known = await gather(survey, runs, request);
  const { run, head, base, headFault, sources } = known;
  const spec =
    runs.lab && head && base && sources
      ? await (await import("./spec-checks.ts")).weighSpec(runs.lab, { ...known, head, base, sources })
      : undefined;
  const coverage = await coverageFacts(known);
  const faults = [...survey.head.specFaults, ...(claims.length > 0 ? survey.head.flowFaults : [])];
  const findings = [
    checkCommands(carriesSpec ? { ...run, testsFault: headFault } : run, head?.locator),
    checkCoverage(coverage),
    weighFlows(known),
    checkReconciliation({ claims, faults, requireSpec: request.requireSpec, isApproved: request.isApproved }),
    spec?.proof ?? unweighed("proof", known),
    checkIntegrity(await integrityFacts(known, spec)),
    spec?.mutation ?? unweighed("mutation", known),
  ];
  return conclude(findings, {
    tests: countTests(run.tests ?? []),
    coverage: coverage.overall ?? null,
    head: change.to,
    mergeBase: change.from,
    carriesSpec,
    criteria: criterionTable(claims, head, spec?.evidence),
    uncovered: coverage.overall ? coverage.changed.uncovered : [],
    survivors: spec?.survivors ?? [],
  });
}

async function gather(survey: Survey, runs: FullRuns, request: JudgeRequest): Promise<Known> {
  const { change, paths, judging, isStrict } = survey;
  const run = await withAdvice(runs.head, survey);
  const [baseTests, baseFault] = Array.isArray(runs.base) ? [runs.base, undefined] : [undefined, runs.base];
  const needsNames = survey.needsBase || survey.base.flows.size + survey.head.flows.size > 0;
  const isSeen = new Set(run.coverage?.filter(({ covered }) => covered > 0).map(({ path }) => path));
  const question = {
    paths,
    scripts: judging.scripts,
    thorough: isStrict,
    isDoubtful: (path: string) => !isSeen.has(path),
  };
  const [head, base, sources, headFault] = await Promise.all([
    needsNames ? resultsIn(survey, "head", run.tests) : undefined,
    resultsIn(survey, "base", baseTests),
    isStrict || run.coverage ? readSources(change, question) : undefined,
    run.tests ? undefined : (run.testsFault ?? whyNoTests(survey)),
  ]);
  const retired = base ? retiredTests(survey.retires.added, allFlows(survey.base), base) : new Set<RanTest>();
  return { survey, request, run, head, base, headFault, baseFault, retired, sources };
}

async function coverageFacts({ survey, request, run, sources }: Known): Promise<CoverageFacts> {
  const { change, config, paths, carriesSpec } = survey;
  const overall = run.coverage && overallShare(run.coverage, (path) => paths.isTest(path));
  const isOwed = config.reports.coverage.length > 0 && !run.coverage;
  return {
    gate: config.gate,
    carriesSpec,
    overall,
    changed: measureChanged(sources?.sources ?? [], run.coverage ?? [], request.isApproved),
    fault: isOwed ? (run.coverageFault ?? NOT_RUN) : undefined,
    advice: overall?.total ? "" : await adviceFor(change.head, config, "coverage"),
  };
}

function weighFlows({ survey, head, base, headFault }: Known): Finding {
  const [baseFlows, headFlows] = [allFlows(survey.base), allFlows(survey.head)];
  const [unreadable] = survey.head.flowFaults;
  if (unreadable) return unknown("flows", unreadable);
  if ([...baseFlows, ...headFlows].every(({ tests }) => tests.length === 0))
    return finding("flows", "off", "No flow names a test.");
  if (!head) return unknown("flows", headFault ?? NOT_RUN);
  const { added, old } = survey.retires;
  return checkFlows({ baseFlows, headFlows, head, isExcused: excuses({ added, old: base ? old : [] }, base) });
}

async function integrityFacts(known: Known, spec: SpecEvidence | undefined): Promise<IntegrityFacts> {
  const { survey, head, base, retired } = known;
  const { change, retires, judging } = survey;
  const lost = base && head && !survey.isRevert ? lostTests(testsToKeep(base, retired), base, head) : [];
  const unreadable = new Set(survey.head.flowFaults.map(({ file }) => file));
  return {
    guardsTests: survey.isStrict,
    oldTests: [...lost, ...(spec?.broken ?? [])],
    oldTestsFault: survey.needsBase ? (known.headFault ?? known.baseFault ?? spec?.brokenFault) : undefined,
    lostFlows: lostFlows(survey.base, survey.head, [...retires.added, ...retires.old]).filter(
      ({ listedIn }) => !unreadable.has(listedIn),
    ),
    emptyRetirements: emptyRetirements(retires.added, allFlows(survey.base), change.base.files, base),
    secrets: addedSecrets(await withHiddenLines(change)),
    conflictMarkers: addedConflictMarkers(change.files),
    configFault: judging.configFault,
    alterations: judging.alterations.filter(({ approval }) => !known.request.isApproved(approval)),
  };
}

function unweighed(id: "proof" | "mutation", { survey, run, headFault, baseFault }: Known): Finding {
  if (!survey.carriesSpec) return finding(id, "off", "The change carries no spec.");
  if (id === "mutation" && failedCommands(run).length > 0) return finding(id, "off", "The suite is red.");
  return unknown(id, headFault ?? baseFault ?? NOT_RUN);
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
    return {
      ...fault,
      fix: hasBroken(run) ? NOT_RUN.fix : await adviceFor(survey.change.head, survey.config, fault.missing),
    };
  };
  return { ...run, testsFault: await advise(run.testsFault), coverageFault: await advise(run.coverageFault) };
}

async function whyNoTests({ change, config }: Survey): Promise<Fault> {
  if (config.reports.junit.length > 0) return NOT_RUN;
  const cause = "No JUnit report is configured, so it is not known which tests ran.";
  return { cause, fix: await adviceFor(change.head, config, "junit") };
}

function hasBroken(run: SuiteRun): boolean {
  return failedCommands(run).some(({ name }) => name !== "lint");
}
