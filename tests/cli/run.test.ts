import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/repository.ts";
import { BUG_FIX, buildPoints, done, FEATURE, once, POINTS_FLOWS, TWEAK, write } from "../support/script.ts";
import { openTerminal } from "../support/terminal.ts";

test("a request becomes a gated branch, and the checkout stays as it was", async () => {
  const { pdlc, start, git, dir, asked } = await openTerminal(FEATURE, { ".pdlc/product-context.md": null });
  writeFiles(dir, { "README.md": "staged\n" });
  git("add", "README.md");
  writeFiles(dir, { "README.md": "edited\n", "notes.txt": "untracked\n" });
  for (const hook of ["reference-transaction", "pre-receive"])
    writeFileSync(join(dir, ".git/hooks", hook), `#!/bin/sh\necho ran > ${dir}/hook\n`, { mode: 0o755 });
  const files = () => ["README.md", ".git/index", ".git/HEAD"].map((file) => readFileSync(join(dir, file), "base64"));
  const before = files();

  const first = await start(["run", "Loyalty points\n\nA point for each euro."], { cwd: join(dir, "src") }).ended;
  expect(first.status).toBe(1);
  expect(first.stderr).toContain("uncommitted work stays out");
  expect(first.stdout).toMatch(/Is this for one shop only\?.*pdlc resume --approve.*pdlc resume --answer <text>/s);
  expect(first.stdout).not.toContain("\u001b");
  expect(first.stdout).not.toContain("`/pdlc");

  const second = await pdlc("resume", "--answer", "Yes, for good.", "--json");
  expect(second.status).toBe(0);
  expect(JSON.parse(second.stdout)).toMatchObject({
    run: 1,
    status: "ready",
    branch: "pdlc/1-loyalty-points",
    gate: { verdict: "pass" },
    batches: [
      { id: "b1", status: "done" },
      { id: "b2", status: "done" },
    ],
  });
  expect(asked("context")[1]?.brief).toContain("Yes, for good.");
  expect(git("show", "pdlc/1-loyalty-points:src/tier.js")).toContain("gold");
  expect(git("show", "pdlc/1-loyalty-points:README.md")).toContain("Tea shop");
  expect(git("for-each-ref", "--format=%(refname)").split("\n")).toEqual([
    "refs/heads/change",
    "refs/heads/main",
    "refs/heads/pdlc/1-loyalty-points",
    "refs/pdlc/runs/1",
  ]);
  expect(files()).toEqual(before);
  expect(git("status", "--porcelain")).toBe("MM README.md\n?? notes.txt");
  git("fsck", "--no-dangling");
});

const BRANCH = "pdlc/1-loyalty-points";

/** Part of the project's own suite, so that it runs in every sandbox that QA and the gate open. */
const SEES_NO_LOG = `import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import test from "node:test";

test("git holds the code, and no log", () => {
  const objects = execSync("git cat-file --batch-all-objects --batch", { encoding: "utf8" });
  assert.ok(objects.includes("Tea " + "shop"));
  assert.ok(!objects.includes("run." + "started"));
});
`;

