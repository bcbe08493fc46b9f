import { mkdtemp, realpath } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import path from "node:path";
import type { Config } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { printable } from "../core/terminal.ts";
import { dependencyFolders, lend, withBorrowedPython } from "../evidence/borrowed.ts";
import { type Checkout, openCheckout } from "../evidence/checkout.ts";
import { claimedReverts, judge } from "../evidence/judge.ts";
import { folderStore } from "../evidence/results.ts";
import type { GateReport } from "../gate/report.ts";
import { removeFolder } from "../git/worktree.ts";
import { openSandbox } from "../sandbox/bubblewrap.ts";
import type { Passage, Runner } from "../sandbox/runner.ts";
import { unconfined } from "../sandbox/unconfined.ts";
import { renderGateTerminal } from "../view/gate-terminal.ts";

export interface GateOptions {
  base?: string;
  all?: boolean;
  approve?: boolean;
  json?: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** `pdlc gate`. Returns the exit code. */
export async function gate(options: GateOptions): Promise<number> {
  const scratch = await realpath(await mkdtemp(path.join(tmpdir(), "pdlc-gate-")));
  const stop = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => stop.abort(128 + constants.signals[signal]);
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    const checkout = await openCheckout(process.cwd(), options.base, scratch);
    const notes: string[] = [];
    const report = await judgeCheckout(checkout, options, scratch, notes, stop.signal);
    if (report.mergeBase === report.head) {
      notes.push(`HEAD is already in ${checkout.base.name}, so there is no change. Only commits are judged.`);
    }
    const colour = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
    const style = { base: checkout.base.name, notes, colour, width: process.stdout.columns ?? 100 };
    process.stdout.write(
      options.json ? `${JSON.stringify({ ...report, notes }, null, 2)}\n` : renderGateTerminal(report, style),
    );
    return report.verdict === "pass" ? 0 : 1;
  } catch (error) {
    if (stop.signal.aborted) return Number(stop.signal.reason);
    throw error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    await removeFolder(scratch);
  }
}

async function judgeCheckout(
  checkout: Checkout,
  options: GateOptions,
  scratch: string,
  notes: string[],
  signal: AbortSignal,
): Promise<GateReport> {
  const { repository, top, head, base } = checkout;
  let borrowed: string[] = [];
  const openRunner = async (config: Config): Promise<Runner> => {
    if (!config.commands.setup) borrowed = await dependencyFolders(checkout);
    if (borrowed.length > 0)
      notes.push(`There is no \`setup\` command, so the checkout's ${borrowed.join(", ")} stood in.`);
    const paths = [...config.sandbox.paths, ...borrowed.map((folder) => path.join(top, folder))];
    return withBorrowedPython(await bestRunner({ ...config.sandbox, paths }, notes), top, borrowed);
  };
  return judge({
    repository,
    base: base.commit,
    head,
    scratch,
    openRunner,
    furnish: async ({ worktree }) => lend(top, borrowed, worktree.dir),
    isApproved: () => options.approve ?? false,
    results: folderStore(path.join(checkout.commonDir, "pdlc/results")),
    keepsHead: true,
    reverts: await claimedReverts(repository, base.commit, head),
    all: options.all,
    onStep: process.stderr.isTTY ? (text) => process.stderr.write(printable(`${text}…\n`)) : undefined,
    signal,
  });
}

async function bestRunner(passage: Passage, notes: string[]): Promise<Runner> {
  try {
    const sandbox = await openSandbox(passage, process.env);
    notes.push("The commands ran in the sandbox.");
    return sandbox;
  } catch (error) {
    // A fault in the configuration is no reason to do without the sandbox.
    if (!(error instanceof PdlcError) || error.message.startsWith("sandbox.")) throw error;
    notes.push(`The commands ran unconfined, as you. ${error.message}`);
    return unconfined(passage, process.env);
  }
}
