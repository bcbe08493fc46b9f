// What the bundled Action costs beside the model's own work: bytes, requests, calls, jobs, start time and memory.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parseConfig } from "../../src/config/schema.ts";
import { sum } from "../../src/core/lists.ts";
import { NO_USAGE } from "../fakes/claude/index.ts";
import type { Job } from "../fakes/github/index.ts";
import { planScript } from "../support/plans.ts";
import { roleOf } from "../support/script.ts";
import { LOYALTY_ISSUE } from "../support/shop.ts";
import { openWorld, type World, type WorldOptions } from "../support/world.ts";
import { outside, spanOfGit, spansOfCalls } from "./overhead/spans.ts";
import { overheadBytes, REQUEST, SMALL_EDIT, SMALL_PROJECT } from "./overhead/task.ts";

const PUBLISHED = { firstRequestBytes: 55_673, requests: 4, startMs: 335, peakMemoryMiB: 216 };

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");
const plan = planScript(
  { rate0: [], rate1: [], rate2: ["rate0", "rate1"] },
  { api: lines(60, (n) => `Case ${n}: a price of ${n} cents gives ${2 * n} at the first two rates.`) },
);

/**
 * Instructions, a layout and a design of real sizes, since no short prefix is cached at all. Answers take time to
 * begin, so that requests which are sent together cannot read what the other writes.
 */
export const THREE_BATCHES: WorldOptions = {
  script: { ...plan, architect: (asked) => sleep(8000).then(() => plan.architect!(asked)) },
  latencyMs: 100,
  files: {
    "AGENTS.md": lines(100, (n) => `- Rule ${n}: keep each function small, and each price in whole cents.`),
    ...Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`docs/teas/origin-and-brewing-${n}.md`, "Tea.\n"])),
  },
};

type Figures = Record<string, number>;

const own = (name: string) => fileURLToPath(new URL(`overhead/${name}`, import.meta.url));

/** pdlc and the peer take turns, so that a busy moment of the machine falls on both. */
export async function benchOverhead({ peer, rounds }: { peer?: string; rounds: number }) {
  const [ours, theirs]: [Figures[], Figures[]] = [[], []];
  for (let round = 0; round < rounds; round += 1) {
    ours.push(await inScratch(smallEdit));
    if (peer) theirs.push(await inScratch((scratch) => peersEdit(resolve(peer), scratch)));
  }
  return {
    ...medians(ours),
    ...(await fullRun()),
    peer: peer ? { source: "measured in this run", ...medians(theirs) } : { source: "published", ...PUBLISHED },
  };
}

async function smallEdit(scratch: string): Promise<Figures> {
  const file = join(scratch, "probe.jsonl");
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(own("probe.cjs"))}`, PROBE_FILE: file };
  const world = await openWorld({ script: SMALL_EDIT, files: SMALL_PROJECT, env, mode: "action" });
  try {
    await world.start(REQUEST);
    demandGreen(world);
    const { requests } = world.claude;
    const actors = requests.filter((request) => roleOf(request) === "actor");
    const { startedAt, peakMiB, busyMs, gits, calls } = JSON.parse(readFileSync(file, "utf8").split("\n")[0]!);
    const start = { from: startedAt, to: requests[0]!.startedAt };
    const served = world.github.requests.filter((request) => world.jobOf(request)?.name === "work");
    const waits = [...gits.map(spanOfGit), ...spansOfCalls(calls, served)];
    return {
      actorOverheadBytes: overheadBytes(actors[0]!),
      smallEditRequests: actors.length,
      actionStartMs: sum(outside(start, waits).map(({ from, to }) => to - from)),
      actionStartBusyMs: busyMs,
      actionStartWithWaitsMs: start.to - start.from,
      peakMemoryMiB: peakMiB,
    };
  } finally {
    await world.close();
  }
}

async function peersEdit(folder: string, scratch: string): Promise<Figures> {
  const namespace = [
    "--unshare-net",
    "--die-with-parent",
    "--ro-bind",
    "/",
    "/",
    "--dev",
    "/dev",
    "--bind",
    scratch,
    scratch,
  ];
  const program = [process.execPath, "--import", "tsx", own("peer.ts"), folder, scratch];
  const env = { PATH: process.env.PATH, TMPDIR: scratch };
  return JSON.parse((await promisify(execFile)("bwrap", [...namespace, ...program], { env })).stdout);
}

/** From the label, which GitHub announces twice, to the green gate; and then the merge. */
async function fullRun() {
  const world = await openWorld({ ...THREE_BATCHES, mode: "action" });
  try {
    const { github, claude, maya } = world;
    await maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] }, { events: ["opened", "labeled"] });
    await world.settle();
    demandGreen(world);
    const calls = github.requests.filter(({ route }) => !route.startsWith("git "));
    const { prices } = parseConfig(undefined).models;
    const figures = {
      cacheMisses: claude.requests.filter(({ missedCache }) => missedCache).length,
      inputUsd: claude.costUsd(prices, ({ usage }) => ({ ...usage, output_tokens: 0 })),
      uncachedInputUsd: claude.costUsd(prices, ({ usage }) => ({
        ...NO_USAGE,
        input_tokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
      })),
      githubCalls: calls.length,
      githubCallsCharged: calls.filter(({ status }) => status !== 304).length,
      jobs: github.jobs.length,
      billedMinutes: billedMinutes(github.jobs),
    };
    await maya.merge(world.pull.number);
    await world.settle();
    return { ...figures, jobsWithMerge: github.jobs.length, billedMinutesWithMerge: billedMinutes(github.jobs) };
  } finally {
    await world.close();
  }
}

export function billedMinutes(jobs: readonly Job[]): number {
  const started = jobs.filter(({ startedAt }) => startedAt);
  return sum(started.map((job) => Math.ceil((Date.parse(job.endedAt!) - Date.parse(job.startedAt!)) / 60_000) || 1));
}

/** No figure is that of a failure. */
export function demandGreen(world: World, pull = world.pull.number): void {
  if (world.gate(pull)?.state !== "success") throw new Error(`The gate is not green: ${world.lastSaid(pull)}`);
}

function medians(rounds: Figures[]): Figures {
  const median = (key: string) => rounds.map((one) => one[key]!).sort((a, b) => a - b)[rounds.length >> 1]!;
  return Object.fromEntries(Object.keys(rounds[0]!).map((key) => [key, median(key)]));
}

export async function inScratch<T>(use: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), "pdlc-bench-"));
  try {
    return await use(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
