import { mkdtemp, realpath } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import path from "node:path";
import { removeFolder } from "../git/worktree.ts";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a command with a folder that goes afterwards, even if it is interrupted. Returns the exit code. */
export async function withScratch(
  name: string,
  command: (scratch: string, signal: AbortSignal) => Promise<number>,
): Promise<number> {
  const scratch = await realpath(await mkdtemp(path.join(tmpdir(), `pdlc-${name}-`)));
  const stop = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => stop.abort(128 + constants.signals[signal]);
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    return await command(scratch, stop.signal);
  } catch (error) {
    if (stop.signal.aborted) return Number(stop.signal.reason);
    throw error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    await removeFolder(scratch);
  }
}
