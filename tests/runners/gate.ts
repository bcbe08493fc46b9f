import { execFile } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { checkoutWith, commitAll, git } from "../git/support.ts";
import { folderWith, write } from "../sandbox/support.ts";
import { baseOf, CHANGES, changeOf } from "./story.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const CLI = path.join(process.env.PDLC_DIST ?? path.join(ROOT, "dist"), "cli.js");
/** What it takes to find toolchains and to reach the npm registry, and nothing else of the caller's. */
const KEPT = /^(JAVA_HOME|NODE_EXTRA_CA_CERTS|npm_config_registry|(https?|no)_proxy)$/i;
/** Fails the first command unless it runs in the sandbox. */
export const IN_SANDBOX = 'test "$PWD" = /pdlc/work';

export const toolsOf = (set) => path.join(ROOT, ".tools", set, "bin");

/** The bundled gate's report on `change`. `first` is a folder to put before the PATH. */
export async function gate(base, change, { first = [], env = {} } = {}) {
  const { dir } = checkoutWith(base);
  git(dir, "switch", "-qc", "change");
  write(dir, change);
  commitAll(dir);
  const clean = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT.test(name))),
    HOME: folderWith(),
    PATH: [...first, process.env.PATH, toolsOf("runners")].join(":"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(homedir(), ".rustup"),
    ...env,
  };
  const { exitCode, stdout, stderr } = await new Promise((resolve) => {
    execFile(
      process.execPath,
      [CLI, "gate", "--base", "main", "--json"],
      { cwd: dir, env: clean },
      (error, stdout, stderr) => resolve({ exitCode: error?.code ?? 0, stdout, stderr }),
    );
  });
  expect(stdout, stderr).toMatch(/^\{/);
  expect(git(dir, "status", "--porcelain", "--ignored")).toBe("");
  return { exitCode, ...JSON.parse(stdout) };
}

/** With no `stoppedBy`, every check passes. With one, that check fails, and each other one passes or is off. */
export function expectVerdict(report, { stoppedBy = "", says = /^/ } = {}) {
  const told = JSON.stringify([report.checks.filter((check) => check.status !== "pass"), report.criteria], null, 1);
  const allowed = (check) => check.status === "pass" || (check.status === "off" && stoppedBy !== "");
  // Nothing notices a fault in code that no test runs.
  const follows = (check) => stoppedBy === "coverage" && check.id === "mutation";
  const others = report.checks.filter((check) => !allowed(check) && !follows(check));
  expect(
    others.map((check) => `${check.id}: ${check.status}`),
    told,
  ).toEqual(stoppedBy ? [`${stoppedBy}: fail`] : []);
  expect([report.verdict, report.exitCode]).toEqual(stoppedBy ? ["fail", 1] : ["pass", 0]);
  expect(JSON.stringify([others, report.uncovered, report.survivors])).toMatch(says);
}

/** A test for each of the story's changes that `only` matches. `project` is called when the test runs. */
export function tryChanges(project, { only = /./, ...options } = {}) {
  test.each(Object.keys(CHANGES).filter((name) => only.test(name)))("%s", async (name) => {
    const made = await project();
    const report = await gate(baseOf(made), changeOf(made, CHANGES[name]), options);
    expectVerdict(report, CHANGES[name]);
    expect(report.tests.passed).toBe(Object.values(CHANGES[name].modules).flatMap((module) => module.cases).length);
  });
}
