// The command line as users meet it: its start, its size, and `plan`, `run` and `gate` on a small and a large input.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { startClaude } from "../fakes/claude/index.ts";
import { npm, PROJECT } from "../install/npm.ts";
import { type Files, writeFiles } from "../support/repository.ts";
import { play, TWEAK } from "../support/script.ts";
import { config, NODE_TEST, POINTS, POINTS_TESTS, SHOP, testFile } from "../support/shop.ts";
import { CLI, KEY } from "../support/terminal.ts";

const SIZES = {
  small: { tasks: 10, modules: 0, testFiles: 0 },
  large: { tasks: 2000, modules: 5000, testFiles: 20 },
};
const CHANGE = { "src/points.js": POINTS, "test/points.test.js": testFile("points", "points", ...POINTS_TESTS) };
const BRANCH = "pdlc/1-loyalty-points";

type Size = (typeof SIZES)["small"];
type Site = ReturnType<typeof siteIn>;

/** Times are medians, in milliseconds. The model answers at once, so `run` is pdlc's own time and the project's tests'. */
export async function benchCli() {
  const scratch = mkdtempSync(join(tmpdir(), "pdlc-bench-cli-"));
  const claude = await startClaude({ apiKey: KEY, answer: play(TWEAK) });
  const env = { PATH: process.env.PATH ?? "", HOME: scratch, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: claude.url };
  const site = () => siteIn(mkdtempSync(join(scratch, "project-")), env);
  try {
    const empty = site();
    const [bareNodeMs, versionMs] = await medians(
      21,
      () => empty.exec(process.execPath, "-e", "0"),
      () => empty.pdlc("--version"),
    );
    const [{ unpackedSize }] = JSON.parse(await npm(PROJECT, "pack", "--dry-run", "--json", "--ignore-scripts"));
    return {
      bareNodeMs,
      versionMs,
      installedMiB: Number((unpackedSize / 2 ** 20).toFixed(1)),
      cli: { small: await measure(site(), SIZES.small), large: await measure(site(), SIZES.large) },
      gateSuiteRuns: await countSuiteRuns(site()),
    };
  } finally {
    await claude.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function measure({ dir, exec, pdlc, git, begin, commit }: Site, size: Size) {
  const files = projectOf(size);
  await begin(files);
  const [runMs] = await medians(1, () => pdlc("run", "Loyalty points"));
  await git("switch", "-q", BRANCH);
  const [gateWithSpecMs] = await medians(1, () => pdlc("gate"));

  await git("switch", "-qc", "change", "main");
  await commit(CHANGE);
  const [bareCommandsMs, gateMs] = await medians(
    5,
    () => exec("sh", "-c", NODE_TEST),
    () => pdlc("gate"),
  );

  writeFiles(dir, specOf(size));
  const [planMs] = await medians(5, () => pdlc("plan", "spec", "--json"));
  return { tasks: size.tasks, files: Object.keys(files).length, planMs, runMs, gateWithSpecMs, gateMs, bareCommandsMs };
}

/** How often the gate runs the whole suite, which here calls in at a port each time. */
async function countSuiteRuns({ dir, pdlc, git, begin, commit }: Site) {
  let calls = 0;
  const server = createServer((_, response) => response.end(String((calls += 1))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const gate = async ({ knowsBase }: { knowsBase: boolean }) => {
    if (!knowsBase) rmSync(join(dir, ".git/pdlc/results"), { recursive: true, force: true });
    calls = 0;
    await pdlc("gate");
    return calls;
  };
  try {
    await begin({
      ...SHOP,
      ".pdlc/config.yml": config(`sandbox:\n  ports: [${port}]\n`).replace("test: ", "test: node call.mjs && "),
      "call.mjs": `await fetch("http://127.0.0.1:${port}");\n`,
    });
    await pdlc("run", "Loyalty points");
    await git("switch", "-q", BRANCH);
    const withSpec = await gate({ knowsBase: false });
    await git("switch", "-qc", "change", "main");
    await commit(CHANGE);
    return { withSpec, noSpec: await gate({ knowsBase: false }), noSpecBaseKnown: await gate({ knowsBase: true }) };
  } finally {
    server.close();
  }
}

/** Every call throws unless it exits 0, so no figure is that of a failure. */
function siteIn(dir: string, env: Record<string, string>) {
  const exec = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd: dir, env, maxBuffer: 2 ** 28 });
  const git = (...args: string[]) =>
    exec("git", "-c", "user.name=Bench", "-c", "user.email=bench@example.test", ...args);
  const commit = async (files: Files) => {
    writeFiles(dir, files);
    await git("add", "-A");
    await git("commit", "-qm", "Change");
  };
  const begin = (files: Files) => git("init", "-qb", "main").then(() => commit(files));
  return { dir, exec, git, commit, begin, pdlc: (...args: string[]) => exec(process.execPath, CLI, ...args) };
}

/** The jobs take turns, so that a busy moment of the machine falls on all of them. */
async function medians(rounds: number, ...jobs: (() => Promise<unknown>)[]) {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round < rounds; round += 1) {
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      await job();
      times[index]!.push(performance.now() - start);
    }
  }
  return times.map((some) => Math.round(some.sort((one, other) => one - other)[Math.floor(rounds / 2)]!));
}

function projectOf({ modules, testFiles }: Size): Files {
  const files: Files = { ...SHOP };
  const moduleOf = (index: number) => `area${index % 50}/rate${index}`;
  for (let index = 0; index < modules; index += 1)
    files[`src/${moduleOf(index)}.js`] = `export function rate(cents) {\n  return cents * ${index};\n}\n`;
  for (let index = 0; index < testFiles; index += 1) {
    const tests = Array.from(
      { length: 40 },
      (_, n) => `test("rates ${n} at ${index}", () => assert.equal(rate(${n}), ${n * index}));`,
    );
    files[`test/rate${index}.test.js`] = testFile("rate", moduleOf(index), ...tests);
  }
  return files;
}

function specOf({ tasks }: Size): Files {
  const numbers = Array.from({ length: tasks }, (_, index) => index + 1);
  return {
    "spec/requirements.md": numbers
      .map((n) => `### Requirement ${n}\n\n#### Acceptance Criteria\n\n1. It shall do ${n}.\n`)
      .join("\n"),
    "spec/tasks.md": numbers
      .map((n) => `- [ ] ${n}. ${n % 10 ? "(P) " : ""}Change src/part${n % 300}.js\n  - _Requirements: ${n}.1_\n`)
      .join(""),
  };
}
