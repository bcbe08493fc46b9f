import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import path from "node:path";
import { Repository } from "../../src/git/repository.ts";
import { Worktree } from "../../src/git/worktree.ts";
import { folderWith } from "../sandbox/support.ts";

export const ODD_NAMES = [
  "a b.txt",
  "-rf",
  "naïve/文.txt",
  "star*.txt",
  ":(top)x",
  "tab\there",
  'quote".txt',
  "back\\slash",
  "line\nbreak",
  "cr\r",
];

/** Plain git, as a person or a test command would run it. */
export function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

export function commitAll(dir) {
  git(dir, "add", "-A");
  git(dir, "commit", "-qm", "change", "--allow-empty");
  return git(dir, "rev-parse", "HEAD");
}

export function checkoutWith(files, ...initOptions) {
  const dir = folderWith(files);
  git(dir, "init", "-qb", "main", ...initOptions);
  return { dir, commit: commitAll(dir), repository: new Repository(path.join(dir, ".git")) };
}

export async function worktreeWith(files) {
  const { repository, commit } = checkoutWith(files);
  return { repository, commit, worktree: await Worktree.create(repository, folderWith(), commit) };
}
