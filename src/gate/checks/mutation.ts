import { plural } from "../../core/text.ts";
import type { Problem } from "../report.ts";
import { failedCommands, hasFailed, hasPassed, type RanTest, type SuiteRun } from "../runs.ts";
import type { Locator } from "../tests/locate.ts";
import { type Finding, finding } from "./finding.ts";

export interface MutationFacts {
  noticed: number;
  survivors: Problem[];
  /** How many of the sample were left when time ran out. */
  untried: number;
  seconds: number;
}

/**
 * What a run says of a planted fault. Only a test's own failure, or a hang, notices one: an exit code may come from
 * a compiler or a coverage threshold. A mutant under which the tests cannot build or load counts for nothing.
 */
export function fateOf(run: SuiteRun, control: readonly RanTest[], locator: Locator): "noticed" | "survived" | "void" {
  const failed = failedCommands(run);
  if (failed.some(({ name }) => name === "build")) return "void";
  if (failed.some(({ timedOut }) => timedOut)) return "noticed";
  const tests = run.tests ?? [];
  const failingAnyway = new Set(control.filter(hasFailed).map(({ name }) => name));
  const failures = tests.filter((test) => hasFailed(test) && !failingAnyway.has(test.name));
  // A file that is a test in itself, with no cases, can fail only as a whole.
  const plainScripts = new Set(control.filter(hasPassed).map(({ name }) => name));
  if (failures.some((test) => !locator.isWholeFile(test) || plainScripts.has(test.name))) return "noticed";
  const isShort = failed.length > 0 && tests.filter(hasPassed).length < control.filter(hasPassed).length;
  return failures.length > 0 || isShort || tests.length === 0 ? "void" : "survived";
}

export function checkMutation({ noticed, survivors, untried, seconds }: MutationFacts): Finding {
  const tried = noticed + survivors.length;
  const summary = `The tests noticed ${noticed} of ${plural(tried, "planted fault")}`;
  const rest = { problems: survivors, fix: "Add assertions that fail under each of these faults." };
  // Had every untried fault been noticed, the tests would still have fallen short.
  if (noticed + untried < survivors.length) return finding("mutation", "fail", `${summary}; half is required.`, rest);
  if (untried > 0) {
    return finding("mutation", "warn", `${summary} before the limit of ${seconds} s.`, {
      problems: survivors,
      fix: "Set `commands.testFiles` so that fewer tests run, or raise `gate.mutationSeconds`.",
    });
  }
  if (tried === 0) return finding("mutation", "off", "The changed lines hold nothing to mutate.");
  return finding("mutation", "pass", `${summary} (limit ${seconds} s).`);
}
