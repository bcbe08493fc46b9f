import type { Config } from "../config/schema.ts";
import { unique } from "../core/lists.ts";
import { checkCommands } from "../gate/checks/commands.ts";
import { checkCoverage, measureChanged } from "../gate/checks/coverage.ts";
import { type Finding, unknown } from "../gate/checks/finding.ts";
import { checkFlows } from "../gate/checks/flows.ts";
import { checkProof, inheritedTests, testsToProve } from "../gate/checks/proof.ts";
import { describeFindings } from "../gate/describe.ts";
import { classifier } from "../gate/paths.ts";
import { type Results, retiredTests } from "../gate/retirements.ts";
import { failedCommands, hasFailed, type RanTest, type SuiteRun } from "../gate/runs.ts";
import type { Flow, Retirement } from "../spec/types.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { adviceFor } from "./advice.ts";
import { type Change, readChange } from "./change.ts";
import { Lab } from "./lab.ts";
import { readSources, type SourceChange } from "./sources.ts";
import { openLocator, relatedTestFiles, resultsOf, selectFiles } from "./test-files.ts";
import { runWithoutSource } from "./without.ts";

export interface BatchRequest {
  workspace: Workspace;
  config: Config;
  /** The commit that the batch started from. */
  base: string;
  /** Its result, which the workspace shows before, and again afterwards unless it is proven. */
  tree: string;
  flows: readonly Flow[];
  retires: readonly Retirement[];
  /** If given, "without the change" means this commit's source: for a flow whose code an earlier batch built. */
  trunk?: string;
  signal?: AbortSignal;
}

export type BatchProof = { proven: true } | { proven: false; report: string };

const NOTHING_APPROVED = (): boolean => false;

/** Holds one batch to the gate's `commands`, `flows`, `coverage` and `proof`, running only its related tests if it can. */
export async function proveBatch(request: BatchRequest): Promise<BatchProof> {
  const { workspace, config, base, tree, signal } = request;
  const change = await readChange(workspace.worktree.repository, base, tree);
  const lab = await Lab.open(workspace, config, change.head.files, signal);
  let red: Finding[] | undefined;
  try {
    red = (await examine(lab, change, request)).filter(isRed);
    return red.length === 0 ? { proven: true } : { proven: false, report: describeFindings(red) };
  } finally {
    if (red?.length !== 0) await lab.show(tree);
  }
}

async function examine(lab: Lab, change: Change, request: BatchRequest): Promise<Finding[]> {
  const { config } = lab;
  const paths = classifier(config);
  const flows = request.flows.filter(({ manual }) => manual === undefined).map((flow) => ({ ...flow, listedIn: "" }));
  if (flows.length > 0 && config.reports.junit.length === 0) {
    return [
      unknown("flows", { cause: "No JUnit report is configured.", fix: await adviceFor(change.head, config, "junit") }),
    ];
  }
  const [locator, sources] = await Promise.all([
    openLocator(change.head, paths, change.touched),
    sourcesOf(change, config),
  ]);
  const named = flows.flatMap(({ tests }) => tests.flatMap((name) => locator.filesNaming(name)));
  const related = await relatedTestFiles(change.head, [...change.touched], paths, locator);
  const { steps, testFiles } = selectFiles(unique([...related, ...named]), config);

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
  const coverageOf = change.head.files;
  const isPartial = steps.length > 0 && config.commands.testFiles !== undefined;
  const first = await lab.run({
    steps: ["build", "lint", ...(steps.length > 0 ? steps : ["test" as const])],
    testFiles: isPartial ? testFiles : undefined,
    coverageOf,
  });
  let { head, findings } = weigh(first);
  // What some files alone cannot show, such as a line that a distant test runs, the whole suite may.
  const isSettled =
    first.tests?.some(hasFailed) || failedCommands(first).some(({ name }) => name === "build" || name === "lint");
  const leftOut =
    isPartial || (config.commands.e2e !== undefined && !(steps.includes("e2e") && steps.includes("test")));
  if (findings.some(isRed) && !isSettled && leftOut)
    ({ head, findings } = weigh(await lab.run({ steps: ["test", "e2e"], coverageOf })));
  if (flows.length === 0 || findings.some((one) => one.id !== "coverage" && isRed(one))) return findings;

  const { repository } = change;
  const whole = request.trunk === undefined ? change : await readChange(repository, request.trunk, change.to);
  const wholeSources = whole === change ? sources : await sourcesOf(whole, config);
  return [...findings, await prove(lab, whole, wholeSources, head, request)];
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
  const without = sources.isChanged ? await runWithoutSource(lab, change, sources, tests, head) : undefined;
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
