// Shared by the stand-in's own tests.
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { Octokit } from "@octokit/rest";
import { type GitHub, type GitHubOptions, startGitHub } from "./index.ts";

export const repo = { owner: "acme", repo: "shop" };
export const WRITE = {
  actions: "write",
  contents: "write",
  issues: "write",
  "pull-requests": "write",
  statuses: "write",
} as const;
const cleanups: (() => Promise<void>)[] = [];

export async function cleanUp(): Promise<void> {
  await Promise.all(cleanups.splice(0).map((cleanup) => cleanup()));
}

export function client(github: GitHub, token: string): Octokit {
  const quiet = () => {};
  const octokit = new Octokit({
    auth: token,
    baseUrl: github.apiUrl,
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { log: { warn: quiet } },
  });
  octokit.hook.before("request", (request) => {
    request.headers["x-github-api-version"] ??= "2022-11-28";
  });
  return octokit;
}

export async function start(options: GitHubOptions = {}) {
  const github = await startGitHub({ users: { maya: "admin", dev: "write" }, ...options });
  cleanups.push(() => github.close());
  return { github, maya: github.as("maya"), bot: client(github, github.jobToken(WRITE)) };
}

export async function scratch(): Promise<string> {
  const folder = await mkdtemp(path.join(tmpdir(), "pdlc-scratch-"));
  cleanups.push(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Clones with a token, and gives a shell in the clone. A script that fails rejects with its error output. */
export async function clone(github: GitHub, token: string): Promise<(script: string) => Promise<string>> {
  const cwd = await scratch();
  const identity = { GIT_AUTHOR_NAME: "t", GIT_COMMITTER_NAME: "t", EMAIL: "t@example.invalid" };
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0", ...identity };
  const shell = (script: string) =>
    new Promise<string>((resolve, reject) => {
      execFile("sh", ["-ec", script], { cwd, env }, (error, stdout, stderr) =>
        error ? reject(new Error(stderr)) : resolve(stdout.trim()),
      );
    });
  await shell(`git clone -q ${github.cloneUrl.replace("//", `//x-access-token:${token}@`)} .`);
  return shell;
}
