import { expect, test } from "vitest";
import { Load } from "../../src/workspace/load.ts";

test("background work waits for the commands under way, and for one that follows at once", async () => {
  const ends = [];
  const load = new Load({ run: () => new Promise((resolve) => ends.push(resolve)) });
  const order = [];
  const commands = load.runner.run({}).then(() => load.runner.run({}));
  const idle = load.below(1, new AbortController().signal).then(() => order.push("idle"));

  ends[0]();
  await new Promise((resolve) => setTimeout(resolve, 100));
  order.push("second ends");
  ends[1]();
  await Promise.all([commands, idle]);

  expect(order).toEqual(["second ends", "idle"]);
});

test("a wait ends when its signal aborts", async () => {
  const load = new Load({ run: () => new Promise(() => {}) });
  void load.runner.run({});
  await expect(load.below(1, AbortSignal.abort())).rejects.toThrow("aborted");
});
