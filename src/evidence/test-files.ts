import type { Config } from "../config/schema.ts";
import { unique } from "../core/lists.ts";
import { isInside } from "../core/paths.ts";
import { type Classifier, folderOf, isCode, isEndToEnd, isFixture, isTypeTest } from "../gate/paths.ts";
import { testsBeside } from "../gate/references.ts";
import type { Results } from "../gate/retirements.ts";
import { type CommandName, failedCommands, hasFailed, type RanTest, type SuiteRun } from "../gate/runs.ts";
import { finder } from "../gate/tests/find.ts";
import { hasInlineTests, Locator } from "../gate/tests/locate.ts";
import { referrers, type View } from "./views.ts";

/** Which tests to run. With no `testFiles`, all that `test` runs. */
export interface Selection {
  steps: CommandName[];
  testFiles?: string[];
}

const IMPORT_DEPTH = 4;

/** A locator over every file that may hold tests. `changed` source files are searched for tests of their own. */
export async function openLocator(view: View, paths: Classifier, changed: ReadonlySet<string>): Promise<Locator> {
  const mayHoldTests = (file: string): boolean =>
    isCode(file) &&
    !isFixture(file) &&
    (paths.isTest(file) || (paths.isSource(file) && (file.endsWith(".rs") || changed.has(file))));
  const texts = await view.read(view.files.filter(mayHoldTests));
  return new Locator(new Map([...texts].filter(([file, text]) => paths.isTest(file) || hasInlineTests(text))));
}

export function resultsOf(reported: readonly RanTest[], locator: Locator): Results {
  const tests = reported.map((test): RanTest => (locator.expectsFailure(test) ? { ...test, status: "skipped" } : test));
  return { tests, locator, find: finder(tests, locator) };
}

/** The test files among `changed`, and those that use one of them, directly or through other files. */
export async function relatedTestFiles(
  view: View,
  changed: readonly string[],
  paths: Classifier,
  locator: Locator,
): Promise<string[]> {
  const isRunnable = (file: string): boolean =>
    locator.texts.has(file) && (paths.roleOf(file) !== "support" || locator.declaresTests(file));
  const runnable = [...locator.texts.keys()].filter(isRunnable);
  const beside = testsBeside(runnable);
  const reached = new Set(changed);
  const used = new Set<string>();
  let frontier = changed.filter((file) => paths.roleOf(file) !== "test" || locator.texts.has(file));
  for (let depth = 0; depth < IMPORT_DEPTH && frontier.length > 0; depth++) {
    const importers = await referrers(
      view,
      frontier,
      (file) => isCode(file) && (paths.isSource(file) || paths.isTest(file)),
    );
    const users = frontier.flatMap((file) => {
      // Go's test files share their package's helpers. Elsewhere a test file affects only those that import it.
      const standsAlone = paths.roleOf(file) === "test" && !file.endsWith(".go");
      const own = [...(importers.get(file) ?? []), ...(standsAlone ? [] : beside(file))];
      if (own.length > 0) used.add(file);
      return own;
    });
    frontier = unique(users).filter((file) => !reached.has(file));
    for (const file of frontier) reached.add(file);
    frontier = frontier.filter((file) => paths.roleOf(file) !== "test");
  }
  // A fixture that nothing names is found by its folder, so the tests around it are the ones to run.
  const unnamed = changed.filter((file) => paths.roleOf(file) === "support" && !isRunnable(file) && !used.has(file));
  const around = unique(unnamed.map(folderOf)).flatMap((folder) => testsAround(folder, runnable));
  return unique([...[...reached].filter(isRunnable), ...around])
    .filter((file) => !isTypeTest(file))
    .sort();
}

/**
 * Whether a run of some test files failed in a way that the whole suite would repeat. A file that the change did not
 * touch may only look like one of the suite's: it can belong to another runner, or be left out on purpose.
 */
export function isSurelyRed(run: SuiteRun, locator: Locator, touched: ReadonlySet<string>): boolean {
  return (
    failedCommands(run).some(({ name }) => name === "build" || name === "lint") ||
    (run.tests ?? []).some((test) => hasFailed(test) && locator.filesOf(test).some((file) => touched.has(file)))
  );
}

/** The least that runs some tests again, by what an earlier run says of them. */
export function selectTests(tests: readonly RanTest[], locator: Locator): Selection {
  const unit = tests.filter(({ e2e }) => !e2e);
  const files = unit.map((test) => locator.filesOf(test));
  return {
    steps: [...(unit.length > 0 ? (["test"] as const) : []), ...(unit.length < tests.length ? (["e2e"] as const) : [])],
    testFiles: files.some(({ length }) => length === 0) ? undefined : unique(files.flat()).sort(),
  };
}

/** The same before any run, when only their paths tell the end-to-end files from the rest. */
export function selectFiles(files: readonly string[], { commands }: Config): Selection {
  const testFiles = commands.e2e ? files.filter((file) => !isEndToEnd(file)) : [...files];
  return {
    steps: [
      ...(testFiles.length > 0 ? (["test"] as const) : []),
      ...(testFiles.length < files.length ? (["e2e"] as const) : []),
    ],
    testFiles,
  };
}

function testsAround(folder: string, runnable: readonly string[]): string[] {
  const inside = runnable.filter((file) => isInside(file, folder));
  return inside.length > 0 || folder === "" ? inside : testsAround(folderOf(folder), runnable);
}
