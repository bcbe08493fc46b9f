// Each feature's time through the Action, the App and the command line, on a small repository and on a large one.
import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { finish, startClaude } from "../fakes/claude/index.ts";
import { feature, featuresScript, pullFor } from "../support/features.ts";
import { writeFiles } from "../support/repository.ts";
import { BUG_FIX, BUG_ISSUE, FEATURE, once, play, type Script, TWEAK, write } from "../support/script.ts";
import { LOYALTY_ISSUE, TIER, TIER_TEST, testFile } from "../support/shop.ts";
import { CLI } from "../support/terminal.ts";
import { KEY, openWorld, type World } from "../support/world.ts";
import { checkoutOf, gitIn } from "./large.ts";
import { demandGreen, inScratch } from "./overhead.ts";

type Times = Record<string, number>;

const claims = [{ claim: "Rounds down.", file: "src/points.js", start: 5, end: 5, quote: "Math.floor(cents / 100)" }];
const DEMO = `import { points } from "../src/points.js";\nconsole.log(points(1250));\n`;
const WRITERS: Script = {
  docs: once([write("docs/points.md", "Points round down.\n"), finish({ summary: "Wrote a page.", claims })]),
  demo: once([
    write("examples/demo.js", DEMO),
    finish({ summary: "Added a demo.", claims, demoCommand: "node examples/demo.js" }),
  ]),
};

const SPLIT: Script = {
  ...featuresScript({ earn: [], refund: [] }),
  splitter: once([finish({ features: [feature("earn"), feature("refund")], reason: "Neither needs the other." })]),
};

/** Seconds, once each. The model answers at once, so they are pdlc's own, the project's tests' and the stand-ins'. */
export async function benchScale(large?: string) {
  const scale: Record<string, Times> = {};
  const sizes: Record<string, Times> = {};
  for (const [size, source] of [
    ["small", "none"],
    ["large", large ? { path: large } : "generated"],
  ] as const) {
    await inScratch(async (scratch) => {
      const dir = checkoutOf(mkdtempSync(join(scratch, "project-")), source);
      const git = gitIn(dir);
      sizes[size] = { files: git("ls-files").split("\n").length, commits: Number(git("rev-list", "--count", "main")) };
      for (const way of ["action", "app", "cli"] as const) {
        console.error(`${way}, ${size}`);
        const times = way === "cli" ? await inTerminal(dir, scratch) : await onGitHub(dir, way);
        for (const [feature, seconds] of Object.entries(times)) (scale[feature] ??= {})[`${way}, ${size}`] = seconds;
      }
    });
  }
  return { scale, scaleRepositories: sizes };
}

function stopwatch() {
  const times: Times = {};
  const time = async (name: string, act: () => Promise<unknown>) => {
    const start = performance.now();
    await act();
    times[name] = (performance.now() - start) / 1000;
    console.error(`  ${name}: ${times[name].toFixed(1)} s`);
  };
  return { times, time };
}

/** The stand-in's repository borrows the checkout's objects. */
export async function inWorld(
  dir: string,
  mode: "action" | "app",
  script: Script,
  use: (world: World) => Promise<void>,
) {
  const world = await openWorld({ script, mode });
  try {
    const gitDir = await world.github.git("rev-parse", "--absolute-git-dir");
    writeFiles(gitDir, { "objects/info/alternates": `${join(dir, ".git/objects")}\n` });
    await world.github.git("update-ref", "refs/heads/main", gitIn(dir)("rev-parse", "main"));
    await use(world);
  } finally {
    await world.close();
  }
}

export async function onGitHub(dir: string, mode: "action" | "app"): Promise<Times> {
  const { times, time } = stopwatch();
  await inWorld(dir, mode, { ...FEATURE, ...WRITERS }, async (world) => {
    await time("feature", () => world.start());
    demandGreen(world);
    await world.maya.commit("main", { "NOTES.md": "Order more oolong.\n" });
    for (const command of ["status", "gate", "review", "sync", "docs", "demo", "retro"]) {
      await time(command, () => world.comment(`/pdlc ${command}`));
      demandGreen(world);
    }
    await time("merge", () => world.maya.merge(world.pull.number).then(() => world.settle()));
    await time("accept", () => world.comment("/pdlc accept"));
    if (!world.lastSaid().includes("Acceptance passed")) throw new Error(world.lastSaid());
  });
  await inWorld(dir, mode, SPLIT, async (world) => {
    const issue = await world.maya.openIssue({ title: LOYALTY_ISSUE.title });
    await time("split in two", () => world.maya.comment(issue, "/pdlc split").then(() => world.settle()));
    const parts = world.github.issue(issue).subIssues;
    if (parts.length !== 2) throw new Error(world.lastSaid(issue));
    for (const part of parts) demandGreen(world, pullFor(world, part).number);
  });
  await inWorld(dir, mode, BUG_FIX, async (world) => {
    await time("fix", () => world.start(BUG_ISSUE));
    demandGreen(world);
  });
  await inWorld(dir, mode, TWEAK, async (world) => {
    await time("tweak", () => world.start());
    demandGreen(world);
    const dev = world.github.as("dev");
    await dev.commit("tier", { "src/tier.js": TIER, "test/tier.test.js": testFile("tier", "tier", TIER_TEST) });
    await time("a person's pull request", async () => {
      const pull = await dev.openPull({ head: "tier", title: "Tier" });
      await world.settle();
      demandGreen(world, pull);
    });
  });
  return times;
}

/** Every call throws unless it exits 0. */
export async function inTerminal(dir: string, home: string): Promise<Times> {
  const { times, time } = stopwatch();
  const claude = await startClaude({ apiKey: KEY, answer: play(FEATURE) });
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: claude.url,
  };
  const pdlc = (...args: string[]) => promisify(execFile)(process.execPath, [CLI, ...args], { cwd: dir, env });
  try {
    await time("init", () => pdlc("init", "--dry-run"));
    // It exits 1, since this checkout is on no GitHub.
    await time("doctor", () => pdlc("doctor").catch((error) => (error.code === 1 ? error : Promise.reject(error))));
    await time("feature", () => pdlc("run", LOYALTY_ISSUE.title));
    await time("status", () => pdlc("status"));
    await time("retro", () => pdlc("retro"));
    claude.answer = play(BUG_FIX);
    await time("fix", () => pdlc("run", BUG_ISSUE.title));
    claude.answer = play(TWEAK);
    await time("tweak", () => pdlc("run", "Points alone"));
    gitIn(dir)("switch", "-q", "pdlc/1-loyalty-points");
    await time("gate", () => pdlc("gate"));
    await time("plan", () => pdlc("plan", ".pdlc/specs/1-loyalty-points"));
    return times;
  } finally {
    await claude.close();
  }
}
