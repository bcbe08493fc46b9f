import type { Problem } from "../report.ts";
import type { Results } from "../retirements.ts";
import { hasFailed, hasPassed, type RanTest } from "../runs.ts";
import { pairTests } from "../tests/pairing.ts";
import type { Trial } from "./proof.ts";

/** The tests that the change must keep: those that passed on the base and are not retired. */
export function testsToKeep(base: Results, retired: ReadonlySet<RanTest>): RanTest[] {
  return base.tests.filter((test) => hasPassed(test) && !retired.has(test) && !base.locator.isWholeFile(test));
}

/** Those of `kept` that HEAD no longer runs. */
export function lostTests(kept: readonly RanTest[], base: Results, head: Results): Problem[] {
  const running = head.tests.filter(({ status }) => status !== "skipped");
  const pairs = pairTests(kept, running, head.locator);
  return kept
    .filter((test) => !pairs.has(test))
    .map((test) => ({
      text: `"${test.name}" passed on the base and no longer runs.`,
      file: base.locator.filesOf(test)[0],
    }));
}

/** Those of `expected` that do not pass as the base wrote them, in a trial of the base's tests on HEAD's source. */
export function brokenTests(
  expected: readonly RanTest[],
  retired: ReadonlySet<RanTest>,
  base: Results,
  trial: Trial,
): Problem[] {
  const { locator } = base;
  const passing = pairTests(expected, trial.tests.filter(hasPassed), locator);
  const failing = pairTests(
    expected.filter((test) => !passing.has(test)),
    trial.tests.filter(hasFailed),
    locator,
  );
  const partlyRetired = new Set([...retired].flatMap((test) => locator.filesOf(test)));
  // A retired test may crash, and so end its file or its Go package before the rest has run.
  const crashed = new Set(
    [...retired].filter((test) => locator.filesOf(test)[0]?.endsWith(".go")).map(({ classname }) => classname),
  );
  const unloadable = new Set<string>();
  const problems = expected.flatMap((test): Problem[] => {
    const files = locator.filesOf(test);
    const failure = failing.get(test);
    if (failure)
      return [{ text: `"${test.name}" fails as the base wrote it.`, file: files[0], detail: failure.message }];
    const broken =
      files.length === 0 && !passing.has(test)
        ? [...trial.unloadable]
        : files.filter((file) => trial.unloadable.has(file));
    if (broken.length > 0) {
      if (!broken.some((file) => partlyRetired.has(file))) for (const file of broken) unloadable.add(file);
      return [];
    }
    if (passing.has(test) || crashed.has(test.classname) || files.some((file) => partlyRetired.has(file))) return [];
    return [{ text: `"${test.name}" does not run as the base wrote it.`, file: files[0] }];
  });
  const text = "The base's version of this file no longer loads, and none of its tests is retired.";
  return [...[...unloadable].map((file) => ({ text, file, detail: trial.output })), ...problems];
}
