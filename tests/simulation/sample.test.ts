import { expect, test } from "vitest";
import { SAFEGUARDS } from "./safeguards.ts";
import { firstCatch, replayOf, soak, upTo } from "./soak.ts";

const seed = "1";

test("a sample of schedules breaks no promise, and each replays exactly by itself", async () => {
  const outcomes = await soak({ seed, numbers: upTo(30), threads: 1 });
  const failures = outcomes.flatMap(({ number, violations }) =>
    violations.map(({ what }) => `${what}: ${replayOf(seed, number)}`),
  );
  expect(failures).toEqual([]);
  expect(new Set(outcomes.map(({ digest }) => digest)).size).toBe(30);

  const again = await soak({ seed, numbers: [30, 28, 27], threads: 1 });
  expect(again).toEqual(outcomes.filter(({ number }) => [27, 28, 30].includes(number)));
});

test("the simulation fails once a safeguard is taken out", async () => {
  const without = SAFEGUARDS.find(({ promise }) => promise === 4)!;
  expect(await firstCatch({ seed, numbers: upTo(100), threads: 1, without })).toMatchObject({
    what: expect.stringContaining("the model billed"),
  });
});
