// How near the bundled Action comes to the time of a plan's longest chain.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseConfig } from "../../src/config/schema.ts";
import { sum } from "../../src/core/lists.ts";
import { landings } from "../../src/run/history.ts";
import { fold } from "../../src/run/state.ts";
import { type Graph, moduleOf, moduleWork, planScript } from "../support/plans.ts";
import { roleOf, turns } from "../support/script.ts";
import { config, LOYALTY_ISSUE, NODE_TEST, SHOP } from "../support/shop.ts";
import { openWorld } from "../support/world.ts";
import { seeded } from "./random.ts";

const REQUEST_MS = 2000;
const BATCHES = 12;
const WIDTH = parseConfig(undefined).limits.width;
/** After the tests are written, after the code is, and for the proof with and without the code. */
const TEST_RUNS = 4;
/** pdlc rehearses these while the model thinks, so each plan is also held to a limit without them. */
const PROOF_RUNS = 2;

export function graphsFor(seed: number): Record<"wide" | "chained" | "mixed", Graph> {
  const draw = seeded(seed);
  const graph = (needs: (index: number) => number[]): Graph =>
    Object.fromEntries(Array.from({ length: BATCHES }, (_, at) => [`rate${at}`, needs(at).map((one) => `rate${one}`)]));
  const secondChain = 7 + draw(3);
  const depths: number[] = [];
  return {
    wide: graph(() => []),
    chained: graph((index) => (index === 0 || index === secondChain ? [] : [index - 1])),
    // One chain of four, and around it batches that need up to two others, no deeper than that.
    mixed: graph((index) => {
      const open = depths.flatMap((depth, one) => (depth < 3 ? one : []));
      const drawn = Array.from({ length: index < 7 ? 0 : draw(3) }, () => open[draw(open.length)]!);
      const needs = index > 0 && index < 4 ? [index - 1] : [...new Set(drawn)];
      depths.push(Math.max(-1, ...needs.map((one) => depths[one]!)) + 1);
      return needs;
    }),
  };
}

/** One test file's run with no pdlc and no sandbox, so that all which those add counts as overhead. */
function testRunMs(): number {
  const folder = mkdtempSync(path.join(tmpdir(), "pdlc-bench-tests-"));
  try {
    for (const [file, text] of Object.entries(SHOP)) {
      mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      writeFileSync(path.join(folder, file), text);
    }
    const times = Array.from({ length: 5 }, () => {
      const start = performance.now();
      execFileSync("sh", ["-c", `${NODE_TEST} test/basket.test.js`], {
        cwd: folder,
        env: { PATH: process.env.PATH },
        stdio: "pipe",
      });
      return performance.now() - start;
    });
    return times.sort((one, other) => one - other)[2]!;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Each Actor writes its tests, then its code, then finishes: three requests. */
export async function measurePlan(graph: Graph, width: number, testMs: number) {
  const actor = turns(
    (asked) => [moduleWork(graph, asked).tests],
    (asked) => [moduleWork(graph, asked).source],
    (asked) => [moduleWork(graph, asked).finish()],
  );
  const world = await openWorld({
    script: { ...planScript(graph), actor },
    files: { ".pdlc/config.yml": config(`limits:\n  width: ${width}\n`) },
    latencyMs: REQUEST_MS,
  });
  try {
    const { github, claude } = world;
    await world.maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] });
    const built = () => claude.requests.filter((request) => roleOf(request) === "actor" && request.turn === 2).length;
    const names = Object.keys(graph);
    await github.until(() => built() === names.length);
    // The log's own stamp comes before its push, so the end is when GitHub has the last integration.
    const state = await github.until(async () => {
      await sleep(200);
      const now = fold(await world.events())!;
      return landings(now).length === names.length && now;
    });
    const head = landings(state).at(-1)!.range.to;
    const { at: end } = await github.until(() =>
      github.pushes.find(({ updates }) => updates.some(({ after }) => after === head)),
    );
    const ms = end - state.steps.find(({ step }) => step.kind === "build")!.started.at;

    const own = (name: string, runs: number): number => {
      const requests = claude.requests.filter((request) => roleOf(request) === "actor" && moduleOf(request) === name);
      const { work, range } = landings(state).find(({ job }) => job.files.includes(`src/${name}.js`))!;
      const retests = work.base === range.from ? 0 : 1;
      return requests.length * REQUEST_MS + (runs + retests) * testMs;
    };
    const limitOf = (runs: number): number => {
      const chain = (name: string): number => own(name, runs) + Math.max(0, ...graph[name]!.map(chain));
      return Math.max(...names.map(chain), sum(names.map((name) => own(name, runs))) / width);
    };
    const limitMs = limitOf(TEST_RUNS);
    return {
      width,
      seconds: ms / 1000,
      limitSeconds: limitMs / 1000,
      ratio: ms / limitMs,
      withoutProofRuns: ms / limitOf(TEST_RUNS - PROOF_RUNS),
    };
  } finally {
    await world.close();
  }
}

/** Reviews run beside the builds and take no place of the width, so their time is left out of the limit. */
export async function benchParallel(seed: number) {
  const { wide, chained, mixed } = graphsFor(seed);
  const testMs = testRunMs();
  const plans = {
    wide: await measurePlan(wide, WIDTH, testMs),
    chained: await measurePlan(chained, WIDTH, testMs),
    mixed: await measurePlan(mixed, WIDTH, testMs),
  };
  const serial = await measurePlan(mixed, 1, testMs);
  return {
    criticalPathRatio: Math.max(...Object.values(plans).map(({ ratio }) => ratio)),
    speedupOverSerial: serial.seconds / plans.mixed.seconds,
    testRunSeconds: testMs / 1000,
    plans: { ...plans, "mixed, serial": serial },
  };
}
