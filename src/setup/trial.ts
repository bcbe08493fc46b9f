import { type Config, configSchema } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { unique } from "../core/lists.ts";
import { runCommands } from "../evidence/commands.ts";
import { openLocator } from "../evidence/test-files.ts";
import { readInside } from "../evidence/tree-files.ts";
import { viewOfWorktree } from "../evidence/views.ts";
import { checkCommands } from "../gate/checks/commands.ts";
import { overallShare, type Share } from "../gate/checks/coverage.ts";
import { classifier } from "../gate/paths.ts";
import { hasFailed, outputOf, type RanTest, type SuiteRun } from "../gate/runs.ts";
import { downloadsLate, warmUp } from "../workspace/prepare.ts";
import { type Workspace, withFiles } from "../workspace/workspace.ts";
import { pathIn } from "./project.ts";
import { chain, from, type Recipe, type Reporter, type TestPlan } from "./recipes/recipe.ts";
import { endOf, type Talk } from "./talk.ts";

/** What was seen to work for one part of the repository. Commands and paths start from the repository's top. */
export interface Proven {
  commands: Config["commands"];
  junit?: string;
  coverage?: string;
  tests: RanTest[];
  share?: Share;
  /** Set when the test command is right, and some tests fail. */
  isRed?: boolean;
  /** The files that a reporter adds or changes. */
  edits: Record<string, string>;
  /** Commands that failed, and for which none stood in. */
  leftOut: [key: string, command: string][];
}

interface Attempt {
  plan: TestPlan;
  run: SuiteRun;
  edits: Record<string, string>;
}

const PATHS = classifier(configSchema.parse({}));

/** Runs a recipe's commands in a workspace, to learn which of them hold. */
export class Trial {
  readonly #workspace: Workspace;
  readonly #files: readonly string[];
  readonly #talk: Talk;
  readonly #signal: AbortSignal;
  readonly #answers = new Map<string, boolean>();

  constructor(workspace: Workspace, files: readonly string[], talk: Talk, signal: AbortSignal) {
    this.#workspace = workspace;
    this.#files = files;
    this.#talk = talk;
    this.#signal = signal;
  }

