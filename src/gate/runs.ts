import type { FileCoverage } from "./reports/coverage.ts";
import type { TestCase } from "./reports/junit.ts";

export type CommandName = "setup" | "build" | "lint" | "test" | "e2e";

export interface CommandOutcome {
  name: CommandName;
  command: string;
  exitCode: number | null;
  timedOut: boolean;
  output: string;
  ms: number;
}

export interface RanTest extends TestCase {
  /** Whether the `e2e` command reported it. */
  e2e?: boolean;
}

/** Why something could not be judged, and the next step. */
export interface Fault {
  cause: string;
  fix: string;
  file?: string;
  /** Set when the fault is that this report was not written. */
  missing?: "junit" | "coverage";
}

/** What some commands did on one tree. A report that is configured gives its contents or a fault, never both. */
export interface SuiteRun {
  commands: CommandOutcome[];
  tests?: RanTest[];
  testsFault?: Fault;
  /** By the repository's paths, where the report's could be resolved. */
  coverage?: FileCoverage[];
  coverageFault?: Fault;
}

export function failedCommands(run: SuiteRun): CommandOutcome[] {
  return run.commands.filter(({ exitCode }) => exitCode !== 0);
}

export function isGreen(run: SuiteRun): boolean {
  return failedCommands(run).length === 0 && !run.testsFault && !run.tests?.some(hasFailed);
}

export function hasPassed(test: RanTest): boolean {
  return test.status === "passed";
}

export function hasFailed(test: RanTest): boolean {
  return test.status === "failed";
}

export function outputOf(run: SuiteRun): string {
  return failedCommands(run)
    .map(({ output }) => output)
    .join("\n");
}
