import { CONFIG_PATH, configSchema } from "../config/schema.ts";
import { unique } from "../core/lists.ts";
import { plural } from "../core/text.ts";
import { endingWith } from "../evidence/judge.ts";
import { bestRunner } from "../evidence/local.ts";
import { openLocator, resultsOf } from "../evidence/test-files.ts";
import { viewOfTree } from "../evidence/views.ts";
import { outcomeOf } from "../gate/checks/flows.ts";
import { baseName, classifier } from "../gate/paths.ts";
import { ADVICE_FILES, reporterAdvice } from "../gate/reports/advice.ts";
import { hasPassed, type RanTest } from "../gate/runs.ts";
import { flowsPath, renderFlows } from "../spec/flows.ts";
import type { Flow } from "../spec/types.ts";
import { Workspace, withFiles } from "../workspace/workspace.ts";
import { type Configuration, combine, renderConfiguration } from "./configuration.ts";
import type { Imported } from "./imports.ts";
import type { Recipe } from "./recipes/recipe.ts";
import type { Snapshot } from "./snapshot.ts";
import { stamped } from "./stamp.ts";
import type { Talk } from "./talk.ts";
import { type Proven, Trial } from "./trial.ts";

export interface Lesson {
  configuration: Configuration;
  /** init's own files, by path, as the project's formatter leaves them. */
  own: Record<string, string>;
  /** The project's files that gain something, by path. */
  additions: Record<string, string>;
  /** What keeps the gate from passing. */
  faults: string[];
}

interface Sitting {
  snapshot: Snapshot;
  scratch: string;
  talk: Talk;
  signal: AbortSignal;
  dryRun: boolean;
}

const DEFAULTS = configSchema.parse({});

/** Tries the recipes on a copy of the project, and adds the configuration that holds to init's `own` files. */
export async function learn(
  recipes: readonly Recipe[],
  imported: Imported,
  own: Record<string, string>,
  sitting: Sitting,
): Promise<Lesson> {
  const { snapshot, talk } = sitting;
  const trial = recipes.length > 0 ? await openTrial(sitting) : undefined;
  const parts: Proven[] = [];
  for (const recipe of recipes) if (trial) parts.push(await trial.prove(recipe));
  const configuration = combine(parts, imported.floor);
  const { commands } = configuration;
  const tests = parts.flatMap((part) => part.tests);
  const rendered = renderConfiguration(configuration);
  const flows = await standingFlows(imported.flows, tests, sitting);
  const files: Record<string, string> = {
    // A configuration that works is the person's from now on. Any other may be replaced by a later try.
    [CONFIG_PATH]: commands.test ? rendered : stamped(rendered),
    ...own,
    ...(flows.length > 0 && { [flowsPath("imported")]: renderFlows({ flows, retires: [], refactoring: false }) }),
  };
  const additions = {
    ...Object.assign({}, ...parts.map(({ edits }) => edits)),
    ...(await ignoring(recipes, configuration, snapshot)),
  };
  const faults = parts.some(({ isRed }) => isRed) ? ["Mend the failing tests: the gate is red until they pass."] : [];
  if (trial && commands.test) {
    // The project's own checks will read these files too.
    await trial.write({ ...additions, ...files });
    if (commands.format && (await trial.succeeds(withFiles(commands.format, Object.keys(files)))))
      for (const file of Object.keys(files)) files[file] = (await trial.read(file)) ?? "";
    if (commands.lint && !(await trial.succeeds(commands.lint)))
      faults.push("The lint command fails on the files that init adds: mend them, or have the linter skip them.");
    sumUp(configuration, tests, sitting);
  }
  if (!trial && recipes.length > 0) {
    const untried = recipes.flatMap(({ setups, build, lints, tests: plans }) => [
      setups[0],
      build,
      ...lints,
      plans[0]?.test,
    ]);
    talk.say("note", "These commands were not tried, so none is written down:", untried.filter(Boolean).join("\n"));
    faults.push(`Let \`pdlc init\` try the commands, or set them in ${CONFIG_PATH}.`);
  }
  const failed = configuration.leftOut.some(([key]) => key === "test");
  if (failed)
    faults.push(`Set a test command that works in ${CONFIG_PATH}, or mend what failed and run \`pdlc init\` again.`);
  for (const [key, command] of configuration.leftOut) talk.say("warn", `Left out, since it failed: ${key}: ${command}`);
  return { configuration, own: files, additions, faults };
}

