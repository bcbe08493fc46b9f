import type { Config } from "../config/schema.ts";
import { checkCommands } from "../gate/checks/commands.ts";
import { describeFindings, signatureOf } from "../gate/describe.ts";
import { classifier } from "../gate/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { ALL_STEPS, runCommands } from "./commands.ts";
import { openLocator } from "./test-files.ts";
import { viewOfWorktree } from "./views.ts";

type QaResult = { passed: true } | { passed: false; report: string; signature: string };

/** Runs build, lint, test and e2e on what is checked out, and judges them as the gate's `commands` check does. */
export async function runQa(workspace: Workspace, config: Config, signal?: AbortSignal): Promise<QaResult> {
  const run = await runCommands(workspace, config, { steps: ALL_STEPS, signal });
  if (checkCommands(run).status === "pass") return { passed: true };
  const locator = await openLocator(await viewOfWorktree(workspace.worktree), classifier(config), new Set());
  return { passed: false, report: describeFindings([checkCommands(run, locator)]), signature: signatureOf(run) };
}
