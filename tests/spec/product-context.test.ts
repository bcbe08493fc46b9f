import { expect, test } from "vitest";
import { readContext } from "../../src/spec/product-context.ts";

const DAY = 86_400_000;
const REVIEWED = Date.UTC(2030, 0, 1);

test.each([
  ["- Tier: 0 (personal)\n- Last reviewed: 2030-01-01", 0, 90],
  ["\uFEFF**Tier:** Community\r\n**Last Reviewed:** 2030/1/1\r\n", 1, 30],
  ["| TIER | Tier 2 |\n| Reviewed on | 2030-01-01 |", 2, 14],
])("%j is tier %i, and stale after %i days", (text, tier, days) => {
  expect(readContext(text, 0, REVIEWED + days * DAY)).toEqual({ tier });
  expect(readContext(text, 0, REVIEWED + (days + 1) * DAY)).toEqual({ tier, staleDays: days + 1 });
});

test("a page with no tier or date gets the middle tier, and ages from its last change", () => {
  expect(readContext("A tea shop.", REVIEWED, REVIEWED + 31 * DAY)).toEqual({ tier: 1, staleDays: 31 });
});
