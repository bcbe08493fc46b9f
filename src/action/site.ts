import { systemClock } from "../core/clock.ts";
import type { Remote } from "../git/remote.ts";
import { type GitHub, quietly } from "../github/client.ts";
import { GitStore } from "../log/git-store.ts";
import { reviewedAsApp } from "../log/reviewed-store.ts";
import type { RunStore } from "../log/store.ts";
import { Turnstile } from "../log/turnstile.ts";
import type { Site } from "../worker/github-host.ts";
import { type Copy, remoteOf, withCopy } from "./copy.ts";
import type { Job } from "./job.ts";

export interface JobSite extends Site, Copy {
  store: RunStore;
  signal: AbortSignal;
}

export function withSite<T>({ github }: Job, use: (site: JobSite) => Promise<T>): Promise<T> {
  return withCopy({ ...quietly(github), ...github.repo }, (copy) => use(siteOn(copy, github)));
}

export function siteOn(copy: Copy, github: GitHub): JobSite {
  const { records, remote } = copy;
  const stopping = new AbortController();
  const turnstile = new Turnstile(systemClock, stopping.signal);
  const storeOn = (through: Remote): RunStore => new GitStore(records, through, systemClock, turnstile);
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stopping.abort());
  return {
    ...copy,
    github,
    clock: systemClock,
    store: github.app
      ? reviewedAsApp(storeOn(remote), storeOn(remoteOf({ ...github, ...github.repo })))
      : storeOn(remote),
    turnstile,
    signal: stopping.signal,
  };
}
