import { stringify } from "yaml";
import { SCHEMA_PATH } from "../config/json-schema.ts";
import type { Config } from "../config/schema.ts";
import { sum } from "../core/lists.ts";
import { baseName } from "../gate/paths.ts";
import { allOf, chain } from "./recipes/recipe.ts";
import type { Proven } from "./trial.ts";

export interface Configuration {
  commands: Config["commands"];
  reports: Config["reports"];
  /** The percent of source lines that the tests run today. */
  covered?: number;
  floor?: number;
  leftOut: Proven["leftOut"];
}

/** Room for an honest change that happens to lower the figure, such as deleting well-tested code. */
const FLOOR_MARGIN = 2;

/** One configuration for all the parts of a repository. `wanted` is a floor that it has already set itself. */
export function combine(parts: readonly Proven[], wanted: number = 0): Configuration {
  const tested = parts.filter(({ commands }) => commands.test);
  const all = (key: keyof Config["commands"]): string[] => tested.flatMap(({ commands }) => commands[key] || []);
  const commands = {
    setup: chain(...all("setup")),
    format: allOf(all("format")),
    build: chain(...all("build")),
    lint: chain(...all("lint")),
    test: allOf(all("test")),
    // No one command knows which part a file belongs to.
    testFiles: tested.length === 1 ? all("testFiles")[0] : undefined,
    e2e: allOf(all("e2e")),
  };
  const shares = tested.flatMap(({ share }) => share ?? []);
  const total = sum(shares.map((share) => share.total));
  const covered = total > 0 ? (100 * sum(shares.map((share) => share.covered))) / total : undefined;
  const floor = covered && Math.max(Math.floor(covered - FLOOR_MARGIN), wanted <= covered ? wanted : 0);
  return {
    commands: Object.fromEntries(Object.entries(commands).filter(([, command]) => command)),
    reports: {
      junit: tested.flatMap(({ junit }) => junit ?? []),
      coverage: tested.flatMap(({ coverage }) => coverage ?? []),
    },
    covered,
    floor: floor || undefined,
    leftOut: parts.flatMap(({ leftOut }) => leftOut),
  };
}

export function renderConfiguration({ commands, reports, floor, leftOut }: Configuration): string {
  const globs = Object.entries(reports).flatMap(([kind, list]) =>
    list.length > 0 ? [[kind, list.length === 1 ? list[0] : list]] : [],
  );
  const sections = Object.entries({
    commands,
    reports: Object.fromEntries(globs),
    gate: floor ? { coverage: floor } : {},
  })
    .filter(([, section]) => Object.keys(section).length > 0)
    .map(([key, section]) => stringify({ [key]: section }, { lineWidth: 0 }));
  const failed = leftOut.map(([key, command]) => `#   ${key}: ${command.replace(/\s+/g, " ")}\n`);
  return [
    `# yaml-language-server: $schema=${baseName(SCHEMA_PATH)}\n`,
    ...sections,
    ...(commands.test ? [] : ["# The gate needs a test command, under `commands.test`.\n"]),
    ...(failed.length > 0 ? [`# These commands failed when \`pdlc init\` tried them:\n${failed.join("")}`] : []),
  ].join("\n");
}
