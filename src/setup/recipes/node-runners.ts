import { RUNNERS } from "../../gate/reports/runners.ts";
import type { Manager } from "./node-managers.ts";
import type { Step } from "./node-scripts.ts";
import { type Reporter, words } from "./recipe.ts";

/** A runner's step, made to write reports. */
export interface Reporting {
  step: Step;
  /** Arguments to add at its end. */
  extra?: string;
  /** The same, for some test files only. A few files never reach a coverage threshold, so those are lifted. */
  some?: { step: Step; extra: string };
  junit?: string;
  coverage?: string;
  reporter?: Reporter;
}

interface Package {
  manager: Manager;
  dependencies: ReadonlySet<string>;
  /** The folder of a package in which the runner is installed. */
  folder: string;
}

const [JUNIT, LCOV] = ["junit.xml", "coverage/lcov.info"];
const WRAPPER = /\b(c8|nyc)(?= )/;
const THRESHOLDS = / --(100|check-coverage|(test-coverage-)?(lines|branches|functions|statements)[= ]\d+)\b/g;
const TEST_PATH = / (?!-)(?<!(?:--import|--require|--loader|-r) )\S{0,200}[*/.]\S{0,200}/g;

const WAYS: Record<string, (step: Step, given: Package) => Reporting[]> = {
  vitest(step, { manager, dependencies, folder }) {
    const junit = words(
      !/\brun\b/.test(step.text) && "--run",
      `--reporter=default --reporter=junit --outputFile.junit=${JUNIT}`,
    );
    const both = `${junit} --coverage.enabled --coverage.reporter=lcovonly --coverage.reportsDirectory=coverage`;
    const name = "@vitest/coverage-v8";
    // It works only with the very version of vitest that is installed.
    const version = `$(cd './${folder}' && ${manager.node} -p "require('vitest/package.json').version")`;
    const hasProvider = [...dependencies].some((dependency) => dependency.startsWith("@vitest/coverage-"));
    const reporter = hasProvider ? undefined : { name, add: `${manager.add} "${name}@${version}"` };
    return [
      { ...appended(step, both, "{files}"), junit: JUNIT, coverage: LCOV, reporter },
      { ...appended(step, junit, "{files}"), junit: JUNIT },
    ];
  },

  jest(step, { manager, dependencies }) {
    const coverage = "--coverage --coverageReporters=lcovonly --coverageDirectory=coverage";
    const junit = "--reporters=default --reporters=jest-junit";
    const some = "--coverageThreshold='{}' --runTestsByPath {files}";
    const name = "jest-junit";
    const reporter = dependencies.has(name) ? undefined : { name, add: `${manager.add} ${name}` };
    return [
      { ...appended(step, `${junit} ${coverage}`, some), junit: JUNIT, coverage: LCOV, reporter },
      { ...appended(step, junit, some), junit: JUNIT, reporter },
      { ...appended(step, coverage, some), coverage: LCOV },
    ];
  },

  // Node ignores flags that follow a file, so these go into the command itself.
  "node:test"({ text }) {
    const to = (reporter: string, place: string): string =>
      `--test-reporter=${reporter} --test-reporter-destination=${place}`;
    const junit = `${to("spec", "stdout")} ${to("junit", JUNIT)}`;
    const bare = text.replace(/ --test-reporter(-destination)?[= ]\S+| --experimental-test-coverage/g, "");
    const inserted = (command: string, flags: string): Reporting => {
      const [before = "", after = ""] = command.split(/ --test(?= |$)/);
      const start = `${before} --test ${flags}`;
      const some = `${start}${after.replace(TEST_PATH, "")}`.replace(THRESHOLDS, "");
      return { step: { text: start + after }, some: { step: { text: some }, extra: "{files}" }, junit: JUNIT };
    };
    const covered = WRAPPER.test(bare)
      ? { ...inserted(withLcov(bare), junit), coverage: LCOV }
      : {
          ...inserted(bare, `--experimental-test-coverage ${junit} ${to("lcov", "lcov.info")}`),
          coverage: "lcov.info",
        };
    return [covered, inserted(bare, junit)];
  },

  mocha(step) {
    const extra = `--reporter xunit --reporter-option output=${JUNIT}`;
    const covered = { step: { text: withLcov(step.text) }, extra, junit: JUNIT, coverage: LCOV };
    return [...(WRAPPER.test(step.text) ? [covered] : []), { step, extra, junit: JUNIT }];
  },
};

/** The runner that a step starts, if init knows how to make it report. */
export function runnerOf({ text, isOpaque }: Step): string | undefined {
  // A path such as jest.config.js or --config=vitest.e2e.ts starts nothing.
  const programs = text.replace(/\b(vitest|jest|mocha)[.-](?!js\b)\S+/g, "");
  return isOpaque ? undefined : RUNNERS.find(({ name, command }) => name in WAYS && command.test(programs))?.name;
}

/** The ways to make a step report, the fullest first. */
export function waysToReport(step: Step, given: Package): Reporting[] {
  return WAYS[runnerOf(step) ?? ""]?.(step, given) ?? [];
}

function appended(step: Step, extra: string, some: string): Reporting {
  return { step, extra, some: { step, extra: `${extra} ${some}` } };
}

function withLcov(command: string): string {
  return command.replace(WRAPPER, "$1 --reporter=lcovonly");
}
