import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { Repository } from "../../src/git/repository.ts";

/** Contents by path; null deletes the file. */
export type Files = Record<string, string | null>;

/** A folder that goes when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pdlc-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An environment with nothing of the machine's but its PATH. */
export function cleanEnv(extra: Record<string, string> = {}) {
  return { PATH: process.env.PATH ?? "", HOME: scratchFolder(), ...extra };
}

export function writeFiles(dir: string, files: Files) {
  for (const [name, text] of Object.entries(files)) {
    const file = join(dir, name);
    rmSync(file, { force: true });
    if (text === null) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}

/** A real checkout with `base` committed on main, and the branch `change` checked out. */
export function checkout(base: Files) {
  const dir = scratchFolder();
  const env = cleanEnv();
  const identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.test"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (files: Files, message = "Change") => {
    writeFiles(dir, files);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", message);
    return git("rev-parse", "HEAD");
  };
  git("init", "-qb", "main");
  const main = commit(base, "Start");
  git("switch", "-qc", "change");
  return { dir, git, commit, main, repository: new Repository(join(dir, ".git")) };
}
