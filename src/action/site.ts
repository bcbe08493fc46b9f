import { mkdtemp, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { systemClock } from "../core/clock.ts";
import { History } from "../git/history.ts";
import { Remote } from "../git/remote.ts";
import { Repository } from "../git/repository.ts";
import { removeFolder } from "../git/worktree.ts";
import { type GitHub, quietly } from "../github/client.ts";
import { GitStore } from "../log/git-store.ts";
import { reviewedAsApp } from "../log/reviewed-store.ts";
import type { RunStore } from "../log/store.ts";
import { Turnstile } from "../log/turnstile.ts";
import { isHostedRunner } from "../sandbox/install.ts";
import type { Site } from "../worker/github-host.ts";
import type { Job } from "./job.ts";

export interface JobSite extends Site {
  /** Holds the run logs and the kept results, which no sandbox may read. */
  records: Repository;
  store: RunStore;
  scratch: string;
  isThrowaway: boolean;
  signal: AbortSignal;
}

/** pdlc fetches what it needs itself, so the workflow has no checkout and no credential lies on the disk. */
export async function withSite<T>({ github }: Job, use: (site: JobSite) => Promise<T>): Promise<T> {
  // A hosted machine is thrown away after the job, so no billed time goes into emptying a folder there.
  const isThrowaway = isHostedRunner(process.env);
  const scratch = await mkdtemp(path.join(isThrowaway ? tmpdir() : (process.env.RUNNER_TEMP ?? tmpdir()), "pdlc-"));
  const repository = await Repository.create(path.join(scratch, "code.git"));
  const records = await Repository.create(path.join(scratch, "records.git"), repository);
  repository.history = new History(repository.gitDir);
  // The logs' repository pushes the code's commits too, so it must know where their past is cut.
  await symlink(path.join(repository.gitDir, "shallow"), path.join(records.gitDir, "shallow"));
  const remoteOf = (account: GitHub): Remote => new Remote(`${github.url}.git`, () => account.token());
  const remote = remoteOf(quietly(github));
  const stopping = new AbortController();
  const turnstile = new Turnstile(systemClock, stopping.signal);
  const storeOn = (through: Remote): RunStore => new GitStore(records, through, systemClock, turnstile);
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stopping.abort());
  try {
    return await use({
      github,
      repository,
      records,
      remote,
      clock: systemClock,
      store: github.app ? reviewedAsApp(storeOn(remote), storeOn(remoteOf(github))) : storeOn(remote),
      turnstile,
      scratch,
      isThrowaway,
      signal: stopping.signal,
    });
  } finally {
    // The runner empties its temporary folder too, so what a command made undeletable need not fail the job.
    if (!isThrowaway) await removeFolder(scratch).catch(() => {});
  }
}
