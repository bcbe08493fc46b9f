import path from "node:path";
import type { Config } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { openSandbox } from "../sandbox/bubblewrap.ts";
import type { Passage, Runner } from "../sandbox/runner.ts";
import { unconfined } from "../sandbox/unconfined.ts";
import { dependencyFolders, withBorrowedPython } from "./borrowed.ts";
import type { Checkout } from "./checkout.ts";

export interface BestRunner {
  runner: Runner;
  /** Why the commands run unconfined. */
  noSandbox?: PdlcError;
}

/** The sandbox, or where there is none, the person's own shell. Only for their own code, in their own terminal. */
export async function bestRunner(passage: Passage): Promise<BestRunner> {
  try {
    return { runner: await openSandbox(passage, process.env) };
  } catch (error) {
    // A fault in the configuration is no reason to do without the sandbox.
    if (!(error instanceof PdlcError) || error.message.startsWith("sandbox.")) throw error;
    return { runner: unconfined(passage, process.env), noSandbox: error };
  }
}

/** The best runner for a configuration, and the checkout's folders that stand in for a missing `setup` command. */
export async function localRunner(
  checkout: Pick<Checkout, "top" | "git">,
  config: Config,
): Promise<BestRunner & { borrowed: string[] }> {
  const borrowed = config.commands.setup ? [] : await dependencyFolders(checkout);
  const paths = [...config.sandbox.paths, ...borrowed.map((folder) => path.join(checkout.top, folder))];
  const { runner, noSandbox } = await bestRunner({ ...config.sandbox, paths });
  return { runner: withBorrowedPython(runner, checkout.top, borrowed), noSandbox, borrowed };
}
