import type { Config } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { type FileCoverage, mergeCoverage, readCoverage } from "../gate/reports/coverage.ts";
import { readJunit } from "../gate/reports/junit.ts";
import { pathResolver } from "../gate/reports/paths.ts";
import type { CommandName, Fault, RanTest, SuiteRun } from "../gate/runs.ts";
import { type Workspace, withFiles } from "../workspace/workspace.ts";
import { readInside, stampFiles } from "./tree-files.ts";

export interface RunPlan {
  /** Those that are not configured are left out. */
  steps: readonly CommandName[];
  /** Narrows the `test` step to these files, where `testFiles` is configured. */
  testFiles?: readonly string[];
  /** The repository's files. Coverage is read only if they are given. */
  coverageOf?: readonly string[];
  /** Whether a step's failure ends the run. By default only `build`'s does. */
  stopsAfter?: (step: CommandName) => boolean;
  /** Applied to the configured test commands. */
  adapt?: (command: string) => string;
  timeoutMs?: (step: CommandName) => number;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export const ALL_STEPS: readonly CommandName[] = ["build", "lint", "test", "e2e"];

/** Runs commands in turn, and reads the reports that each is seen to write. */
export async function runCommands(workspace: Workspace, config: Config, plan: RunPlan): Promise<SuiteRun> {
  const { stopsAfter = (step) => step === "build", signal, env } = plan;
  const run: SuiteRun = { commands: [] };
  const reader = new ReportReader(workspace, config, plan.coverageOf, run);
  for (const name of plan.steps) {
    const command = commandFor(config, name, plan);
    if (command === undefined) continue;
    const writesReports = name === "test" || name === "e2e";
    if (writesReports) await reader.clear();
    const result = await workspace.shell(command, { signal, env, timeoutMs: plan.timeoutMs?.(name) });
    run.commands.push({ name, command, ...result });
    if (writesReports) await reader.collect(name === "e2e");
    if (result.exitCode !== 0 && stopsAfter(name)) break;
  }
  reader.finish();
  return run;
}

export function faultOf(error: unknown, file?: string): Fault {
  if (error instanceof PdlcError) return { cause: error.message, fix: error.fix, file };
  throw error;
}

function commandFor(
  { commands }: Config,
  name: CommandName,
  { testFiles, adapt = String }: RunPlan,
): string | undefined {
  if (name === "test" && testFiles && commands.testFiles) return withFiles(adapt(commands.testFiles), testFiles);
  const command = commands[name];
  return command !== undefined && (name === "test" || name === "e2e") ? adapt(command) : command;
}

class ReportReader {
  readonly #workspace: Workspace;
  readonly #globs: Config["reports"];
  readonly #repoFiles: readonly string[];
  readonly #run: SuiteRun;
  /** Committed files that match the globs. They are left in place, and count only if they are rewritten. */
  #committed = new Map<string, string>();
  readonly #tests: RanTest[][] = [];
  readonly #coverage: FileCoverage[][] = [];

  constructor(workspace: Workspace, { reports }: Config, repoFiles: readonly string[] | undefined, run: SuiteRun) {
    this.#workspace = workspace;
    this.#globs = reports;
    this.#repoFiles = repoFiles ?? [];
    this.#run = run;
  }

  /** Old reports go, so that none is mistaken for new and no tool finds its work already done. */
  async clear(): Promise<void> {
    const { worktree } = this.#workspace;
    const present = await stampFiles(worktree.dir, [...this.#globs.junit, ...this.#globs.coverage]);
    const tracked = new Set(present.size > 0 ? await worktree.tracked() : []);
    await worktree.remove([...present.keys()].filter((file) => !tracked.has(file)));
    this.#committed = new Map([...present].filter(([file]) => tracked.has(file)));
  }

  async collect(e2e: boolean): Promise<void> {
    const { root, worktree } = this.#workspace;
    const local = (text: string): string => (text.includes(root) ? text.replaceAll(`${root}/`, "") : text);
    const junit = await this.#fresh(this.#globs.junit);
    const coverage = await this.#fresh(this.#globs.coverage);
    await this.#readEach(junit, "testsFault", (file, text) => {
      const tests: RanTest[] = readJunit(file, text);
      for (const test of tests) {
        test.name = local(test.name);
        test.classname = local(test.classname);
        if (test.file) test.file = local(test.file);
        if (test.suites.some((suite) => suite.includes(root))) test.suites = test.suites.map(local);
        if (e2e) test.e2e = true;
      }
      this.#tests.push(tests);
    });
    if (this.#repoFiles.length > 0) {
      const resolve = pathResolver(this.#repoFiles, root);
      await this.#readEach(coverage, "coverageFault", (reportFile, text) => {
        const resolved = (entry: FileCoverage): FileCoverage => ({
          ...entry,
          path: resolve(entry.path, { reportFile, roots: entry.roots }) ?? local(entry.path),
        });
        this.#coverage.push(readCoverage(reportFile, text).map(resolved));
      });
    }
    await worktree.remove([...junit, ...coverage].filter((file) => !this.#committed.has(file)));
  }

  finish(): void {
    const run = this.#run;
    if (this.#globs.junit.length > 0 && !run.testsFault) {
      if (this.#tests.length > 0) run.tests = this.#tests.flat();
      else run.testsFault = this.#unwritten("junit");
    }
    if (this.#globs.coverage.length > 0 && this.#repoFiles.length > 0 && !run.coverageFault) {
      if (this.#coverage.length > 0) run.coverage = mergeCoverage(this.#coverage.flat());
      else run.coverageFault = this.#unwritten("coverage");
    }
  }

  async #fresh(globs: readonly string[]): Promise<string[]> {
    const stamps = await stampFiles(this.#workspace.worktree.dir, globs);
    return [...stamps].filter(([file, stamp]) => this.#committed.get(file) !== stamp).map(([file]) => file);
  }

  async #readEach(
    files: readonly string[],
    fault: "testsFault" | "coverageFault",
    use: (file: string, text: string) => void,
  ): Promise<void> {
    for (const file of files) {
      try {
        use(file, (await readInside(this.#workspace.worktree.dir, file)) ?? "");
      } catch (error) {
        this.#run[fault] ??= faultOf(error, file);
      }
    }
  }

  #unwritten(kind: "junit" | "coverage"): Fault {
    const globs = this.#globs[kind].join(", ");
    const stale = this.#committed.size > 0 ? " A committed report does not count." : "";
    return {
      cause: `The tests wrote no ${kind === "junit" ? "JUnit" : "coverage"} report at ${globs}.${stale}`,
      fix: `Make the test command write it, or correct \`reports.${kind}\`.`,
      missing: kind,
    };
  }
}
