import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createPrivateCopy, type PrivateCopy } from "../git/private-copy.ts";
import { Remote } from "../git/remote.ts";
import { removeFolder } from "../git/worktree.ts";
import type { Connection } from "../github/client.ts";
import { isHostedRunner } from "../sandbox/install.ts";

/** A job's copy of the repository, which is empty at first. */
export interface Copy extends PrivateCopy {
  remote: Remote;
  scratch: string;
  isThrowaway: boolean;
}

type Account = Pick<Connection, "serverUrl" | "owner" | "repo" | "token">;

export function remoteOf(account: Account): Remote {
  return new Remote(`${account.serverUrl}/${account.owner}/${account.repo}.git`, () => account.token());
}

/** pdlc fetches what it needs itself, so the workflow has no checkout and no credential lies on the disk. */
export async function withCopy<T>(account: Account, use: (copy: Copy) => Promise<T>): Promise<T> {
  // A hosted machine is thrown away after the job, so no billed time goes into emptying a folder there.
  const isThrowaway = isHostedRunner(process.env);
  const scratch = mkdtempSync(path.join(isThrowaway ? tmpdir() : (process.env.RUNNER_TEMP ?? tmpdir()), "pdlc-"));
  const { repository, records } = createPrivateCopy(scratch);
  try {
    return await use({ repository, records, remote: remoteOf(account), scratch, isThrowaway });
  } finally {
    // A fetch that nobody came to need may still be writing there.
    await repository.history?.headStarted;
    // The runner empties its temporary folder too, so what a command made undeletable need not fail the job.
    if (!isThrowaway) await removeFolder(scratch).catch(() => {});
  }
}
