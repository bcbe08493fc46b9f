import { groupBy } from "../../core/lists.ts";
import type { RanTest } from "../runs.ts";
import type { Locator } from "./locate.ts";
import { familyOf, leafOf, tidy } from "./names.ts";

/**
 * Pairs each earlier case with the later case that is the same test, moved or not. No case serves twice, so of two
 * tests with one name neither can hide the other's loss. The closest likeness is tried first.
 */
export function pairTests(
  earlier: readonly RanTest[],
  later: readonly RanTest[],
  locator: Locator,
): Map<RanTest, RanTest> {
  const likenesses: ((test: RanTest) => string)[] = [
    ({ file, classname, suites, name }) => [file, classname, ...suites, name].join("\0"),
    ({ name }) => tidy(name),
    (test) => (familyOf(test.name) === test.name ? (locator.titleOf(test) ?? leafOf(tidy(test.name))) : test.name),
    // Cases may be numbered, or named after values that differ from run to run.
    ({ classname, name }) => `${classname}\0${familyOf(name)}`,
  ];
  const pairs = new Map<RanTest, RanTest>();
  let unpaired = earlier;
  let free = later;
  for (const keyOf of likenesses) {
    if (unpaired.length === 0 || free.length === 0) break;
    const groups = groupBy(free.toReversed(), keyOf);
    unpaired = unpaired.filter((test) => {
      const twin = groups.get(keyOf(test))?.pop();
      if (twin) pairs.set(test, twin);
      return !twin;
    });
    free = [...groups.values()].flat();
  }
  return pairs;
}
