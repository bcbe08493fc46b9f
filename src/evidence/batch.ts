import type { Config } from "../config/schema.ts";
import { unique } from "../core/lists.ts";
import { checkCommands } from "../gate/checks/commands.ts";
import { checkCoverage, measureChanged } from "../gate/checks/coverage.ts";
import { type Finding, unknown } from "../gate/checks/finding.ts";
import { checkFlows } from "../gate/checks/flows.ts";
import { checkProof, inheritedTests, type Trial, testsToProve } from "../gate/checks/proof.ts";
import { describeFindings } from "../gate/describe.ts";
import { classifier } from "../gate/paths.ts";
import { type Results, retiredTests } from "../gate/retirements.ts";
import { type CommandName, isGreen, type RanTest, type SuiteRun } from "../gate/runs.ts";
import type { Locator } from "../gate/tests/locate.ts";
import type { Flow, Retirement } from "../spec/types.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { adviceFor } from "./advice.ts";
import { type Change, readChange } from "./change.ts";
import type { RunPlan } from "./commands.ts";
import { Lab } from "./lab.ts";
import { readSources, type SourceChange } from "./sources.ts";
import { isSurelyRed, openLocator, relatedTestFiles, resultsOf, selectFiles, selectTests } from "./test-files.ts";
import { runWithoutSource } from "./without.ts";

export interface BatchWork {
  workspace: Workspace;
  config: Config;
  /** The commit that the batch started from. */
  base: string;
  /** Its result, which the workspace shows before, and again afterwards unless it is proven. */
  tree: string;
  /** If given, "without the change" means this commit's source: for a flow whose code an earlier batch built. */
  trunk?: string;
  signal?: AbortSignal;
}

interface BatchRequest extends BatchWork {
  flows: readonly Flow[];
  retires: readonly Retirement[];
  rehearsed?: Rehearsed;
}

/** Runs that were made ahead of a proof, by the tree and the tests that they ran. */
export interface Rehearsed {
  runs: Map<string, SuiteRun>;
  trials: Map<string, Trial>;
}

/** A batch's change, and what is known of it before any test runs. */
interface Reading {
  change: Change;
  locator: Locator;
  sources: SourceChange;
  related: string[];
}

type BatchProof = { proven: true } | { proven: false; report: string };

const NOTHING_APPROVED = (): boolean => false;

/** Holds one batch to the gate's `commands`, `flows`, `coverage` and `proof`, running only its related tests if it can. */
export async function proveBatch(request: BatchRequest): Promise<BatchProof> {
  const [lab, reading] = await open(request);
  let red: Finding[] | undefined;
  try {
    red = (await examine(lab, reading, request)).filter(isRed);
    return red.length === 0 ? { proven: true } : { proven: false, report: describeFindings(red) };
  } finally {
    if (red?.length !== 0) await lab.show(request.tree);
  }
}

/** Makes the runs that the proof needs if its flows name the test files that changed. A failure is not kept. */
export async function rehearseBatch(work: BatchWork, { runs, trials }: Rehearsed): Promise<void> {
  const [lab, reading] = await open(work);
  const { change, locator, related } = reading;
  const plan = firstPlan(change, related, work.config);
  const run = await lab.run(plan);
  if (!isGreen(run)) return;
  runs.set(runKey(change, plan), run);
  const head = resultsOf(run.tests ?? [], locator);
  const tests = head.tests.filter((test) => locator.filesOf(test).some((file) => change.touched.has(file)));
  const [whole, sources] = await sinceTrunk(reading, work);
  if (tests.length === 0 || !sources.isChanged) return;
  const trial = await runWithoutSource(lab, whole, sources, tests, head);
  if (!trial.fault) trials.set(trialKey(whole, tests, locator), trial);
}

async function open({ workspace, config, base, tree, signal }: BatchWork): Promise<[Lab, Reading]> {
  const paths = classifier(config);
  const change = await readChange(workspace.worktree.repository, base, tree);
  const locating = openLocator(change.head, paths, change.touched);
  const [lab, locator, sources, related] = await Promise.all([
    Lab.open(workspace, config, change.head.files, signal),
    locating,
    sourcesOf(change, config),
    locating.then((found) => relatedTestFiles(change.head, [...change.touched], paths, found)),
  ]);
  return [lab, { change, locator, sources, related }];
}

function firstPlan(change: Change, files: readonly string[], config: Config): RunPlan {
  const { steps, testFiles } = selectFiles(files, config);
  return {
    steps: ["build", "lint", ...(steps.length > 0 ? steps : ["test" as const])],
    testFiles: steps.length > 0 && config.commands.testFiles !== undefined ? testFiles : undefined,
    coverageOf: change.head.files,
  };
}

function runKey({ to }: Change, { steps, testFiles }: RunPlan): string {
  return JSON.stringify([to, steps, testFiles]);
}