  async prove(recipe: Recipe): Promise<Proven> {
    const leftOut: Proven["leftOut"] = [];
    const placed = (command: string): string => from(recipe.folder, command);
    const first = async (key: string, commands: readonly string[]): Promise<string | undefined> => {
      for (const command of commands) if (await this.succeeds(placed(command), key === "setup")) return command;
      if (commands[0]) leftOut.push([key, placed(commands[0])]);
      return undefined;
    };
    const setup = await first("setup", recipe.setups);
    if (setup && setup !== recipe.setups[0])
      this.#talk.say(
        "warn",
        `\`${setup}\` stands in for \`${recipe.setups[0]}\`. Check that it installs all that a clean machine needs.`,
      );
    const isInstalled = leftOut.length === 0;
    const build = await first("build", isInstalled && recipe.build ? [recipe.build] : []);
    const lints: (string | undefined)[] = [];
    for (const lint of isInstalled ? recipe.lints : []) lints.push(await first("lint", [lint]));
    const found = isInstalled ? await this.#findTests(recipe) : undefined;
    if (!found) {
      if (recipe.tests[0]) leftOut.push(["test", placed(recipe.tests[0].test)]);
      return { commands: {}, tests: [], edits: {}, leftOut };
    }
    const { plan, run, edits } = found;
    const isRed = run.tests?.some(hasFailed);
    const e2e = await this.#findEndToEnd(recipe, plan, leftOut);
    const isAtTop = recipe.folder === "";
    const commands = {
      setup: placed(chain(setup, plan.reporter?.setup)),
      format: isAtTop ? await this.#findFormat(recipe) : undefined,
      build: build && placed(build),
      lint: placed(chain(...lints)),
      test: placed(plan.test),
      testFiles: isAtTop && !isRed ? await this.#findTestFiles(recipe, found) : undefined,
      e2e: e2e?.commands[0]?.command,
    };
    const share = run.coverage && overallShare(run.coverage, (file) => PATHS.isTest(file));
    const tests = [...(run.tests ?? []), ...(e2e?.tests ?? [])];
    return { commands, ...reportsOf(recipe, plan), tests, share, isRed, edits, leftOut };
  }

  async succeeds(command: string, network: boolean = false): Promise<boolean> {
    this.#talk.say("step", command);
    const { exitCode, output } = await this.#workspace.shell(command, { network, signal: this.#signal });
    if (exitCode !== 0) this.#talk.say("note", "That failed.", endOf(output));
    return exitCode === 0;
  }

  /** Puts files into the workspace. Commands have run there, so a link in their place is not followed. */
  async write(files: Record<string, string>): Promise<void> {
    for (const [file, input] of Object.entries(files)) {
      const { exitCode, output } = await this.#workspace.exec(
        ["sh", "-c", 'mkdir -p "$(dirname "$0")" && rm -f "$0" && cat > "$0"', file],
        {
          input,
        },
      );
      if (exitCode !== 0)
        throw new PdlcError(`${file} cannot be written: ${endOf(output)}`, "Mend that, and run `pdlc init` again.");
    }
  }

  read(file: string): Promise<string | undefined> {
    return readInside(this.#workspace.worktree.dir, file);
  }

  /** The first plan that is green and writes its reports. Failing that, the first that shows which tests fail. */
  async #findTests(recipe: Recipe): Promise<Attempt | undefined> {
    const { worktree } = this.#workspace;
    let red: Attempt | undefined;
    for (const plan of recipe.tests) {
      // With no report to name the failing tests, a plan could only hide them.
      if (red && !plan.junit) break;
      await worktree.restore(await worktree.modified());
      const edits = plan.reporter ? await this.#add(plan.reporter, recipe) : {};
      if (!edits) continue;
      const run = await this.#run(recipe, plan, "test", plan.test);
      const verdict = checkCommands(run);
      const isEmpty = run.coverage?.every(({ total }) => total === 0);
      if (verdict.status === "pass" && !run.coverageFault && !isEmpty) return { plan, run, edits };
      const cause =
        verdict.status === "pass" ? (run.coverageFault?.cause ?? "The coverage report is empty.") : verdict.summary;
      this.#talk.say("note", cause, endOf(outputOf(run)));
      if (run.tests?.some(hasFailed)) red ??= { plan, run, edits };
    }
    return red;
  }

  /** What adding a reporter changed. Undefined if it was declined or could not be added. */
  async #add({ name, add, setup, files = {} }: Reporter, recipe: Recipe): Promise<Record<string, string> | undefined> {
    const where = add ? "as a development dependency" : setup ? "in the set-up command" : "to the build";
    if (!this.#answers.has(name))
      this.#answers.set(name, await this.#talk.confirm(`Add ${name} ${where}, so that the tests write reports?`));
    if (!this.#answers.get(name)) return undefined;
    const edits = Object.fromEntries(Object.entries(files).map(([file, text]) => [pathIn(recipe, file), text]));
    await this.write(edits);
    const install = add ?? setup;
    if (install && !(await this.succeeds(from(recipe.folder, install), true))) return undefined;
    const changed = add ? await this.#workspace.worktree.modified() : [];
    for (const file of changed.filter((file) => PATHS.isManifest(file))) edits[file] = (await this.read(file)) ?? "";
    return edits;
  }

  async #run(recipe: Recipe, plan: TestPlan, step: "test" | "e2e", command: string): Promise<SuiteRun> {
    const placed = from(recipe.folder, command);
    const setup = recipe.setups[0];
    const config = configSchema.parse({ commands: { setup, [step]: placed }, reports: reportsOf(recipe, plan) });
    this.#talk.say("step", placed);
    const own = this.#files.filter((file) => file.startsWith(pathIn(recipe, "")));
    if (this.#workspace.runner.confined && !setup && downloadsLate(config, own)) await warmUp(this.#workspace, config);
    return runCommands(this.#workspace, config, { steps: [step], coverageOf: this.#files, signal: this.#signal });
  }

  async #findEndToEnd(recipe: Recipe, plan: TestPlan, leftOut: Proven["leftOut"]): Promise<SuiteRun | undefined> {
    for (const command of recipe.e2e ?? []) {
      const run = await this.#run(recipe, plan, "e2e", command);
      if (run.commands.every(({ exitCode }) => exitCode === 0)) return run;
      this.#talk.say("note", "That failed.", endOf(outputOf(run)));
    }
    if (recipe.e2e?.[0]) leftOut.push(["e2e", from(recipe.folder, recipe.e2e[0])]);
    return undefined;
  }

  /** Believed only if one file's tests run, and not the others too. */
  async #findTestFiles(recipe: Recipe, { plan, run }: Attempt): Promise<string | undefined> {
    if (!plan.testFiles || !run.tests) return undefined;
    const locator = await openLocator(await viewOfWorktree(this.#workspace.worktree), PATHS, new Set());
    const files = unique(run.tests.flatMap((test) => locator.filesOf(test)));
    if (!files[0]) return undefined;
    const some = await this.#run(recipe, plan, "test", withFiles(plan.testFiles, [files[0]]));
    const isNarrower = files.length === 1 || (some.tests?.length ?? 0) < run.tests.length;
    if (checkCommands(some).status === "pass" && !some.coverageFault && isNarrower) return plan.testFiles;
    this.#talk.say("note", "That does not test one file alone, so pdlc will always run them all.");
    return undefined;
  }

  /** Believed only if it leaves alone the files that it is not given. */
  async #findFormat({ format, code }: Recipe): Promise<string | undefined> {
    const { worktree } = this.#workspace;
    const sample = this.#files.find((file) => code.test(file) && PATHS.isSource(file));
    if (!format || !sample) return undefined;
    const before = new Set(await worktree.modified());
    const works = await this.succeeds(withFiles(format, [sample]));
    const touched = (await worktree.modified()).filter((file) => !before.has(file));
    await worktree.restore(touched);
    return works && touched.every((file) => file === sample) ? format : undefined;
  }
}

function reportsOf(recipe: Recipe, { junit, coverage }: TestPlan): Pick<Proven, "junit" | "coverage"> {
  return { junit: junit && pathIn(recipe, junit), coverage: coverage && pathIn(recipe, coverage) };
}
