import { unique } from "../core/lists.ts";
import type { Trial } from "../gate/checks/proof.ts";
import { isCode } from "../gate/paths.ts";
import type { Results } from "../gate/retirements.ts";
import type { RanTest } from "../gate/runs.ts";
import { splice } from "../gate/tests/inline.ts";
import type { Change } from "./change.ts";
import type { Lab } from "./lab.ts";
import type { SourceChange } from "./sources.ts";
import { selectTests } from "./test-files.ts";
import { runTrial } from "./trial.ts";

/** Runs some of HEAD's tests on the base's source. */
export async function runWithoutSource(
  lab: Lab,
  change: Change,
  { shipped, inline }: SourceChange,
  tests: readonly RanTest[],
  { locator }: Results,
): Promise<Trial> {
  const { repository } = change;
  const spliced = inline.flatMap(({ path, base, head }) => (base && head ? [[path, splice(base, head)] as const] : []));
  const reverted = await repository.graftTree(change.to, change.from, shipped);
  const onBase = new Set(change.base.files);
  const isShipped = new Set(shipped);
  return runTrial(lab, {
    tree: spliced.length > 0 ? await repository.editTree(reverted, Object.fromEntries(spliced)) : reverted,
    fallback: change.from,
    selection: selectTests(tests, locator),
    wanted: unique(tests.flatMap((test) => locator.filesOf(test))),
    suspects: [
      ...[...change.touched].filter((file) => isCode(file) && !isShipped.has(file)),
      ...spliced.map(([path]) => path),
    ],
    absent: shipped.filter((file) => !onBase.has(file) && locator.texts.has(file)),
    locator,
    label: "without the change's source",
  });
}
