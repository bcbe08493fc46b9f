import { unique } from "../core/lists.ts";
import { brokenTests, testsToKeep } from "../gate/checks/old-tests.ts";
import { type Classifier, isCode } from "../gate/paths.ts";
import type { Problem } from "../gate/report.ts";
import type { Results } from "../gate/retirements.ts";
import { type Fault, hasFailed, hasPassed, type RanTest } from "../gate/runs.ts";
import { splice } from "../gate/tests/inline.ts";
import type { Change } from "./change.ts";
import type { Lab } from "./lab.ts";
import type { SourceChange } from "./sources.ts";
import { relatedTestFiles, selectTests } from "./test-files.ts";
import { runTrial } from "./trial.ts";

/** New files that tools apply to old tests unasked. */
const SELF_APPLYING = /(^|\/)(conftest\.py$|__mocks__\/)/;

/** Runs the base's version of the tests that the change edits, on HEAD's source. The other tests ran as written already. */
export async function runAsWritten(
  lab: Lab,
  change: Change,
  paths: Classifier,
  { shipped, inline }: SourceChange,
  base: Results,
  retired: ReadonlySet<RanTest>,
): Promise<{ problems: Problem[]; fault?: Fault }> {
  const { repository } = change;
  const { locator } = base;
  const onBase = new Set(change.base.files);
  const testSide = [...change.touched].filter(
    (file) => paths.isTest(file) && !(shipped.includes(file) && !onBase.has(file)),
  );
  const spliced = inline.flatMap(({ path, base: old, head }) =>
    old?.tests && head && old.tests !== head.tests ? [[path, splice(head, old)] as const] : [],
  );
  const edited = testSide.filter((file) => onBase.has(file) || SELF_APPLYING.test(file));
  const files = new Set([
    ...(await relatedTestFiles(change.base, edited, paths, locator)),
    ...spliced.map(([path]) => path),
  ]);
  if (files.size === 0) return { problems: [] };

  const isPlainScript = (test: RanTest): boolean =>
    hasPassed(test) && !retired.has(test) && locator.wholeFilesOf(test).some((file) => paths.roleOf(file) === "test");
  const kept = [...testsToKeep(base, retired), ...base.tests.filter(isPlainScript)];
  const expected = kept.filter((test) => locator.filesOf(test).some((file) => files.has(file)));
  const unplaced = kept.filter((test) => locator.filesOf(test).length === 0);
  const placed = new Set(base.tests.flatMap((test) => locator.filesOf(test)));
  const mayHoldUnplaced = unplaced.length > 0 ? [...files].filter((file) => !placed.has(file)) : [];
  if (expected.length + mayHoldUnplaced.length === 0) return { problems: [] };

  const selection = selectTests(expected, locator);
  const restored = await repository.graftTree(change.to, change.from, testSide);
  const trial = await runTrial(lab, {
    tree: spliced.length > 0 ? await repository.editTree(restored, Object.fromEntries(spliced)) : restored,
    fallback: change.to,
    selection: mayHoldUnplaced.length > 0 ? selectTests([...expected, ...unplaced], locator) : selection,
    wanted: unique(expected.flatMap((test) => locator.filesOf(test))),
    suspects: [...testSide.filter(isCode), ...spliced.map(([path]) => path)],
    absent: [],
    locator,
    label: "with the base's test files",
  });
  if (trial.fault) return { problems: [], fault: trial.fault };
  const failing = new Set(trial.tests.filter(hasFailed).map(({ name }) => name));
  const alsoExpected = unplaced.filter(({ name }) => mayHoldUnplaced.length > 0 || failing.has(name));
  return { problems: brokenTests([...expected, ...alsoExpected], retired, base, trial) };
}
