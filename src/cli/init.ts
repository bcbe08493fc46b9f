import { PdlcError } from "../core/errors.ts";
import { initialise } from "../setup/init.ts";
import { Cancelled, plainTalk, promptingTalk } from "./init-talk.ts";
import { isTerminal } from "./run-screen.ts";
import { withScratch } from "./scratch.ts";

export interface InitOptions {
  yes?: boolean;
  dryRun?: boolean;
  gateOnly?: boolean;
  hooks?: boolean;
  json?: boolean;
}

const INTERRUPTED = 130;

/** `pdlc init`. Returns the exit code. */
export function init({ yes, dryRun = false, gateOnly = false, hooks = false, json }: InitOptions): Promise<number> {
  const isShown = isTerminal(process.stdout) && !json;
  const asks = !yes && !dryRun;
  if (asks && !(isShown && process.stdin.isTTY))
    throw new PdlcError(
      "init has questions, and no terminal to ask them in.",
      "Pass --yes to accept its offers, or --dry-run to see them.",
    );
  return withScratch("init", async (scratch, signal) => {
    const talk = isShown ? promptingTalk(asks, signal) : plainTalk(json ? process.stderr : process.stdout);
    try {
      const result = await initialise(process.cwd(), { dryRun, gateOnly, hooks }, talk, scratch, signal);
      const verdict = !result.ready ? "pdlc is not ready yet." : dryRun ? "This was a dry run." : "Done.";
      talk.end(
        result.next.map((step, index) => `${index + 1}. ${step}`),
        verdict,
      );
      if (json) process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
      return result.ready ? 0 : 1;
    } catch (error) {
      if (!(error instanceof Cancelled || signal.aborted)) throw error;
      talk.end([], "Stopped. It is safe to run `pdlc init` again.");
      return signal.aborted ? Number(signal.reason) : INTERRUPTED;
    }
  });
}
