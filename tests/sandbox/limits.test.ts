import { existsSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { LIMITS } from "../../src/core/limits.ts";
import { BoundedOutput } from "../../src/sandbox/output.ts";
import { read, sandbox } from "./support.ts";

const MIB = 2 ** 20;
// Each command here is bounded by itself, so a limit that fails to hold costs the machine little.
const TICKING =
  "setsid sh -c 'for i in $(seq 500); do echo >>ticks; sleep 0.01; done' >/dev/null 2>&1 & until [ -e ticks ]; do sleep 0.01; done";

async function expectStill(tree) {
  const ticks = read(tree, "ticks");
  await sleep(100);
  expect(read(tree, "ticks")).toBe(ticks);
}

test("a command that hangs is killed at its time limit, with what it printed", async () => {
  const { sh } = await sandbox({ passage: { commandMinutes: 0.03 } });
  expect(await sh("trap '' TERM; echo started; sleep 60")).toMatchObject({
    exitCode: null,
    timedOut: true,
    output: "started\n",
  });
});

test("a time limit of years is not taken for none", async () => {
  const { sh } = await sandbox({ passage: { commandMinutes: 1e7 } });
  expect(await sh("sleep 0.05")).toMatchObject({ exitCode: 0, timedOut: false });
});

test("a detached child ends with its command", async () => {
  const { sh, place } = await sandbox();
  expect((await sh(TICKING)).exitCode).toBe(0);
  await expectStill(place.tree);
});

test("an abort rejects with its reason, and leaves nothing running", async () => {
  const { sh, place } = await sandbox();
  const abort = new AbortController();
  const running = sh(`${TICKING}; sleep 60`, { signal: abort.signal });
  await vi.waitUntil(() => existsSync(path.join(place.tree, "ticks")), { timeout: 60_000 });
  abort.abort(new Error("cancelled"));
  await expect(running).rejects.toThrow("cancelled");
  await expectStill(place.tree);
});

test("of a long output, the start and the end are kept", async () => {
  const { sh } = await sandbox();
  const { exitCode, output } = await sh(`echo first; yes | head -c ${20 * MIB}; echo last`);
  expect(exitCode).toBe(0);
  expect([output.slice(0, 6), output.slice(-5)]).toEqual(["first\n", "last\n"]);
  expect(output).toContain(`[${19 * MIB + 11} bytes left out]`);
});

test("what is kept does not depend on how the output was cut into chunks", () => {
  const half = LIMITS.commandOutputBytes / 2;
  const all = Buffer.from(Array.from({ length: 1e6 }, (_, line) => line).join("\n"));
  const sizes = fc.array(fc.nat(2 * MIB), { maxLength: 8 });
  const property = fc.property(sizes, (chunks) => {
    const output = new BoundedOutput();
    for (const size of chunks) output.add(all.subarray(output.total, output.total + size));
    const sent = all.toString("utf8", 0, output.total);
    const cut = `${sent.slice(0, half)}\n[${sent.length - 2 * half} bytes left out]\n${sent.slice(-half)}`;
    return output.text() === (sent.length > 2 * half ? cut : sent);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a flood is stopped", async () => {
  const { sh } = await sandbox({ limits: { floodBytes: 2 * MIB } });
  const { exitCode, timedOut, output } = await sh(`yes | head -c ${64 * MIB}`);
  expect([exitCode, timedOut, output.split("\n").at(-2)]).toEqual([
    null,
    false,
    "[pdlc stopped the command: it printed more than 2 MiB]",
  ]);
});

test("too many processes are stopped", async () => {
  const { sh } = await sandbox({ limits: { processes: 20 } });
  expect(await sh("for i in $(seq 40); do setsid sleep 30 & done; wait")).toMatchObject({
    exitCode: null,
    timedOut: false,
    output: expect.stringContaining("it ran more than 20 processes at once"),
  });
});

test("memory is counted over all of a command's processes", async () => {
  const { sh } = await sandbox({ limits: { memoryBytes: 128 * MIB } });
  const hold = (seconds) =>
    `${process.execPath} -e 'const held = Buffer.alloc(${60 * MIB}, 1); setTimeout(() => held, ${seconds}e3)'`;
  expect((await sh(hold(0.5))).exitCode).toBe(0);
  expect(await sh(`${hold(30)} & ${hold(30)} & ${hold(30)}`)).toMatchObject({
    exitCode: null,
    output: expect.stringContaining("it used more than 128 MiB of memory"),
  });
});

test("/tmp is bounded, and the kernel ends the command first when memory runs out", async () => {
  const { says } = await sandbox({ limits: { memoryBytes: 64 * MIB } });
  expect(await says(`head -c ${32 * MIB} /dev/zero >/tmp/big`)).toContain("No space left on device");
  expect(await says("cat /proc/self/oom_score_adj")).toBe("1000");
});
