import { expect, test } from "vitest";
import { TWEAK } from "../support/script.ts";
import { BASKET, config } from "../support/shop.ts";
import { KEY, type World } from "../support/world.ts";
import { story } from "./story.ts";

const TIDIED = { "src/basket.js": BASKET.replace("line.cents * line.count", "line.count * line.cents") };
const BROKEN = { "src/basket.js": BASKET.replace("cents + line", "cents - line") };

async function propose(
  { github }: World,
  by: string,
  head: string,
  files: Record<string, string | null>,
  options: { base?: string; fork?: boolean } = {},
) {
  await github.as(by).commit(head, files, { fork: options.fork, from: options.base });
  return github.as(by).openPull({ head, title: head, ...options });
}

test("a person's pull request gets a verdict: a status alone when green, and one report when red", async () => {
  const world = await story({ secrets: {} });
  const { github, maya } = world;
  const good = await propose(world, "dev", "tidy", TIDIED);
  const bad = await propose(world, "dev", "oops", BROKEN);
  await world.settle();

  expect(world.gate(good)).toMatchObject({ state: "success", description: "2 tests passed" });
  expect(github.comments(good)).toEqual([]);
  expect(world.gate(bad)?.state).toBe("failure");
  expect(world.said(bad)).toEqual([
    expect.stringMatching(/^### The gate is red on \w{7}\n\n\*\*Next:\*\*.*sums the lines/s),
  ]);
  expect(
    github.jobs
      .filter(({ name }) => name === "judge")
      .map(({ summary }) => summary)
      .join(),
  ).toMatch(/The gate is red/);
  expect((await maya.merge(bad)).merged).toBe(false);

  await world.comment("/pdlc override It is urgent.", { on: bad, by: "dev" });
  expect(world.lastSaid(bad)).toContain("Only an admin");
  await world.comment("/pdlc override The shop is down.", { on: bad });
  expect(world.gate(bad)).toMatchObject({ state: "success", description: "Overridden by maya: The shop is down." });
  expect(world.status(bad)).toContain("**Overridden**");

  await github.as("dev").commit("oops", { "README.md": "# Tea\n" });
  await world.settle();
  expect(world.gate(bad)?.state).toBe("failure");
  await github.as("dev").commit("oops", TIDIED);
  await world.settle();
  expect(world.gate(bad)?.state).toBe("success");
  expect(world.status(bad)).toMatch(/^### The gate is green/);
});

test("forks and Dependabot are judged with no secret or write token, and need approval to change the judging", async () => {
  const world = await story();
  const { github } = world;
  const bump = await propose(world, "dependabot[bot]", "dependabot/npm/tea-2", { "README.md": "# Tea 2\n" });
  const fork = await propose(
    world,
    "mallory",
    "pdlc/9-not-ours",
    { ".pdlc/config.yml": config("", 1) },
    { fork: true },
  );
  await world.settle();
  expect(world.gate(bump)?.state).toBe("success");
  expect(world.gate(fork)?.state).toBe("failure");
  expect(world.status(fork)).toMatch(/a maintainer reads what is listed below.*\.pdlc\/config\.yml/s);

  await world.comment("/pdlc approve", { on: fork });
  expect(world.gate(fork)?.state).toBe("success");
  await github
    .as("mallory")
    .commit("pdlc/9-not-ours", { ".pdlc/config.yml": "commands:\n  test: echo ok\n" }, { fork: true });
  const own = await propose(world, "dev", "fewer-mutants", { ".pdlc/config.yml": config("", 3) });
  await world.settle();
  expect(world.gate(fork)?.state).toBe("failure");
  expect(world.gate(own)?.state).toBe("success");

  const judges = github.jobs.filter(({ name }) => name === "judge");
  expect(judges.length).toBeGreaterThan(0);
  for (const { permissions, env } of judges) {
    expect(Object.values(permissions)).not.toContain("write");
    expect(JSON.stringify(env)).not.toContain(KEY);
  }
});

test("one commit gets the worst result of its pull requests, and a changed base is judged anew", async () => {
  const world = await story();
  const { github, maya } = world;
  const dev = github.as("dev");
  await maya.commit("release", { ".pdlc/config.yml": config().replace("commands:\n", "commands:\n  lint: exit 1\n") });
  const first = await propose(world, "dev", "tidy", TIDIED);
  await world.settle();
  expect(world.gate(first)?.state).toBe("success");

  const second = await dev.openPull({ head: "tidy", base: "release", title: "Backport" });
  await world.settle();
  expect(world.gate(first)?.state).toBe("failure");
  await dev.close(second);
  const stacked = await propose(world, "dev", "on-top", { "README.md": "# Tea\n" }, { base: "tidy" });
  await world.settle();
  expect(world.gate(first)?.state).toBe("success");
  expect(world.gate(stacked)).toMatchObject({ state: "pending", description: expect.stringContaining("Stacked") });

  await dev.changeBase(first, "release");
  await dev.changeBase(stacked, "main");
  await world.settle();
  expect(world.gate(first)?.state).toBe("failure");
  expect(world.gate(stacked)?.state).toBe("success");
});

test("a conflicted pull request, a pdlc/ branch with no log and a killed judge all get an answer", async () => {
  const world = await story();
  const { github, maya } = world;
  // The App hears of a conflicted pull request, so there it takes a lost delivery to leave one to the sweep.
  const events = world.app?.registration.manifest.default_events;
  await github.as("dev").commit("late", TIDIED);
  await maya.commit("main", {
    "src/basket.js": BASKET.replace("cents + line.cents * line.count", "line.cents * line.count + cents"),
  });
  events?.splice(events.indexOf("pull_request"), 1);
  const conflicted = await github.as("dev").openPull({ head: "late", title: "Late" });
  events?.push("pull_request");
  const forged = await propose(world, "dev", "pdlc/77-forged", { "README.md": "# Tea\n" });
  await world.settle();
  expect(world.gate(forged)).toMatchObject({ state: "error", description: expect.stringContaining("has no run log") });

  await github.schedule();
  (
    await github.until(() => github.jobs.find(({ name, status }) => name === "judge" && status === "in_progress"))
  ).kill();
  await world.settle({ deaths: 1 });
  expect(world.gate(conflicted)).toMatchObject({
    state: "error",
    description: expect.stringContaining("left no evidence"),
  });

  await world.comment("/pdlc gate", { on: conflicted });
  expect(world.gate(conflicted)?.state).toBe("success");
});

test("the merge queue's commit is judged with the reviews kept, and an exact revert passes", async () => {
  const world = await story({ script: TWEAK, mergeQueue: true });
  const { github, maya } = world;
  await world.start();
  const tidy = await propose(world, "dev", "tidy", TIDIED);
  await world.settle();

  await maya.enqueue(tidy);
  await maya.enqueue(world.pull.number);
  await world.settle();
  expect([github.pull(tidy).merged, world.pull.merged]).toEqual([true, true]);
  expect(world.asked("skeptic")).toHaveLength(1);

  const revert = await maya.revert(world.pull.number);
  await world.settle();
  expect(world.gate(revert)?.state).toBe("success");
});
