import { CONFIG_PATH, type Config } from "../config/schema.ts";
import { plural } from "../core/text.ts";
import { adviceFor } from "../evidence/advice.ts";
import { lend } from "../evidence/borrowed.ts";
import { ALL_STEPS, runCommands } from "../evidence/commands.ts";
import { endingWith } from "../evidence/judge.ts";
import { type BestRunner, localRunner } from "../evidence/local.ts";
import { viewOfTree } from "../evidence/views.ts";
import { checkCommands } from "../gate/checks/commands.ts";
import { checkCoverage, overallShare } from "../gate/checks/coverage.ts";
import { classifier } from "../gate/paths.ts";
import { outputOf, type SuiteRun } from "../gate/runs.ts";
import { downloadsLate, setUp, warmUp } from "../workspace/prepare.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { Snapshot } from "./snapshot.ts";
import { endOf } from "./talk.ts";

export function checkSandbox({ noSandbox }: BestRunner): Diagnosis {
  if (!noSandbox) return { id: "sandbox", status: "pass", summary: "Commands run in bubblewrap." };
  const summary = `${noSandbox.message} \`pdlc run\` needs one, and the gate runs commands unconfined.`;
  return { id: "sandbox", status: "warn", summary, fix: noSandbox.fix };
}

/** Opens the sandbox, and runs the configured commands as the gate would. */
export async function checkByRunning(
  snapshot: Snapshot,
  config: Config,
  scratch: string,
  signal: AbortSignal,
): Promise<Diagnosis[]> {
  const { runner, noSandbox, borrowed } = await localRunner(snapshot, config);
  const sandbox = checkSandbox({ runner, noSandbox });
  if (!config.commands.test) {
    const fix = `Run \`pdlc init\`, or set \`commands.test\` in ${CONFIG_PATH}.`;
    return [sandbox, { id: "commands", status: "fail", summary: "There is no test command.", fix }];
  }
  const { repository, commit, project, top } = snapshot;
  const workspace = await Workspace.create(repository, commit, endingWith(runner, signal), scratch);
  lend(top, borrowed, workspace.worktree.dir);
  const setup = await setUp(workspace, config);
  let run: SuiteRun;
  if (setup && setup.exitCode !== 0)
    run = { commands: [{ name: "setup", command: config.commands.setup ?? "", ...setup }] };
  else {
    if (runner.confined && downloadsLate(config, project.files)) await warmUp(workspace, config);
    run = await runCommands(workspace, config, { steps: ALL_STEPS, coverageOf: project.files, signal });
  }
  const { status, summary, fix } = checkCommands({ ...run, testsFault: undefined });
  const ran = run.testsFault && status === "pass" ? "Each exited 0." : summary;
  const commands: Diagnosis = { id: "commands", status, summary: ran, fix, detail: endOf(outputOf(run)) || undefined };
  const standIns: Diagnosis[] = borrowed.map((folder) => ({
    id: "commands",
    status: "warn",
    summary: `The checkout's ${folder} stood in for a \`setup\` command, and GitHub's runners have none.`,
    fix: "Set `commands.setup` to the command that installs the dependencies.",
  }));
  return [sandbox, commands, ...standIns, ...(await checkReports(run, config, snapshot))];
}

async function checkReports(
  run: SuiteRun,
  config: Config,
  { repository, commit, project }: Snapshot,
): Promise<Diagnosis[]> {
  if (!run.commands.some(({ name }) => name === "test"))
    return [{ id: "reports", status: "unknown", summary: "The tests did not run.", fix: "Mend the commands first." }];
  const view = viewOfTree(repository, commit, project.files);
  const paths = classifier(config);
  const unconfigured = async (id: "junit" | "coverage", isNeeded: boolean): Promise<Diagnosis> => ({
    id,
    status: isNeeded ? "fail" : "warn",
    summary: `No report is configured, so the gate cannot pass ${isNeeded ? "any change" : "a change that carries a spec"}.`,
    fix: await adviceFor(view, config, id),
  });
  const junit = async (): Promise<Diagnosis> => {
    if (run.testsFault) return { id: "junit", status: "fail", summary: run.testsFault.cause, fix: run.testsFault.fix };
    return run.tests
      ? { id: "junit", status: "pass", summary: `The report lists ${plural(run.tests.length, "test")}.` }
      : unconfigured("junit", false);
  };
  const coverage = async (): Promise<Diagnosis> => {
    if (config.reports.coverage.length === 0) return unconfigured("coverage", (config.gate.coverage ?? 0) > 0);
    const { status, summary, fix } = checkCoverage({
      gate: config.gate,
      carriesSpec: false,
      overall: run.coverage && overallShare(run.coverage, (file) => paths.isTest(file)),
      fault: run.coverageFault,
      changed: { total: 0, covered: 0, uncovered: [], pragmas: [], hidden: 0 },
      advice: await adviceFor(view, config, "coverage"),
    });
    return { id: "coverage", status: status === "pass" ? "pass" : "fail", summary, fix };
  };
  return [await junit(), await coverage()];
}
