import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { systemClock } from "../core/clock.ts";
import { Remote } from "../git/remote.ts";
import { Repository } from "../git/repository.ts";
import { GitStore } from "../log/git-store.ts";
import type { Site } from "../worker/github-host.ts";
import type { Job } from "./job.ts";

export interface JobSite extends Site {
  /** Holds the run logs and the kept results, which no sandbox may read. */
  records: Repository;
  store: GitStore;
  scratch: string;
  signal: AbortSignal;
}

/** pdlc fetches what it needs itself, so the workflow has no checkout and no credential lies on the disk. */
export async function withSite<T>({ github }: Job, use: (site: JobSite) => Promise<T>): Promise<T> {
  const scratch = await mkdtemp(path.join(process.env.RUNNER_TEMP ?? tmpdir(), "pdlc-"));
  const repository = await Repository.create(path.join(scratch, "code.git"));
  const records = await Repository.create(path.join(scratch, "records.git"), repository);
  const remote = new Remote(`${github.url}.git`, () => github.token());
  const stopping = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stopping.abort());
  try {
    return await use({
      github,
      repository,
      records,
      remote,
      clock: systemClock,
      store: new GitStore(records, remote, systemClock),
      scratch,
      signal: stopping.signal,
    });
  } finally {
    // The runner empties its temporary folder too, so what a command made undeletable need not fail the job.
    await rm(scratch, { recursive: true, force: true }).catch(() => {});
  }
}
