import { mkdtemp } from "node:fs/promises";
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

export function remoteOf(account: Account, meanwhile?: () => void): Remote {
  return new Remote(`${account.serverUrl}/${account.owner}/${account.repo}.git`, () => account.token(), meanwhile);
}

/** pdlc fetches what it needs itself, so the workflow has no checkout and no credential lies on the disk. */
export async function withCopy<T>(
  account: Account,
  use: (copy: Copy) => Promise<T>,
  meanwhile?: () => void,
): Promise<T> {
  // A hosted machine is thrown away after the job, so no billed time goes into emptying a folder there.
  const isThrowaway = isHostedRunner(process.env);
  const scratch = await mkdtemp(path.join(isThrowaway ? tmpdir() : (process.env.RUNNER_TEMP ?? tmpdir()), "pdlc-"));
  const { repository, records } = await createPrivateCopy(scratch);
  try {
    return await use({ repository, records, remote: remoteOf(account, meanwhile), scratch, isThrowaway });
  } finally {
    // A fetch that nobody came to need may still be writing there.
    await repository.history?.isBlank();
    // The runner empties its temporary folder too, so what a command made undeletable need not fail the job.
    if (!isThrowaway) await removeFolder(scratch).catch(() => {});
  }
}