async function openTrial({ snapshot, scratch, talk, signal, dryRun }: Sitting): Promise<Trial | undefined> {
  const { runner, noSandbox } = await bestRunner(DEFAULTS.sandbox);
  if (noSandbox) {
    talk.say("warn", `${noSandbox.message} ${noSandbox.fix}`);
    // Unconfined, set-up may install tools on the machine, and a dry run changes nothing.
    if (dryRun || !(await talk.confirm("Try the project's commands without one, as you, on a copy of it?")))
      return undefined;
  } else talk.say("note", "Trying its commands in the sandbox, on a copy.");
  const workspace = await Workspace.create(snapshot.repository, snapshot.commit, endingWith(runner, signal), scratch);
  return new Trial(workspace, snapshot.project.files, talk, signal);
}

/** A flow whose tests are not seen to pass would block every pull request. */
async function standingFlows(
  flows: readonly Flow[],
  tests: readonly RanTest[],
  { snapshot, talk }: Sitting,
): Promise<Flow[]> {
  if (flows.length === 0) return [];
  const view = viewOfTree(snapshot.repository, snapshot.commit, snapshot.project.files);
  const { find } = resultsOf(tests, await openLocator(view, classifier(DEFAULTS), new Set()));
  const unproven = (flow: Flow): string[] => flow.tests.filter((name) => outcomeOf(find(name)) !== "passed");
  const ids = new Set<string>();
  return flows.filter((flow) => {
    const [name] = unproven(flow);
    const why = name
      ? `"${name}" was not seen to pass`
      : flow.tests.length === 0
        ? "it names no test"
        : ids.has(flow.id) && "its id is taken";
    if (why) talk.say("warn", `Flow ${flow.id} is not imported: ${why}.`);
    else ids.add(flow.id);
    return !why;
  });
}

/** .gitignore, with a line for each thing that the commands leave and that git would show. */
async function ignoring(
  recipes: readonly Recipe[],
  { commands, reports }: Configuration,
  { git, project }: Snapshot,
): Promise<Record<string, string>> {
  if (!commands.test) return {};
  const written = [...reports.junit, ...reports.coverage].filter((glob) => !/(^|\/)target\//.test(glob));
  const lines = unique([
    ...recipes.flatMap(({ litter }) => litter),
    ...written.map((glob) =>
      /(^|\/)build\//.test(glob)
        ? "**/build/test-results/"
        : glob.endsWith("coverage/lcov.info")
          ? glob
          : baseName(glob),
    ),
    ...(reports.coverage.some((glob) => glob.includes("build/reports/")) ? ["**/build/reports/"] : []),
  ]);
  const sampleOf = (line: string): string => line.replace("**/", "").replace(/\/$/, "/file");
  const input = lines.map((line) => `${sampleOf(line)}\0`).join("");
  const asked = { input, answers: [1, 128], env: { GIT_LITERAL_PATHSPECS: "0" } };
  const ignored = new Set(await git.list(["check-ignore", "--no-index", "--stdin", "-z"], asked));
  const present = project.text(".gitignore");
  const missing = lines.filter((line) => !ignored.has(sampleOf(line)) && !present.split("\n").includes(line));
  if (missing.length === 0) return {};
  return { ".gitignore": `${present}${present === "" || present.endsWith("\n") ? "" : "\n"}${missing.join("\n")}\n` };
}

function sumUp(
  { commands, reports, covered, floor }: Configuration,
  tests: readonly RanTest[],
  { snapshot, talk }: Sitting,
): void {
  const passed =
    reports.junit.length > 0 ? `${plural(tests.filter(hasPassed).length, "test")} passed.` : "The test command passed.";
  const share =
    covered === undefined
      ? ""
      : ` Tests run ${Math.floor(covered * 10) / 10}% of the source lines${floor ? `, so the floor is ${floor}%` : ""}.`;
  talk.say("good", passed + share);
  const texts = new Map(
    ADVICE_FILES.filter((file) => snapshot.project.has(file)).map((file) => [file, snapshot.project.text(file)]),
  );
  for (const kind of ["junit", "coverage"] as const) {
    if (reports[kind].length > 0) continue;
    const cause = `There is no ${kind === "junit" ? "JUnit" : kind} report, so the gate cannot pass a change that carries a spec.`;
    talk.say("warn", `${cause} ${reporterAdvice(commands.test ?? "", texts, kind)}`);
  }
}
