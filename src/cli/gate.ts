import path from "node:path";
import type { Config } from "../config/schema.ts";
import { printable } from "../core/terminal.ts";
import { lend } from "../evidence/borrowed.ts";
import { type Checkout, openCheckout } from "../evidence/checkout.ts";
import { claimedReverts, judge } from "../evidence/judge.ts";
import { localRunner } from "../evidence/local.ts";
import { folderStore } from "../evidence/results.ts";
import type { GateReport } from "../gate/report.ts";
import type { Runner } from "../sandbox/runner.ts";
import { renderGateTerminal } from "../view/gate-terminal.ts";
import { withScratch } from "./scratch.ts";

interface GateOptions {
  base?: string;
  all?: boolean;
  approve?: boolean;
  json?: boolean;
}

/** `pdlc gate`. Returns the exit code. */
export function gate(options: GateOptions): Promise<number> {
  return withScratch("gate", async (scratch, signal) => {
    const checkout = await openCheckout(process.cwd(), options.base, scratch);
    const notes: string[] = [];
    const report = await judgeCheckout(checkout, options, scratch, notes, signal);
    if (report.mergeBase === report.head) {
      notes.push(`HEAD is already in ${checkout.base.name}, so there is no change. Only commits are judged.`);
    }
    const colour = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
    const style = { base: checkout.base.name, notes, colour, width: process.stdout.columns ?? 100 };
    process.stdout.write(
      options.json ? `${JSON.stringify({ ...report, notes }, null, 2)}\n` : renderGateTerminal(report, style),
    );
    return report.verdict === "pass" ? 0 : 1;
  });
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
    const local = await localRunner(checkout, config);
    borrowed = local.borrowed;
    if (borrowed.length > 0)
      notes.push(`There is no \`setup\` command, so the checkout's ${borrowed.join(", ")} stood in.`);
    notes.push(
      local.noSandbox
        ? `The commands ran unconfined, as you. ${local.noSandbox.message}`
        : "The commands ran in the sandbox.",
    );
    return local.runner;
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
