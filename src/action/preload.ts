// The work job loads most of itself while it waits for git or GitHub.
import { setTimeout as sleep } from "node:timers/promises";
import type { GitHub } from "../github/client.ts";
import { prose } from "../view/prose.ts";

const GLANCE_MS = 2;

/** What the job needs to find its run and start a step. */
export function preloadForSteps(github: GitHub): void {
  whileIdle([
    () => github.octokit,
    () => import("node:http"),
    () => import("node:crypto"),
    () => import("../worker/execute.ts"),
  ]);
}

/** What it needs to describe a pull request and ask a model. */
export function preloadForAgents(): void {
  whileIdle([() => import("../agents/sdk.ts"), () => prose("")]);
}

function whileIdle([load, ...rest]: readonly (() => unknown)[]): void {
  if (!load) return;
  idleMoment()
    .then(load)
    .then(() => whileIdle(rest))
    // What fails to load fails again where it is needed, and is reported there.
    .catch(() => {});
}

/** Keeps no process alive. */
async function idleMoment(): Promise<void> {
  for (;;) {
    const before = performance.nodeTiming.idleTime;
    await sleep(GLANCE_MS, undefined, { ref: false });
    if (performance.nodeTiming.idleTime - before >= GLANCE_MS / 2) return;
  }
}
