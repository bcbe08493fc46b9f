import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { findProgram } from "../../src/sandbox/install.ts";
import { checkout, cleanEnv, scratchFolder, writeFiles } from "../support/repository.ts";
import { testFile } from "../support/shop.ts";
import { CLI, NEWCOMER, pdlc, textOf } from "./support.ts";

const configOf = (dir) => parseConfig(textOf(dir, ".pdlc/config.yml"));
const actionsOf = ({ json }) => Object.fromEntries(json.files.map(({ file, action }) => [file, action]));

describe("pdlc init", () => {
  it("takes a new project to a green gate, from a subfolder, and then respects edits", async () => {
    const repo = checkout({
      ...NEWCOMER,
      ".gitignore": "*.info\r\n",
      "docs/00_standards/test-commands.yml": 'unit: npm test\nlint: "test $PWD = /pdlc/work"\ne2e: exit 3\n',
      "docs/00_standards/e2e-flow-map.yml":
        'flows:\n  - {id: sums, tests: ["test/basket.test.js::sums the lines"]}\n  - {id: gone, tests: [nothing]}\n',
    });
    const first = await pdlc(join(repo.dir, "src"), ["init", "--yes"]);
    expect(first.status, first.stdout + first.stderr).toBe(0);
    expect(first.stdout).not.toContain("\u001b");
    expect(first.stdout).toMatch(
      /Flow gone is not imported[\s\S]*Left out, since it failed: e2e: exit 3[\s\S]*Create the label[\s\S]*Rulesets/,
    );
    const { commands, gate } = configOf(repo.dir);
    expect([commands.lint, commands.e2e, gate.coverage]).toEqual(["test $PWD = /pdlc/work", undefined, 98]);
    expect(commands.testFiles).toContain("{files}");
    expect(textOf(repo.dir, ".gitignore")).toBe("*.info\r\nnode_modules/\r\njunit.xml\r\n");
    expect(existsSync(join(repo.dir, ".pdlc", /\$schema=(.*)/.exec(textOf(repo.dir, ".pdlc/config.yml"))[1]))).toBe(
      true,
    );
    expect(repo.git("status", "--porcelain", "--ignored").split(/\s+/)).toEqual([
      "M",
      ".gitignore",
      "??",
      ".github/",
      "??",
      ".pdlc/",
    ]);

    repo.commit({
      "src/tip.js": "export const tip = (cents) => cents / 10;\n",
      "test/tip.test.js": testFile("tip", "tip", 'test("tips", () => assert.equal(tip(50), 5));'),
    });
    const judged = await pdlc(repo.dir, ["gate"]);
    expect(judged.stdout).toMatch(/^The gate passes[\s\S]*The tests of 1 flow ran and passed/);

    const mine = `${textOf(repo.dir, ".github/workflows/pdlc.yml")}env: { MINE: "1" }\n`;
    repo.commit({ ".github/workflows/pdlc.yml": mine, ".pdlc/config.yml": "commands: { test: make }\n" });
    const again = await pdlc(repo.dir, ["init", "--yes", "--json"]);
    expect(actionsOf(again)).toMatchObject({
      ".github/workflows/pdlc.yml": "kept",
      ".github/workflows/pdlc-signal.yml": "unchanged",
    });
    expect([again.status, repo.git("status", "--porcelain")]).toEqual([0, ""]);
  });

  it("asks nothing without a terminal, and writes nothing in a dry run", async () => {
    const repo = checkout({ Makefile: "test:\n\ttouch ran\n" });
    expect(await pdlc(repo.dir, ["init"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--yes") });
    const { status, stdout } = await pdlc(repo.dir, ["init", "--dry-run", "--hooks"]);
    expect(stdout).toMatch(/test: make test[\s\S]*created +\.git\/hooks\/pre-push/);
    expect([
      status,
      repo.git("status", "--porcelain", "--ignored"),
      existsSync(join(repo.dir, ".git/hooks/pre-push")),
    ]).toEqual([0, "", false]);
  });

  it("without a sandbox, only lists the commands in a dry run, and otherwise says that it runs them unconfined", async () => {
    const [bin, mark] = [scratchFolder(), join(scratchFolder(), "ran")];
    for (const name of ["git", "sh", "rm", "mkdir", "dirname", "cat"])
      symlinkSync(findProgram(name, process.env), join(bin, name));
    const repo = checkout({ "test-commands.yml": `unit: echo > ${mark}\n` });
    const dry = await pdlc(repo.dir, ["init", "--dry-run"], { PATH: bin });
    expect([dry.stdout, existsSync(mark)]).toEqual([expect.stringMatching(/not tried.*\n +echo/), false]);
    const real = await pdlc(repo.dir, ["init", "--yes"], { PATH: bin });
    expect([real.status, real.stdout, existsSync(mark)]).toEqual([
      0,
      expect.stringContaining("There is no sandbox"),
      true,
    ]);
  });

  it("starts in a repository with no commit, believes no failing command, and tries again later", async () => {
    const dir = scratchFolder();
    spawnSync("git", ["init", "-q"], { cwd: dir, env: cleanEnv() });
    const init = () => pdlc(dir, ["init", "--yes", "--gate-only", "--json"]);
    const empty = await init();
    expect([empty.status, empty.json.github.map(({ id }) => id)]).toEqual([0, ["required-check"]]);
    expect(existsSync(join(dir, ".github/ISSUE_TEMPLATE"))).toBe(false);
    writeFiles(dir, { Makefile: "test:\n\tfalse\n" });
    expect([(await init()).status, configOf(dir).commands.test]).toEqual([1, undefined]);
    writeFiles(dir, { Makefile: "test:\n\ttrue\n" });
    expect([(await init()).status, configOf(dir).commands.test]).toEqual([0, "make test"]);
  });

  it("keeps the command of a red suite, and says that it is red", async () => {
    const repo = checkout({
      ...NEWCOMER,
      "test/red.test.js": testFile("label", "basket", 'test("red", () => assert.fail());'),
    });
    const { status, json } = await pdlc(repo.dir, ["init", "--yes", "--json"]);
    expect([status, json.next[0]]).toEqual([1, expect.stringContaining("failing tests")]);
    expect(configOf(repo.dir).reports).toEqual({ junit: ["junit.xml"], coverage: ["lcov.info"] });
  });

  it("names a fault in the configuration, and writes through no link", async () => {
    const repo = checkout({ ".pdlc/config.yml": "commands:\n  tset: make\n" });
    expect(await pdlc(repo.dir, ["init", "--yes"])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/config\.yml:2 .*\n.*`test`/),
    });
    const elsewhere = scratchFolder();
    writeFiles(repo.dir, { ".pdlc/config.yml": "" });
    symlinkSync(elsewhere, join(repo.dir, ".github"));
    expect(await pdlc(repo.dir, ["init", "--yes"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("link"),
    });
    expect(existsSync(join(elsewhere, "workflows"))).toBe(false);
  });

  it("adds hooks that follow the configuration, beside a shell hook and another kind", async () => {
    const repo = checkout({ ".pdlc/config.yml": "commands: { lint: test ! -e dirty, test: test ! -e broken }\n" });
    const [bin, remote] = [scratchFolder(), scratchFolder()];
    const scripts = {
      [join(bin, "pdlc")]: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
      [join(repo.dir, ".git/hooks/pre-commit")]: "#!/bin/sh\nexec echo old hook >> .git/said\n",
      [join(repo.dir, ".git/hooks/pre-push")]:
        '#!/usr/bin/env node\nconst fs = require("fs");\nfs.appendFileSync(".git/said", fs.readFileSync(0));\n',
    };
    writeFiles("/", scripts);
    for (const file of Object.keys(scripts)) chmodSync(file, 0o755);
    const env = {
      PATH: `${bin}:${process.env.PATH}`,
      GIT_AUTHOR_NAME: "t",
      GIT_COMMITTER_NAME: "t",
      EMAIL: "t@example.test",
    };
    await pdlc(repo.dir, ["init", "--yes", "--hooks"], env);
    expect(actionsOf(await pdlc(repo.dir, ["init", "--yes", "--hooks", "--json"], env))).toMatchObject({
      ".git/hooks/pre-push": "unchanged",
    });
    repo.git("init", "-q", "--bare", remote);
    const git = (...args) => spawnSync("git", args, { cwd: repo.dir, env: cleanEnv(env) }).status;
    const both = () => [git("commit", "--allow-empty", "-m", "Try"), git("push", remote, "change")];
    writeFiles(repo.dir, { dirty: "", broken: "" });
    expect(both()).toEqual([1, 1]);
    writeFiles(repo.dir, { ".pdlc/config.yml": 'commands: { lint: "true", test: "true" }\n' });
    expect(both()).toEqual([0, 0]);
    expect(textOf(repo.dir, ".git/said")).toMatch(/^old hook\nrefs\/heads\/change /);
  });
});
