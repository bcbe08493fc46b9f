import { unique } from "../core/lists.ts";
import type { Trial } from "../gate/checks/proof.ts";
import { failedCommands, hasFailed, outputOf } from "../gate/runs.ts";
import { unloadableFiles } from "../gate/tests/blame.ts";
import { keepGoing } from "../gate/tests/keep-going.ts";
import type { Locator } from "../gate/tests/locate.ts";
import type { Lab } from "./lab.ts";
import { resultsOf, type Selection } from "./test-files.ts";

interface TrialPlan {
  tree: string;
  /** Where a file that cannot load is taken from instead, so that the others can run. */
  fallback: string;
  selection: Selection;
  /** The test files whose results are wanted. */
  wanted: readonly string[];
  /** Other files whose errors could end the run. */
  suspects: readonly string[];
  /** Files with tests in them that the tree lacks. */
  absent: readonly string[];
  locator: Locator;
  /** Says what the tree is, as in "without the change's source". */
  label: string;
}

const MAX_ROUNDS = 12;

/** Runs tests on a tree where some may not load. When one file's error ends the run, the others are run again. */
export async function runTrial(lab: Lab, plan: TrialPlan): Promise<Trial> {
  const { locator, selection, wanted } = plan;
  const unloadable = new Set(plan.absent);
  const loadable = (files: readonly string[]): string[] => files.filter((file) => !unloadable.has(file));
  let { tree } = plan;
  let output = "";
  for (let round = 1; ; round++) {
    const testFiles = selection.testFiles && loadable(selection.testFiles);
    const steps = selection.steps.filter((step) => step !== "test" || testFiles?.length !== 0);
    if (steps.length === 0) return { ...resultsOf([], locator), unloadable, output };
    await lab.show(tree);
    // A type checker may refuse tests that the runner can still load, so a failed build ends nothing.
    const run = await lab.run({ steps: ["build", ...steps], testFiles, stopsAfter: () => false, adapt: keepGoing });
    output ||= outputOf(run);
    const results = resultsOf(run.tests ?? [], locator);
    const blamed = loadable(unloadableFiles(run, loadable(unique([...wanted, ...plan.suspects])), locator));
    for (const file of blamed) unloadable.add(file);
    const answered = new Set(results.tests.flatMap((test) => locator.filesOf(test)));
    const pending = loadable(wanted).filter((file) => !answered.has(file));
    const hasAnswers = results.tests.some((test) => !locator.isWholeFile(test));
    const isSettled = pending.length === 0 && (hasAnswers || selection.testFiles !== undefined);
    if (!isSettled && blamed.length > 0 && round < MAX_ROUNDS) {
      tree = await lab.workspace.worktree.repository.graftTree(tree, plan.fallback, blamed);
      continue;
    }
    // Rust builds only the modules that source declares.
    if (run.tests) for (const file of pending) if (/(^|\/)src\/.*\.rs$/.test(file)) unloadable.add(file);
    const isExplained =
      isSettled ||
      (failedCommands(run).length === 0 && !run.testsFault) ||
      results.tests.some((test) => hasFailed(test) && !locator.isWholeFile(test)) ||
      (wanted.length > 0
        ? loadable(pending).length === 0 && (hasAnswers || loadable(wanted).length === 0)
        : hasAnswers);
    if (isExplained) return { ...results, unloadable, output };
    const command = run.commands.at(-1)?.command;
    const fault = {
      cause: `\`${command}\` reported no test of some files ${plan.label}, and its output blames none of them.`,
      fix: "Read its output. If it is `commands.testFiles`, make that write the same JUnit report as `commands.test`.",
    };
    return { ...results, unloadable, fault, output: outputOf(run) };
  }
}
