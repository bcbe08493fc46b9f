// A large repository with a long history, and the sample project laid over it.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { writeFiles } from "../support/repository.ts";
import { NODE_TEST, SHOP } from "../support/shop.ts";

const FILES = 21_000;
const COMMITS = 10_000;

const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
const IDENTITY = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];

export const gitIn =
  (cwd: string, input?: string) =>
  (...args: string[]) =>
    execFileSync("git", [...IDENTITY, ...args], { cwd, input, env: ENV, encoding: "utf8", maxBuffer: 2 ** 28 }).trim();

/** The sample project, which runs its own tests only. */
export const PROJECT = {
  ...SHOP,
  ".pdlc/config.yml": SHOP[".pdlc/config.yml"].replace(`test: ${NODE_TEST}`, `test: ${NODE_TEST} test/*.test.js`),
};

function generate(dir: string): void {
  const file = (n: number, version: number) => {
    const text = `export const rate = (cents) => cents * ${n} + ${version};\n`.repeat(20);
    return `M 644 inline packages/area${n % 100}/part${n % 2100}/rate${n}.js\ndata ${text.length}\n${text}`;
  };
  const commit = (n: number, files: string[]) =>
    `commit refs/heads/main\ncommitter Bench <bench@example.test> ${1.6e9 + n * 3600} +0000\ndata 0\n${files.join("")}\n`;
  const all = Array.from({ length: FILES }, (_, n) => file(n, 0));
  const history = Array.from({ length: COMMITS }, (_, n) => commit(n, n === 0 ? all : [file((n * 7919) % FILES, n)]));
  gitIn(dir, history.join(""))("fast-import", "--quiet");
}

/** A checkout on `main`. `source` is a repository to start from, or says to generate one or to have none. */
export function checkoutOf(dir: string, source: { path: string } | "generated" | "none"): string {
  const git = gitIn(dir);
  git("init", "-qb", "main");
  if (source === "generated") generate(dir);
  else if (source !== "none") {
    const theirs = gitIn(resolve(source.path));
    const objects = join(theirs("rev-parse", "--absolute-git-dir"), "objects");
    writeFiles(dir, { ".git/objects/info/alternates": `${objects}\n` });
    git("update-ref", "refs/heads/main", theirs("rev-parse", "HEAD"));
  }
  if (source !== "none") git("reset", "-q", "--hard");
  // Its own workflows would run on the stand-in.
  git("rm", "-rq", "--ignore-unmatch", ".github", "test/*.test.js");
  writeFiles(dir, PROJECT);
  git("add", "-f", "--", ...Object.keys(PROJECT));
  git("commit", "-qm", "Add the sample project");
  return dir;
}
