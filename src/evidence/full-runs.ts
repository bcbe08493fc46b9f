import { isCode } from "../gate/paths.ts";
import { type CommandOutcome, type Fault, failedCommands, isGreen, type RanTest, type SuiteRun } from "../gate/runs.ts";
import { downloadsLate, setUp, warmUp } from "../workspace/prepare.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { ALL_STEPS, runCommands } from "./commands.ts";
import { Lab } from "./lab.ts";
import type { JudgeRequest } from "./request.ts";
import { packTests, resultKey, unpackTests } from "./results.ts";
import type { Survey } from "./survey.ts";

export interface FullRuns {
  head: SuiteRun;
  /** The base's tests, or why they are not known. Undefined where no check needs them. */
  base: RanTest[] | Fault | undefined;
  /** For further runs on a change that carries a spec. */
  lab: Lab | undefined;
}

/** Sets up a workspace that shows HEAD, and runs the whole suite there: on the base first, if that is needed and not known. */
export async function runBoth(workspace: Workspace, survey: Survey, request: JudgeRequest): Promise<FullRuns> {
  const { change, config, paths } = survey;
  const { repository, results, signal, onStep } = request;
  const { worktree } = workspace;
  const keyOf = async (commit: string): Promise<string> => resultKey(await repository.treeOf(commit), config);
  const install = async (): Promise<CommandOutcome | undefined> => {
    if (config.commands.setup) onStep?.("Running setup");
    const result = await setUp(workspace, config);
    return result && result.exitCode !== 0
      ? { name: "setup", command: config.commands.setup ?? "", ...result }
      : undefined;
  };

  const needsBase = survey.needsBase && config.reports.junit.length > 0;
  const baseHasTests = change.base.files.some((file) => isCode(file) && (paths.isTest(file) || file.endsWith(".rs")));
  let base: FullRuns["base"] = needsBase
    ? baseHasTests
      ? unpackTests(await results.get(await keyOf(change.from)))
      : []
    : undefined;
  const runsBase = needsBase && !base;
  const byModel = request.requireSpec !== undefined;
  const isLate = workspace.runner.confined && downloadsLate(config, change.head.files);
  const manifests = [...change.touched].filter((file) => paths.isManifest(file));

  let isInstalled = false;
  const startsAtBase = runsBase || byModel || isLate;
  const furnished = new Set(startsAtBase && config.commands.setup ? await worktree.strayFolders() : []);
  if (startsAtBase) {
    await worktree.checkout(change.from);
    const failure = await install();
    // What a model wrote meets the network only if the dependencies call for it.
    isInstalled = byModel && manifests.length === 0 && !failure;
    if (isLate) await warmUp(workspace, config);
    if (runsBase) {
      onStep?.("Running the base's tests");
      const lab = await Lab.open(workspace, config, change.head.files, signal);
      const run = await runCommands(workspace, config, { steps: ["build", "test", "e2e"], signal });
      base = baseTests(run, failure);
      if (run.tests && !failure && isGreen(run)) await results.put(await keyOf(change.from), packTests(run.tests));
      await lab.show(change.from);
    }
    if (isLate && manifests.length > 0) {
      await worktree.show(await repository.graftTree(change.from, change.to, manifests));
      await warmUp(workspace, config);
    }
    await worktree.checkout(change.to);
  }
  let failure = isInstalled ? undefined : await install();
  if (failure && startsAtBase) {
    // A setup that is written for a fresh checkout (`mkdir`, `git clone`, `uv venv`) can trip over its own first run.
    await worktree.remove((await worktree.strayFolders()).filter((stray) => !furnished.has(stray)));
    await worktree.checkout(change.to);
    failure = await install();
  }
  if (failure) return { head: { commands: [failure] }, base, lab: undefined };

  const lab = survey.carriesSpec ? await Lab.open(workspace, config, change.head.files, signal) : undefined;
  onStep?.("Running the commands");
  const head = await runCommands(workspace, config, { steps: ALL_STEPS, coverageOf: change.head.files, signal });
  if (request.keepsHead && head.tests && isGreen(head))
    await results.put(await keyOf(change.to), packTests(head.tests));
  return { head, base, lab };
}

/** A base that does not build has no passing test to keep. One that could not be run may have many. */
function baseTests(run: SuiteRun, setupFailure: CommandOutcome | undefined): RanTest[] | Fault {
  const failed = failedCommands(run);
  const stuck =
    failed.length > 0
      ? (setupFailure ?? failed.find(({ exitCode }) => exitCode === null || exitCode === 127))
      : undefined;
  if (stuck) {
    return {
      cause: `\`${stuck.command}\` cannot finish on the base, so its passing tests are not known.`,
      fix: "Mend the base in a change that carries no spec, then update this one.",
    };
  }
  if (run.tests || !run.testsFault || (failed.length > 0 && run.testsFault.missing)) return run.tests ?? [];
  return {
    cause: `On the base: ${run.testsFault.cause}`,
    fix: "Merge the reporter's set-up first, in a change that carries no spec.",
  };
}
