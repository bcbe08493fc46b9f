import type { Config } from "../config/schema.ts";
import { clipMiddle } from "../core/text.ts";
import { checkCommands } from "../gate/checks/commands.ts";
import { describeFindings } from "../gate/describe.ts";
import { classifier } from "../gate/paths.ts";
import { failedCommands, hasFailed, hasPassed, outputOf } from "../gate/runs.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { runCommands } from "./commands.ts";
import { isSurelyRed, openLocator, relatedTestFiles, selectFiles } from "./test-files.ts";
import { type View, viewOfWorktree } from "./views.ts";

interface TriedTest {
  outcome: "fails" | "passes" | "broken";
  report: string;
}

interface RelatedResult {
  passed: boolean;
  report: string;
}

const OUTPUT_LENGTH = 4000;

interface Trying {
  signal?: AbortSignal;
  /** A failure will stop the work, so one that is in doubt is put to the whole suite. */
  isBinding?: boolean;
}

/** Runs the test files among or related to `changedFiles`, committed or not. Undefined when there are none. */
export async function runRelatedTests(
  workspace: Workspace,
  config: Config,
  changedFiles: readonly string[],
  trying?: Trying,
): Promise<RelatedResult | undefined> {
  const run = await relatedRun(await viewOfWorktree(workspace.worktree), config, changedFiles);
  return run?.(workspace, trying);
}

/** The same in two parts, for a caller that has no workspace yet. That must show the files of `view`. */
export async function relatedRun(
  view: View,
  config: Config,
  changedFiles: readonly string[],
): Promise<((workspace: Workspace, trying?: Trying) => Promise<RelatedResult>) | undefined> {
  const paths = classifier(config);
  const touched = new Set(changedFiles);
  const locator = await openLocator(view, paths, touched);
  const { steps, testFiles } = selectFiles(await relatedTestFiles(view, changedFiles, paths, locator), config);
  if (steps.length === 0) return undefined;
  return async (workspace, { signal, isBinding } = {}) => {
    const run = await runCommands(workspace, config, { steps: ["build", ...steps], testFiles, signal });
    let result = checkCommands(run, locator);
    if (isBinding && result.status !== "pass" && config.commands.testFiles && !isSurelyRed(run, locator, touched))
      result = checkCommands(await runCommands(workspace, config, { steps, signal }), locator);
    // No advice comes with it: an Actor that writes its test first means it to fail.
    return { passed: result.status === "pass", report: describeFindings([{ ...result, fix: undefined }]) };
  };
}

/** Runs a test file that is already written in the workspace. It is `broken` if it cannot load or none of it ran. */
export async function tryFailingTest(
  workspace: Workspace,
  config: Config,
  file: string,
  signal?: AbortSignal,
): Promise<TriedTest> {
  const locator = await openLocator(await viewOfWorktree(workspace.worktree), classifier(config), new Set([file]));
  if (!locator.texts.has(file))
    return { outcome: "broken", report: `${file} is not a test file: name and place it as the other tests are.` };
  const { steps, testFiles } = selectFiles([file], config);
  const run = await runCommands(workspace, config, { steps: ["build", ...steps], testFiles, signal });
  const output = clipMiddle(outputOf(run), OUTPUT_LENGTH);
  if (!run.tests) {
    const cause = failedCommands(run).length > 0 ? output : (run.testsFault?.cause ?? "");
    return { outcome: "broken", report: `No test report shows that ${file} ran.\n${cause}`.trim() };
  }
  const isAlone = config.commands.testFiles !== undefined && steps.includes("test");
  const own = run.tests.filter((test) => {
    const files = locator.filesOf(test);
    return !locator.isWholeFile(test) && (files.includes(file) || (isAlone && files.length === 0));
  });
  const failures = own.filter(hasFailed).map(({ name, message }) => `"${name}" failed: ${message ?? ""}`);
  if (failures.length > 0) return { outcome: "fails", report: clipMiddle(failures.join("\n"), OUTPUT_LENGTH) };
  if (own.some(hasPassed)) return { outcome: "passes", report: `The tests in ${file} pass.` };
  return { outcome: "broken", report: `${file} did not load, or ran no test.\n${output}`.trim() };
}
