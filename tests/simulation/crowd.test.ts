// Twenty issues that are labelled at once, each followed to its green gate.
import { expect, test } from "vitest";
import { batch } from "../support/log.ts";
import { openWorld } from "./schedule.ts";
import { gateOn } from "./sight.ts";
import type { Story } from "./story.ts";
import { HOUR, MINUTE } from "./time.ts";

const TWEAK = { path: "tweak", batches: [batch("b1")] } satisfies Partial<Story>;
const FEATURE = {
  path: "full",
  batches: [batch("b1"), batch("b2"), batch("b3", { after: ["b1"] })],
} satisfies Partial<Story>;

const mostWithin = (span: number, times: number[]) =>
  Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + span).length));

async function traffic(issues: number, work: Partial<Story>) {
  const world = await openWorld("crowd", -1, {
    ...work,
    traits: { testsMatterMost: false, mayHaveGaps: false },
    hasContext: true,
    limits: { budgetUsd: 20, width: 4, jobs: 1, jobMinutes: 300 },
    lifecycle: { pauseAfterPlanning: false, qa: true },
    slowness: 0,
    mishap: 0,
  });
  const { hub, maya, time, faults } = world;
  faults.isOver = true;
  const times: number[] = [];
  hub.requests.push = (record) => times.push(time.now) && Array.prototype.push.call(hub.requests, record);
  for (let made = 0; made < issues; made++) await maya.openIssue({ title: `Points ${made}`, labels: ["pdlc"] });
  await time.run(() => time.now > time.start + 6 * HOUR);

  const charged = hub.requests.flatMap((one, index) =>
    one.job && one.status !== 304 ? { ...one, at: times[index]! } : [],
  );
  const writes = charged.filter(({ method }) => method !== "GET").map(({ at }) => at);
  return {
    green: hub.pulls.filter(({ headSha, draft }) => !draft && gateOn(world, headSha) === "success").length,
    minutes: (charged.at(-1)!.at - time.start) / MINUTE,
    requestsAnHour: mostWithin(
      HOUR,
      charged.map(({ at }) => at),
    ),
    writesAnHour: mostWithin(HOUR, writes),
    writesAMinute: mostWithin(MINUTE, writes),
    pushesAMinute: mostWithin(
      MINUTE,
      hub.pushes.map(({ at }) => at),
    ),
    turns: [...world.bare.refs.keys()].filter((ref) => ref.startsWith("refs/pdlc/turns/")).length,
  };
}

test.each([
  ["tweaks", TWEAK],
  ["features", FEATURE],
])(
  "twenty %s at once stay within GitHub's limits",
  async (_, work) => {
    const seen = await traffic(20, work);
    expect(seen).toMatchObject({ green: 20, turns: 1 });
    expect(seen.pushesAMinute).toBeLessThanOrEqual(6);
    expect(seen.requestsAnHour).toBeLessThanOrEqual(1000);
    expect(seen.writesAnHour).toBeLessThanOrEqual(500);
    expect(seen.writesAMinute).toBeLessThanOrEqual(80);
  },
  240_000,
);

test("three at once take no turns", async () => {
  expect(await traffic(3, TWEAK)).toMatchObject({ green: 3, turns: 0 });
});