test("a red gate is mended while the branch is checked out elsewhere, and no sandbox sees the log", async () => {
  const { pdlc, start, git, asked } = await openTerminal(
    {
      ...TWEAK,
      actor: once((asked) => buildPoints(asked, { flows: POINTS_FLOWS.slice(0, 1) })),
      gateFixer: once([done("Registered the test for a negative price.", { flows: POINTS_FLOWS.slice(1) })]),
    },
    { "test/log.test.js": SEES_NO_LOG, "TODO.md": "## Doing\n- [ ] Other\n## Backlog\n- [ ] Loyalty points\n" },
  );

  const first = await pdlc("run", "--from-todo", "--tweak", "--iterations", "1", "--budget", "7.50", "--verbose");
  expect(first.status).toBe(1);
  expect(first.stdout).toMatch(
    /write \{"path":"src\/points.js".*gate is red: reconciliation.*limit of 1 iteration.*of \$7.50/s,
  );
  expect(asked("triage")[0]?.brief).toContain("The path is settled: `tweak`");
  expect(asked("gateFixer")).toHaveLength(0);
  expect((await pdlc("run", "--from-todo")).stderr).toContain("has a run already");

  const cwd = join(scratchFolder(), "linked");
  git("worktree", "add", "-q", cwd, BRANCH);
  writeFiles(cwd, { "README.md": "edited\n" });
  const tip = git("rev-parse", BRANCH);
  const second = await start(["resume"], { cwd: join(cwd, "src") }).ended;
  expect(second).toMatchObject({ status: 0, stdout: expect.stringContaining(`git merge refs/pdlc/ahead/${BRANCH}`) });
  expect(git("rev-parse", BRANCH)).toBe(tip);
  expect(git("-C", cwd, "status", "--porcelain")).toBe("M README.md");

  git("-C", cwd, "merge", "-q", "--ff-only", `refs/pdlc/ahead/${BRANCH}`);
  expect(git("show", `${BRANCH}:.pdlc/flows/1-loyalty-points.yml`)).toContain("negative-price");
  expect(await start(["gate"], { cwd }).ended).toMatchObject({ status: 0 });

  expect(JSON.parse((await pdlc("retro", "--json")).stdout)).toMatchObject({
    runs: [{ run: 1, path: "tweak", fixCycles: 1 }],
    fixCycles: { findings: 0, qa: 0, gate: 1 },
    caught: [{ run: 1, check: "reconciliation" }],
  });
  git("merge", "-q", BRANCH);
  expect(JSON.parse((await pdlc("status", "--json")).stdout).runs).toMatchObject([{ status: "merged" }]);
});

test("a bug fix that was interrupted, and then killed, goes on from its finished work, and takes a change", async () => {
  const { pdlc, start, script, asked, git } = await openTerminal(BUG_FIX);
  const branch = "pdlc/1-empty-basket";
  const actorIsAsked = () =>
    new Promise<void>((resolve) => {
      script.actor = () => new Promise(() => resolve());
    });

  let isAsked = actorIsAsked();
  const first = start(["run", "--bug", "Empty", "basket"]);
  await isAsked;
  expect(await pdlc("status")).toMatchObject({ status: 0, stdout: expect.stringContaining("Building") });
  expect(await pdlc("resume")).toMatchObject({ status: 2, stderr: expect.stringContaining("is working on run 1") });
  first.child.kill("SIGINT");
  expect(await first.ended).toMatchObject({ status: 130, stdout: expect.stringContaining("pdlc resume") });

  isAsked = actorIsAsked();
  const second = start(["resume"], { env: { TMPDIR: scratchFolder() } });
  await isAsked;
  second.child.kill("SIGKILL");
  await second.ended;
  expect(await pdlc("status")).toMatchObject({ status: 1, stdout: expect.stringContaining("Stopped") });
  expect(await pdlc("resume", "--answer", "Yes")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/asked no question.*`pdlc resume --revise <text>`/),
  });

  script.actor = BUG_FIX.actor;
  const third = await pdlc("resume", "--json");
  expect(third.stderr).toContain("pdlc was killed");
  expect(JSON.parse(third.stdout)).toMatchObject({ status: "ready" });
  expect(asked("triage")).toHaveLength(1);
  expect(asked("triage")[0]?.brief).toContain("The path is settled: `fix`");
  expect(asked("actor").at(-1)?.brief).toContain("reproduce the bug with a regression test");

  script.feedback = once([write("README.md", "An empty basket says so.\n"), done("Said it in the README.")]);
  const fourth = await pdlc("resume", "--fix", "Mention it in the README.", "--json");
  expect(JSON.parse(fourth.stdout)).toMatchObject({ status: "ready", gate: { verdict: "pass" } });
  expect(asked("feedback")[0]?.brief).toContain("Mention it in the README.");
  expect(git("show", `${branch}:README.md`)).toBe("An empty basket says so.");

  git("branch", "-qD", branch);
  expect((await pdlc("status")).stdout).toContain(`git branch ${branch}`);
});

