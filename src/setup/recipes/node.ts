import picomatch from "picomatch";
import { unique } from "../../core/lists.ts";
import { folderOf } from "../../gate/paths.ts";
import { dataIn, inFolder, keysAt, type Project, textsAt } from "../project.ts";
import { type Manager, managerOf } from "./node-managers.ts";
import { type Reporting, runnerOf, waysToReport } from "./node-runners.ts";
import {
  calledScript,
  commandOf,
  isChecker,
  rewrites,
  type Scripts,
  type Step,
  scriptsOf,
  stepsOf,
  stepsOfScript,
} from "./node-scripts.ts";
import { allOf, chain, type Ecosystem, from, type Hints, type TestPlan } from "./recipe.ts";
import { uses, versionOf } from "./toolchains.ts";

interface Package {
  folder: string;
  manager: Manager;
  scripts: Scripts;
  dependencies: ReadonlySet<string>;
  /** What its test script does. */
  steps: Step[];
}

const CODE = /\.([cm]?[jt]s|[jt]sx)$/;
const CHECK_SCRIPTS = ["lint", "typecheck", "type-check", "check-types", "test:types"];
const FORMATTERS = {
  prettier: "prettier --write --ignore-unknown",
  "@biomejs/biome": "biome format --write --no-errors-on-unmatched",
  oxfmt: "oxfmt --no-error-on-unmatched-pattern",
};

export const node: Ecosystem = {
  manifest: /^package\.json$/,
  recipe(project, hints) {
    const manifest = dataIn(project, "package.json");
    const folders = workspaceFolders(project, manifest);
    const manager = managerOf(project, manifest, folders.length > 0);
    const top = packageOf(project, "", manager, new Set(), hints.unit);
    const members = folders.map((folder) => packageOf(project, folder, manager, top.dependencies));
    const script = (...names: string[]): string | undefined => {
      const name = names.find((one) => top.scripts.has(one));
      return name && manager.run(name);
    };
    const tested = top.steps.some(runnerOf) ? [] : members.filter(({ steps }) => steps.some(runnerOf));
    const own = tested.length > 0 ? top : withRunner(top, project);
    const reporting = tested.length > 0 ? workspacePlans(tested, members, manager) : plansOf(own);
    const plain = /no test specified/.test(top.scripts.get("test") ?? "") ? undefined : script("test");
    const runners = unique([own, ...tested].flatMap(({ steps }) => steps.flatMap((step) => runnerOf(step) ?? [])));
    const formatter = Object.entries(FORMATTERS).find(([name]) => top.dependencies.has(name))?.[1];
    const version = versionOf("node", project, hints.ci) ?? process.versions.node.replace(/\..*/, "");
    return {
      kind: `Node${folders.length > 0 ? " workspace" : ""} with ${[manager.name, ...runners].join(" and ")}`,
      setups: manager.setups,
      build:
        script("build") ??
        (members.some(({ scripts }) => scripts.has("build")) ? manager.runInAll?.("build") : undefined),
      lints: lintsOf(top, hints),
      tests: [...reporting, ...(plain ? [{ test: plain }] : [])],
      e2e: endToEnd(top, hints.e2e ?? script("test:e2e", "e2e")),
      format: formatter && `${manager.exec} ${formatter} {files}`,
      code: CODE,
      litter: ["node_modules/"],
      toolchain: [uses("node", { "node-version": version, "package-manager-cache": false })],
    };
  },
};

function workspaceFolders(project: Project, manifest: unknown): string[] {
  const globs = [
    ...textsAt(manifest, "workspaces"),
    ...textsAt(manifest, "workspaces", "packages"),
    ...textsAt(dataIn(project, "pnpm-workspace.yaml"), "packages"),
  ].map((glob) => glob.replace(/^(!?)\.\//, "$1").replace(/\/$/, ""));
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => /^[^!]/.test(glob)),
    { ignore },
  );
  return project.files
    .filter((file) => file.endsWith("/package.json"))
    .map(folderOf)
    .filter((folder) => isMember(folder));
}

function packageOf(
  project: Project,
  folder: string,
  manager: Manager,
  shared: ReadonlySet<string>,
  unit?: string,
): Package {
  const manifest = dataIn(inFolder(project, folder), "package.json");
  const scripts = scriptsOf(manifest);
  const dependencies = new Set([
    ...shared,
    ...keysAt(manifest, "dependencies"),
    ...keysAt(manifest, "devDependencies"),
  ]);
  const ways = [stepsOf(unit ?? "", scripts), stepsOfScript("test", scripts), stepsOfScript("test:unit", scripts)];
  return { folder, manager, scripts, dependencies, steps: ways.find((steps) => steps.some(runnerOf)) ?? [] };
}