function trialKey({ from, to }: Change, tests: readonly RanTest[], locator: Locator): string {
  return JSON.stringify([
    from,
    to,
    selectTests(tests, locator),
    unique(tests.flatMap((test) => locator.filesOf(test))).sort(),
  ]);
}

async function sinceTrunk({ change, sources }: Reading, { trunk, config }: BatchWork): Promise<[Change, SourceChange]> {
  if (trunk === undefined) return [change, sources];
  const whole = await readChange(change.repository, trunk, change.to);
  return [whole, await sourcesOf(whole, config)];
}

async function examine(lab: Lab, reading: Reading, request: BatchRequest): Promise<Finding[]> {
  const { config } = lab;
  const { change, locator, sources, related } = reading;
  const flows = request.flows.filter(({ manual }) => manual === undefined).map((flow) => ({ ...flow, listedIn: "" }));
  if (flows.length > 0 && config.reports.junit.length === 0) {
    return [
      unknown("flows", { cause: "No JUnit report is configured.", fix: await adviceFor(change.head, config, "junit") }),
    ];
  }
  const named = flows.flatMap(({ tests }) => tests.flatMap((name) => locator.filesNaming(name)));
  const plan = firstPlan(change, unique([...related, ...named]), config);

  const weigh = (run: SuiteRun): { head: Results; findings: Finding[] } => {
    const head = resultsOf(run.tests ?? [], locator);
    const findings = [checkCommands(run, locator)];
    if (run.tests) findings.push(checkFlows({ baseFlows: [], headFlows: flows, head, isExcused: () => false }));
    if (run.tests && (run.coverage || run.coverageFault)) {
      const changed = measureChanged(sources.sources, run.coverage ?? [], NOTHING_APPROVED);
      const gate = { ...config.gate, coverage: undefined };
      findings.push(
        checkCoverage({ gate, carriesSpec: true, overall: changed, fault: run.coverageFault, changed, advice: "" }),
      );
    }
    return { head, findings };
  };
  const { steps, testFiles, coverageOf } = plan;
  const rehearsed = request.rehearsed?.runs.get(runKey(change, plan));
  const first = rehearsed ?? (await lab.run(plan));
  let { head, findings } = weigh(first);
  // What some files alone cannot show, such as a line that a distant test runs, the whole suite may.
  const leftOut =
    testFiles !== undefined ||
    (config.commands.e2e !== undefined && !(steps.includes("e2e") && steps.includes("test")));
  // A rehearsal built in another workspace.
  const whole: CommandName[] = rehearsed ? ["build", "test", "e2e"] : ["test", "e2e"];
  if (findings.some(isRed) && leftOut && !isSurelyRed(first, locator, change.touched))
    ({ head, findings } = weigh(await lab.run({ steps: whole, coverageOf })));
  if (flows.length === 0 || findings.some((one) => one.id !== "coverage" && isRed(one))) return findings;
  return [...findings, await prove(lab, ...(await sinceTrunk(reading, request)), head, request)];
}

async function prove(
  lab: Lab,
  change: Change,
  sources: SourceChange,
  head: Results,
  request: BatchRequest,
): Promise<Finding> {
  const flows = request.flows.map((flow) => ({ ...flow, standing: "fresh" as const }));
  const tests = testsToProve(flows, head, new Set());
  const rehearsed = request.rehearsed?.trials.get(trialKey(change, tests, head.locator));
  const without = sources.isChanged
    ? (rehearsed ?? (await runWithoutSource(lab, change, sources, tests, head)))
    : undefined;
  const check = (inherited: ReadonlySet<RanTest>): Finding =>
    checkProof({ head, inherited, without, flows, refactorings: undefined, isApproved: NOTHING_APPROVED });
  const plain = check(new Set());
  // What passed on the base matters only where the run without the source did not settle it.
  if (without?.unloadable.size === 0 && !isRed(plain)) return plain;

  const locator = await openLocator(change.base, classifier(lab.config), change.touched);
  const files = unique(tests.flatMap((test) => [...head.locator.filesOf(test), ...locator.filesOf(test)]));
  const { steps, testFiles } = selectFiles(
    files.filter((file) => locator.texts.has(file)),
    lab.config,
  );
  if (steps.length === 0) return plain;
  await lab.show(change.from);
  const base = resultsOf((await lab.run({ steps: ["build", ...steps], testFiles })).tests ?? [], locator);
  return check(inheritedTests(base, retiredTests(request.retires, [], base), head));
}

function sourcesOf(change: Change, config: Config): Promise<SourceChange> {
  return readSources(change, { paths: classifier(config), scripts: new Set(), thorough: true });
}

function isRed({ status }: Finding): boolean {
  return status === "fail" || status === "unknown";
}
