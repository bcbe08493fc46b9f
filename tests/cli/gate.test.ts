import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { FLOWS, finesFeature, library, loans, settings, testFile } from "../evidence/library.ts";
import { checkout, cleanEnv, scratchFolder, writeFiles } from "../support/repository.ts";

const cli = join(process.env.PDLC_DIST ?? fileURLToPath(new URL("../../dist", import.meta.url)), "cli.js");

const gate = (cwd, args = [], env = {}) =>
  spawnSync(process.execPath, [cli, "gate", ...args], { cwd, encoding: "utf8", env: cleanEnv(env) });

describe("pdlc gate", () => {
  it("judges the commit from a subfolder, and leaves the checkout, its refs and its objects alone", () => {
    const repo = checkout(library);
    repo.commit(finesFeature);
    writeFiles(repo.dir, { "src/loans.mjs": "unfinished(", "notes.txt": "mine" });
    const state = () => [repo.git("status", "--porcelain"), repo.git("for-each-ref"), repo.git("count-objects")];
    const before = state();
    const { status, stdout } = gate(join(repo.dir, "src"));
    expect(stdout).toMatch(/^The gate passes: commit \w{7} against main\./);
    expect(stdout).toMatch(/1\.1 +fine +fines each late day +failed +passed/);
    expect(stdout).not.toContain("\u001b");
    expect([status, state()]).toEqual([0, before]);
  });

  it("says the verdict and the next step first, and takes --approve, in a linked worktree", () => {
    const repo = checkout(library);
    const head = repo.commit({ ".pdlc/config.yml": settings({}, { changedCoverage: 10 }) });
    const linked = join(scratchFolder(), "linked");
    repo.git("worktree", "add", "-q", "--detach", linked, head);
    const { status, stdout } = gate(linked);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^The gate fails.*\nThe change alters \.pdlc\/config\.yml.*\nNext: .*--approve/);
    expect(JSON.parse(gate(linked, ["--approve", "--json"]).stdout)).toMatchObject({
      verdict: "pass",
      tests: { passed: 1, failed: 0, skipped: 0 },
      coverage: { total: 3, covered: 3 },
    });
  });

  it("reconciles every spec with --all", () => {
    const repo = checkout({ ...library, ...finesFeature, [FLOWS]: null });
    expect(gate(repo.dir).status).toBe(0);
    expect(gate(repo.dir, ["--all"]).stdout).toContain("no flow with a test covers criterion 1.1");
  });

  it("borrows the checkout's packages, and takes a workspace's own from the commit", () => {
    const repo = checkout({
      ...library,
      ".gitignore": "node_modules\n",
      "src/package.json": '{ "exports": "./loans.mjs" }',
      "test/deps.test.mjs": testFile({ weeks: "days", "@own/loans": "dueDay" }, { agrees: "same(dueDay(0), days)" }),
    });
    writeFiles(repo.dir, {
      "node_modules/weeks/package.json": '{ "exports": "./a.mjs" }',
      "node_modules/weeks/a.mjs": "export const days = 21;",
      "src/loans.mjs": loans.replace("21", "99"),
    });
    mkdirSync(join(repo.dir, "node_modules/@own"));
    symlinkSync("../../src", join(repo.dir, "node_modules/@own/loans"));
    expect(JSON.parse(gate(repo.dir, ["--json"]).stdout)).toMatchObject({ verdict: "pass", tests: { passed: 2 } });
  });

  it("runs unconfined where there is no sandbox, and says so", () => {
    const repo = checkout(library);
    const PATH = scratchFolder();
    for (const program of ["git", "sh", "node"]) {
      symlinkSync(
        spawnSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).stdout.trim(),
        join(PATH, program),
      );
    }
    const broken = join(PATH, "bwrap");
    symlinkSync("/bin/false", broken);
    const { status, stdout } = gate(repo.dir, [], { PATH });
    expect(stdout).toContain("The commands ran unconfined");
    expect(status).toBe(0);
  });

  it("deepens a shallow clone's history without changing the clone, and with no remote says how to", () => {
    const repo = checkout(library);
    repo.commit({ "README.md": "Loans.\n" });
    repo.git("switch", "-q", "main");
    repo.commit({ "NOTES.md": "Later.\n" });
    const clone = scratchFolder();
    const git = (...args) => repo.git("-C", clone, ...args);
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", "--branch=change", `file://${repo.dir}`, clone);
    git(
      "-c",
      "user.name=Maya",
      "-c",
      "user.email=maya@example.test",
      "commit",
      "-q",
      "--allow-empty",
      "-m",
      "Unpushed",
    );
    const state = () => [git("rev-list", "--all"), git("for-each-ref"), git("count-objects", "-v")];
    const before = state();
    const deepened = gate(clone, ["--base", "origin/main", "--json"]);
    expect(JSON.parse(deepened.stdout)).toMatchObject({ verdict: "pass", mergeBase: repo.main });

    for (const change of [
      ["remote.origin.url", join(clone, "gone")],
      ["--remove-section", "remote.origin"],
    ]) {
      git("config", ...change);
      const { status, stdout, stderr } = gate(clone, ["--base", "origin/main"]);
      expect([status === 0, stdout + stderr]).toEqual([false, expect.stringMatching(/git\s+fetch\s+--unshallow/)]);
    }
    expect(state()).toEqual(before);
  });

  it("refuses a base that does not exist, and a folder that is no checkout", () => {
    expect(gate(checkout(library).dir, ["--base", "nope"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"nope" names no commit'),
    });
    expect(gate(scratchFolder())).toMatchObject({ status: 2, stderr: expect.stringContaining("no checkout here") });
  });
});