/** Where no script is seen to start a runner, the one that the package depends on or that its tests would get. */
function withRunner(given: Package, project: Project): Package {
  if (given.steps.length > 0) return given;
  const declared = ["vitest", "jest", "mocha"].find((name) => given.dependencies.has(name));
  const isBare = !given.scripts.has("test") || /no test specified/.test(given.scripts.get("test") ?? "");
  const hasTests = project.files.some((file) => /(^|\/)test\/.*js$|[._-]test\.[cm]?js$/.test(file));
  const text = declared ?? (isBare && hasTests ? "node --test" : undefined);
  return text ? { ...given, steps: [{ text }] } : given;
}

function waysOf(given: Package): Reporting[] {
  const runner = given.steps.find(runnerOf);
  return runner ? waysToReport(runner, given) : [];
}

function plansOf(given: Package): TestPlan[] {
  const { manager } = given;
  const steps = given.steps.filter((step) => runnerOf(step) || !isChecker(step));
  const at = steps.findIndex(runnerOf);
  const [before = [], after = []] = [steps.slice(0, at), steps.slice(at + 1)].map((some) =>
    some.map((step) => commandOf(step, manager)),
  );
  return waysOf(given).map(({ step, extra, some, ...reports }) => ({
    ...reports,
    test: chain(...before, commandOf(step, manager, extra), ...after),
    testFiles: some && chain(...before, commandOf(some.step, manager, some.extra)),
  }));
}

/** One call for all packages where they test alike, so that a new package is tested too. Otherwise one for each. */
function workspacePlans(tested: readonly Package[], members: readonly Package[], manager: Manager): TestPlan[] {
  const others = members.filter((member) => member.scripts.has("test") && !tested.includes(member));
  return [0, 1].flatMap((rank): TestPlan[] => {
    const ways = tested.flatMap((member) => waysOf(member)[rank] ?? waysOf(member)[0] ?? []);
    const [first] = ways;
    const isAlike =
      others.length === 0 && ways.every(({ step, extra }) => step.script === "test" && extra === first?.extra);
    const each = [
      ...tested.map((member) => from(member.folder, (plansOf(member)[rank] ?? plansOf(member)[0])?.test ?? "")),
      ...others.map(({ folder }) => from(folder, manager.run("test"))),
    ];
    const reporters = ways.flatMap(({ reporter }) => reporter ?? []);
    const name = unique(reporters.map((reporter) => reporter.name));
    const adds = name.map((one) => reporters.find((reporter) => reporter.name === one)?.add);
    return [
      {
        test: (isAlike && manager.runInAll?.("test", first?.extra)) || allOf(each),
        junit: "**/junit.xml",
        coverage: ways.every(({ coverage }) => coverage) ? "**/lcov.info" : undefined,
        reporter: name.length > 0 ? { name: name.join(" and "), add: chain(...adds) } : undefined,
      },
    ];
  });
}

/** Flows can name end-to-end tests only if those write a report too. */
function endToEnd(given: Package, command: string | undefined): string[] {
  const steps = stepsOf(command ?? "", given.scripts);
  const last = steps.pop();
  if (!command || !last) return [];
  const way = waysToReport(last, given).findLast(({ junit }) => junit);
  const reporting =
    !last.isOpaque && last.text.includes("playwright test")
      ? `PLAYWRIGHT_JUNIT_OUTPUT_NAME=junit.xml ${commandOf(last, given.manager, "--reporter=list,junit")}`
      : way && commandOf(way.step, given.manager, way.extra);
  return [...(reporting ? [chain(...steps.map((step) => commandOf(step, given.manager)), reporting)] : []), command];
}

/** The usual checking scripts, those that CI calls, and the checks inside the test script. None twice. */
function lintsOf({ scripts, steps, manager }: Package, { ci }: Hints): string[] {
  const inCi = ci.commands.flatMap((command) => calledScript(command, scripts) ?? []);
  const names = [...CHECK_SCRIPTS, ...inCi.filter((name) => stepsOfScript(name, scripts).every(isChecker))];
  const candidates = [
    ...names
      .filter((name) => scripts.has(name))
      .map((name) => ({ command: manager.run(name), parts: stepsOfScript(name, scripts) })),
    ...steps
      .filter((step) => !runnerOf(step) && isChecker(step))
      .map((step) => ({ command: commandOf(step, manager), parts: [step] })),
  ];
  const done = new Set<string>();
  return candidates.flatMap(({ command, parts }) => {
    if (parts.some(rewrites) || parts.every(({ text }) => done.has(text))) return [];
    for (const { text } of parts) done.add(text);
    return [command];
  });
}
