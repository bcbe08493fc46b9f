import { editTools, readTools, runTool, type Tool } from "../agents/tools/index.ts";
import { clipMiddle } from "../core/text.ts";
import { runRelatedTests } from "../evidence/related.ts";
import { globMatcher } from "../gate/paths.ts";
import { withFiles, type Workspace } from "../workspace/workspace.ts";
import type { StepContext } from "./context.ts";
import { isLockfile, isProtected, protectedPaths } from "./protected.ts";
import type { Rehearsal } from "./rehearsal.ts";

/** What tools leave behind, whether or not the project ignores it. */
const LITTER =
  /(^|\/)(node_modules|__pycache__|\.pytest_cache|\.venv|\.nyc_output|[^/]+\.egg-info)\/|(^|\/)\.coverage$|^(coverage|target)\//;

/** Slower tests would not be over, twice, before a model has answered. */
const QUICK_TESTS_MS = 10_000;

/** An Actor's workspace: its tools, and the tree that its edits have made. */
export class Bench {
  readonly workspace: Workspace;
  readonly #context: StepContext;
  readonly #start: string;
  readonly #isKept: (file: string) => boolean;
  readonly #tracked: Set<string>;
  /** Git reads the tree from outside the sandbox, so no command may change it meanwhile. */
  #previewing: Promise<void> | undefined;

  private constructor(
    workspace: Workspace,
    context: StepContext,
    start: string,
    fromSetup: Set<string>,
    tracked: Set<string>,
  ) {
    this.workspace = workspace;
    this.#context = context;
    this.#start = start;
    this.#tracked = tracked;
    const { junit, coverage } = context.config.reports;
    const isReport = globMatcher([...junit, ...coverage]);
    this.#isKept = (file) =>
      !isProtected(context.state, file) &&
      !isLockfile(file) &&
      !isReport(file) &&
      !fromSetup.has(file) &&
      (this.#tracked.has(file) || !LITTER.test(file));
  }

  static async open(workspace: Workspace, context: StepContext, start: string): Promise<Bench> {
    const [fromSetup, tracked] = await Promise.all([
      workspace.worktree.untracked(),
      context.repository.listFiles(start),
    ]);
    return new Bench(workspace, context, start, new Set(fromSetup), new Set(tracked));
  }

  /** The tools of a bench, which wait for it if it is still being made. */
  static tools(opening: Bench | Promise<Bench>, { state }: StepContext): Tool[] {
    const open = async (): Promise<Workspace> => {
      const bench = await opening;
      await bench.settled();
      return bench.workspace;
    };
    const readOnly = protectedPaths(state);
    return [...readTools(open), ...editTools(open, { protectedPaths: readOnly }), runTool(open, { readOnly })];
  }

  /** Formats the files that were edited and runs their tests. If those pass, the work may be done, so it is rehearsed. */
  async afterEdits(files: readonly string[], rehearsal?: Rehearsal): Promise<string | undefined> {
    const { config, clock, signal } = this.#context;
    rehearsal?.end();
    const formatted = await this.#format(files);
    const startedAt = clock.now();
    const tests = await runRelatedTests(this.workspace, config, files, { signal });
    if (rehearsal && tests?.passed && clock.now() - startedAt < QUICK_TESTS_MS) {
      this.#previewing = this.workspace.worktree.preview(this.#isKept).then(
        (tree) => rehearsal.begin(tree),
        () => {},
      );
    }
    const result =
      tests && `${tests.passed ? "The related tests pass." : "The related tests fail."}\n${tests.report}`.trim();
    return [formatted, result].filter(Boolean).join("\n") || undefined;
  }

  /** The formatted tree, and the files in which it differs from the start. Whatever an Actor may not write is left out. */
  async result(): Promise<{ tree: string; files: string[] }> {
    const { worktree } = this.workspace;
    const changes = async (): Promise<{ tree: string; files: string[]; present: string[] }> => {
      const tree = await worktree.snapshot(this.#isKept);
      const changed = await this.#context.repository.changedFiles(this.#start, tree);
      return {
        tree,
        files: changed.map(({ path }) => path),
        present: changed.flatMap(({ path, status }) => (status === "deleted" ? [] : path)),
      };
    };
    await this.settled();
    let made = await changes();
    if (this.#context.config.commands.format) {
      await this.#format(made.present);
      made = await changes();
    }
    // From here on, what is tested is exactly what would be committed.
    await worktree.show(made.tree);
    return made;
  }

  /** Resolves once nothing but its caller uses the workspace. */
  async settled(): Promise<void> {
    await this.#previewing;
  }

  async #format(files: readonly string[]): Promise<string | undefined> {
    const { config, signal } = this.#context;
    if (!config.commands.format || files.length === 0) return undefined;
    const { exitCode, output } = await this.workspace.shell(withFiles(config.commands.format, files), {
      readOnly: protectedPaths(this.#context.state),
      signal,
      ports: false,
    });
    return exitCode === 0 ? "The files were formatted." : `The formatter said:\n${clipMiddle(output, 1500)}`;
  }
}
