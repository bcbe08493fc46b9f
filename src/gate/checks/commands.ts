import { plural } from "../../core/text.ts";
import type { Problem } from "../report.ts";
import { type CommandOutcome, failedCommands, hasFailed, hasPassed, type SuiteRun } from "../runs.ts";
import type { Locator } from "../tests/locate.ts";
import { type Finding, finding, unknown } from "./finding.ts";

export function checkCommands(run: SuiteRun, locator?: Locator): Finding {
  const failed = failedCommands(run);
  const failures = run.tests?.filter(hasFailed) ?? [];
  if (failed.length > 0 || failures.length > 0) {
    const problems: Problem[] = [
      ...failed.map((outcome) => ({ text: `\`${outcome.command}\` ${endOf(outcome)}.`, detail: outcome.output })),
      ...failures.map((test) => ({
        text: `"${test.name}" failed.`,
        file: locator?.filesOf(test)[0] ?? test.file,
        detail: test.message,
      })),
    ];
    const parts = failed.map((outcome) => `\`${outcome.name}\` ${endOf(outcome)}`);
    if (failures.length > 0) parts.push(`${plural(failures.length, "test")} failed`);
    return finding("commands", "fail", `${parts.join("; ")}.`, { problems, fix: fixFor(failed[0]) });
  }
  if (run.testsFault) return unknown("commands", run.testsFault);
  const ran = `${run.commands.map(({ name }) => `\`${name}\``).join(", ")} exited 0`;
  if (!run.tests) return finding("commands", "pass", `${ran}. No report is configured, so tests were not counted.`);
  const passed = run.tests.filter(hasPassed).length;
  if (passed > 0) return finding("commands", "pass", `${ran}, and ${plural(passed, "test")} passed.`);
  return finding("commands", "fail", "No test ran.", { fix: "Add a test, or make the `test` command find the tests." });
}

function endOf({ exitCode, timedOut }: CommandOutcome): string {
  if (timedOut) return "ran out of time";
  return exitCode === null ? "was killed" : `exited ${exitCode}`;
}

function fixFor(outcome: CommandOutcome | undefined): string {
  if (!outcome) return "Mend the failing tests.";
  if (outcome.timedOut) return `Find what hangs in \`${outcome.command}\`, or raise \`sandbox.commandMinutes\`.`;
  if (outcome.exitCode === 127) {
    return `A program that \`${outcome.command}\` needs was not found: install it in \`commands.setup\`, or list its folder under \`sandbox.paths\`.`;
  }
  return `Run \`${outcome.command}\` and mend what it reports.`;
}
