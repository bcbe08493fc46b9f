import { mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { hang, withUsage, finish } from "../fakes/claude/index.ts";
import { parseConfig } from "../../src/config/schema.ts";
import { buildPoints, buildTier, FEATURE, inOrder, once, SMALL_SPEC, TWEAK } from "../support/script.ts";
import { config, LOYALTY_ISSUE } from "../support/shop.ts";
import { KEY } from "../support/world.ts";
import { story } from "./story.ts";

/** A PATH with all that a job needs, but no bubblewrap. */
async function pathWithoutSandbox() {
  const folder = await mkdtemp(path.join(tmpdir(), "pdlc-path-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const tool of ["git", "node", "sh", "bash"]) {
    await symlink(
      execFileSync("sh", ["-c", `command -v ${tool}`])
        .toString()
        .trim(),
      path.join(folder, tool),
    );
  }
  return folder;
}

test("each fault in the set-up is told on the issue with its fix, and /pdlc resume then goes on", async () => {
  const world = await story({
    script: TWEAK,
    // The App may always open pull requests.
    mode: "action",
    secrets: {},
    actionsMayOpenPulls: false,
    files: { ".pdlc/config.yml": config("limits:\n  budgetUSD: 5\n") },
  });
  const { github, maya } = world;
  const issue = await world.start();
  const resume = async (limits = {}) => {
    await maya.comment(issue, "/pdlc resume");
    await world.settle(limits);
  };
  expect(world.lastSaid(issue)).toMatch(
    /config.yml:10 has the unknown key `limits.budgetUSD`.*Did you mean `budgetUsd`\?.*\/pdlc resume/s,
  );

  await maya.commit("main", { ".pdlc/config.yml": config() });
  await resume();
  expect(world.lastSaid(issue)).toMatch(/no model key.*`ANTHROPIC_API_KEY` as a repository secret.*\/pdlc resume/s);

  github.secrets.ANTHROPIC_API_KEY = KEY;
  github.env.PATH = await pathWithoutSandbox();
  await resume();
  expect(world.lastSaid(issue)).toMatch(/bubblewrap is not installed.*apt-get install.*\/pdlc resume/s);

  delete github.env.PATH;
  await resume({ refusals: 1 });
  expect(world.lastSaid(issue)).toMatch(
    /does not let GitHub Actions open pull requests.*Allow GitHub Actions to create.*\/pdlc resume/s,
  );
  expect(world.asked()).toEqual([]);

  github.settings.actionsMayOpenPulls = true;
  github.settings.drafts = false;
  await resume({ refusals: 2 });
  expect(world.said(issue)).toHaveLength(4);
  expect(world.gate()?.state).toBe("success");
});

test("a spent budget stops the run before it is exceeded, and a higher one lets it go on", async () => {
  const triage = withUsage([finish({ path: "tweak", reason: "Small.", spec: SMALL_SPEC })], { output_tokens: 30_000 });
  const world = await story({
    script: { ...TWEAK, triage: once(triage) },
    files: { ".pdlc/config.yml": config("limits:\n  budgetUsd: 0.5\n") },
  });
  const { prices } = parseConfig(undefined).models;
  await world.start();

  expect(world.lastSaid()).toMatch(/The budget is spent.*\$0\.3\d of the \$0\.50 budget.*\/pdlc budget <usd>/s);
  expect(world.asked("actor")).toEqual([]);
  expect(world.gate()?.state).toBe("pending");

  await world.comment("/pdlc budget lots");
  expect(world.lastSaid()).toContain("in US dollars");
  await world.comment("/pdlc budget $3");
  expect(world.gate()?.state).toBe("success");
  expect(world.status()).toContain(`$${world.claude.costUsd(prices).toFixed(2)} of $3.00`);
  const charged = (await world.events()).reduce((usd, { event }) => usd + (event.costUsd ?? 0), 0);
  expect(charged).toBeCloseTo(world.claude.costUsd(prices), 6);
});

test("a job killed in mid-batch resumes from the log, and repeats nothing that was finished", async () => {
  const tier = inOrder(() => hang(), once(buildTier));
  const world = await story({
    script: {
      ...FEATURE,
      actor: (asked) => (asked.brief.includes("src/points.js") ? buildPoints(asked) : tier(asked)),
    },
    files: { ".pdlc/config.yml": config("limits:\n  width: 1\n") },
  });
  const { github, maya } = world;
  await maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] }, { events: ["labeled"] });
  await github.until(async () => world.asked("actor").length === 2 && (await world.file("src/points.js")));
  github.jobs.find(({ name, status }) => name === "work" && status === "in_progress")!.kill();
  await world.settle({ deaths: 1 });

  expect(world.asked("actor").map(({ brief }) => /Files: (\S+),/.exec(brief)?.[1])).toEqual([
    "src/points.js",
    "src/tier.js",
    "src/tier.js",
  ]);
  expect(world.asked("architect")).toHaveLength(1);
  const events = (await world.events()).map(({ event }) => event);
  const lost = events.filter(({ failure }) => failure?.kind === "lost");
  expect(lost.length).toBeGreaterThan(0);
  for (const { id, costUsd } of lost)
    expect(costUsd).toBe(events.find((event) => event.type === "step.started" && event.id === id).allowanceUsd);
  expect(new Set(world.said()).size).toBe(world.said().length);
  expect(world.gate()?.state).toBe("success");
});

test("commands given while a job runs are each handled once, in order, and a cancelled run resumes", async () => {
  const world = await story({ script: { ...TWEAK, actor: inOrder(() => hang(), once(buildPoints)) } });
  const { github, maya } = world;
  const issue = await maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] });
  await github.until(() => world.asked("actor").length === 1);
  await maya.comment(world.pull.number, "/pdlc budget 30");
  await maya.comment(issue, "/pdlc budget 40");
  await maya.comment(world.pull.number, "/pdlc cancel");
  await world.settle();

  const handled = (await world.events()).flatMap(({ event }) => (event.type === "command.handled" ? event.name : []));
  expect(handled).toEqual(["budget", "budget", "cancel"]);
  expect(world.status()).toMatch(/Cancelled.*of \$40\.00/s);
  expect(world.lastSaid()).toContain("All finished work is kept");

  await world.comment("/pdlc resume");
  expect(world.asked("triage")).toHaveLength(1);
  expect(world.gate()?.state).toBe("success");
});

test("a work job that keeps dying is restarted three times, and then says so", async () => {
  const world = await story({ script: TWEAK });
  world.github.fail({ route: "issues.get", status: 410, times: 99 });
  const issue = await world.maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] }, { events: ["labeled"] });
  await world.settle({ deaths: 4 });
  expect(world.said(issue)).toEqual([expect.stringMatching(/failed 4 times running.*\/pdlc resume/s)]);
});