const SPEC = {
  ".kiro/specs/loyalty points/requirements.md":
    "### Requirement 1: Points\n\n#### Acceptance Criteria\n\n1. The shop shall give points.\n2. The shop shall refuse a negative price.\n",
  ".kiro/specs/loyalty points/tasks.md": "- [ ] 1. Earn points in src/points.js\n  - _Requirements: 1.1, 1.2_\n",
};

test("a committed spec is built as it is, in a shallow clone with a detached HEAD", async () => {
  const { start, git, commit, dir, asked } = await openTerminal(FEATURE);
  commit({ ...SPEC, ".pdlc/decisions/7-earlier.md": "# Decisions\n" });
  const cwd = join(scratchFolder(), "clone");
  git("clone", "-q", "--depth=1", `file://${dir}`, cwd);
  git("-C", cwd, "switch", "-q", "--detach");

  const { stdout } = await start(["run", "--spec", "specs/loyalty points/", "--json"], { cwd: join(cwd, ".kiro") })
    .ended;
  expect(JSON.parse(stdout)).toMatchObject({ status: "ready", branch: "pdlc/8-loyalty-points" });
  expect(asked("analyst")).toHaveLength(0);
  expect(git("-C", cwd, "show", "pdlc/8-loyalty-points:.kiro/specs/loyalty points/tasks.md")).toContain("[x]");
});

test("a long history is copied only as far as needed, and the person's own stays whole", async () => {
  const { pdlc, git } = await openTerminal(TWEAK);
  const moveOn = () => {
    for (let count = 0; count < 60; count += 1) git("commit", "-q", "--allow-empty", "-m", "Move on");
  };
  moveOn();
  const { status, branch } = JSON.parse((await pdlc("run", "Points", "--json")).stdout);
  expect(status).toBe("ready");

  moveOn();
  git("switch", "-q", branch);
  expect(await pdlc("gate")).toMatchObject({ status: 0 });
  git("switch", "-q", "main");
  expect(JSON.parse((await pdlc("resume", "--sync", "--json")).stdout)).toMatchObject({ status: "ready" });

  expect(git("merge-base", "main", branch)).toBe(git("rev-parse", "main"));
  expect(git("rev-parse", "--is-shallow-repository").trim()).toBe("false");
  expect(Number(git("rev-list", "--count", branch))).toBeGreaterThan(120);
  git("fsck", "--strict");
});

test("bad usage is refused with its cause, before any log is begun", async () => {
  const { start, pdlc, git, dir } = await openTerminal({}, { "docs/idea/requirements.md": "1. It shall work.\n" });
  const refuses = async (args: string[], cause: RegExp, options = {}) =>
    expect(await start(args, options).ended).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  writeFiles(dir, SPEC);

  await refuses(["run", " "], /no request/);
  await refuses(["run", "x", "--bug", "--tweak"], /cannot be used with/);
  await refuses(["run", "x", "--budget", "-3"], /US dollars/);
  await refuses(["run", "x"], /ANTHROPIC_API_KEY/, { env: { ANTHROPIC_API_KEY: " " } });
  await refuses(["run", "x"], /no checkout here/, { cwd: scratchFolder() });
  await refuses(["status"], /Install git/, { env: { PATH: scratchFolder() } });
  await refuses(["run", "--from-todo"], /no TODO.md/);
  await refuses(["run", "--spec", ".kiro/specs/loyalty points"], /Commit/);
  await refuses(["run", "--spec", "docs/idea"], /paths.specs/);
  await refuses(["resume"], /no run to resume/);
  await refuses(["status", "4"], /no run 4/);
  git("switch", "-qc", "pdlc/3-earlier");
  await refuses(["run", "x"], /a run's own branch/);

  expect(git("for-each-ref", "refs/pdlc")).toBe("");
  expect(await pdlc("status")).toMatchObject({ status: 0, stdout: expect.stringContaining("no run yet") });
});
