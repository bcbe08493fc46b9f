import type { Config } from "../config/schema.ts";
import type { SuiteRun } from "../gate/runs.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type RunPlan, runCommands } from "./commands.ts";

/** Folders whose tools notice for themselves what has changed, and that are slow to fill again. */
const CACHE = /(^|\/)(node_modules|\.venv|venv|\.tox|\.gradle|\.m2)\/$/;
const BUILT = /(^|\/)(dist|out|lib)\/$|\.tsbuildinfo$/;
/** Maven can keep the class of a source that is gone. The rest of its folder may be setup's work. */
const MAVEN_OUTPUT = ["classes", "test-classes", "maven-status"];
const TRIAL_ENV = {
  // Python would reuse its bytecode for a file that is rewritten within a second at the same size.
  PYTHONDONTWRITEBYTECODE: "1",
  // Since Go 1.24, compile errors come as JSON events, which older gotestsum drops with the file's name.
  GODEBUG: "gotestjsonbuildtext=1",
};

/** A workspace in which one tree after another is tried, with nothing that was built from one left for the next. */
export class Lab {
  readonly workspace: Workspace;
  readonly config: Config;
  readonly signal: AbortSignal | undefined;
  readonly #installed: ReadonlySet<string>;
  readonly #usesCargo: boolean;
  readonly #mavenTargets: ReadonlySet<string>;

  private constructor(
    workspace: Workspace,
    config: Config,
    files: readonly string[],
    installed: string[],
    signal?: AbortSignal,
  ) {
    this.workspace = workspace;
    this.config = config;
    this.signal = signal;
    this.#installed = new Set(installed);
    this.#usesCargo = files.some((file) => file.endsWith("Cargo.toml"));
    const poms = files.filter((file) => /(^|\/)pom\.xml$/.test(file));
    this.#mavenTargets = new Set(poms.map((pom) => pom.replace(/pom\.xml$/, "target/")));
  }

  /** Whatever is untracked now is taken to be installed, and stays. */
  static async open(
    workspace: Workspace,
    config: Config,
    files: readonly string[],
    signal?: AbortSignal,
  ): Promise<Lab> {
    return new Lab(workspace, config, files, await workspace.worktree.strayFolders(), signal);
  }

  async show(treeish: string): Promise<void> {
    const { worktree } = this.workspace;
    const strays = await worktree.strayFolders();
    const targets = strays.filter((stray) => this.#mavenTargets.has(stray));
    await worktree.remove([
      ...targets.flatMap((target) => MAVEN_OUTPUT.map((folder) => target + folder)),
      ...strays.filter((stray) => this.#isLeftOver(stray)),
    ]);
    await worktree.show(treeish);
  }

  run(plan: RunPlan): Promise<SuiteRun> {
    return runCommands(this.workspace, this.config, { ...plan, signal: this.signal, env: TRIAL_ENV });
  }

  #isLeftOver(stray: string): boolean {
    if (CACHE.test(stray) || (this.#usesCargo && `/${stray}`.endsWith("/target/"))) return false;
    if (`/${stray}`.endsWith("/__pycache__/")) return true;
    if (this.#installed.has(stray)) return this.config.commands.build !== undefined && BUILT.test(stray);
    const overlaps = (kept: string): boolean =>
      (stray.endsWith("/") && kept.startsWith(stray)) || (kept.endsWith("/") && stray.startsWith(kept));
    return ![...this.#installed].some(overlaps);
  }
}
