import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Clock } from "../../src/core/clock.ts";
import { Crew } from "../../src/worker/crew.ts";
import type { Launch } from "../../src/worker/execute.ts";
import { FirstReader } from "../../src/worker/first-reader.ts";
import type { Environment } from "../../src/worker/host.ts";
import { Log } from "../support/log.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const never = new AbortController().signal;
const clock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      setTimeout(resolve, ms);
      signal?.addEventListener("abort", reject);
    }),
};

test("Actors wait for the first with their long prefix, but only for a small part of the run's time", async () => {
  const log = new Log();
  log.play("build:b1");
  const reader = new FirstReader(clock);
  const gone: string[] = [];
  const come = (name: string, modelId: string, length: number) =>
    reader
      .takeTurn({ modelId, system: "", pack: ["x".repeat(length)] }, log.state, never)
      .finally(() => gone.push(name));

  const begun = await come("first", "sonnet", 20_000);
  void come("second", "sonnet", 20_000);
  await Promise.all([
    come("other model", "haiku", 20_000),
    come("short", "sonnet", 99),
    come("short too", "sonnet", 99),
  ]);
  await vi.advanceTimersByTimeAsync(50);
  expect(gone).toEqual(["first", "other model", "short", "short too"]);
  begun!();
  void come("impatient", "haiku", 20_000);
  await vi.advanceTimersByTimeAsync(0);
  expect(gone.at(-1)).toBe("second");
  await vi.advanceTimersByTimeAsync(500);
  expect(gone.at(-1)).toBe("impatient");
});

async function crewOf(count: number) {
  const log = new Log();
  log.play("build:b1");
  const launches: Launch[] = [];
  const openSteps = async () => (launch: Launch) => new Promise(() => launches.push(launch));
  const environment = { clock, openSteps, report() {} } as unknown as Environment;
  const crew = new Crew(environment, { extend: async () => undefined, onEnding() {} });
  const setting = { state: log.state, config: log.policy.config, trunk: "trunk" };
  await crew.prepare(setting);
  const launch = (id: string) => void crew.launch({ ...log.state.steps.at(-1)!, id }, setting);
  for (let index = 0; index < count; index++) launch(`s${index}`);
  return { crew, launches, launch };
}

test("a rate limit halves the width for a while, and stops no step", async () => {
  const { crew, launches } = await crewOf(4);
  launches[0]!.onRateLimit();
  expect([crew.width, launches.some(({ signal }) => signal.aborted)]).toEqual([2, false]);
  await vi.advanceTimersByTimeAsync(3 * 60_000);
  expect(crew.width).toBe(Infinity);
});

test("a step that was started early spends nothing unless its start reaches the log", async () => {
  const { crew, launches, launch } = await crewOf(1);
  const first = launches[0]!.allowance.reserve(0.1);
  crew.withdraw();
  launch("s0");
  const second = launches[1]!.allowance.reserve(0.1);
  crew.confirm();
  expect([await first, launches[0]!.signal.aborted, await second]).toEqual([false, true, true]);
});
