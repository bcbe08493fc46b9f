import { shellQuote } from "../../sandbox/runner.ts";
import type { Ci } from "../ci.ts";
import type { Project } from "../project.ts";

/** What might work for one part of a repository. Nothing here is believed until it has run. */
export interface Recipe {
  /** Such as "Node with pnpm and vitest". */
  kind: string;
  /** Where its commands start, and what its paths are relative to. */
  folder: string;
  /** The best first. The first that succeeds is taken. */
  setups: string[];
  build?: string;
  /** Each that succeeds is taken. */
  lints: string[];
  /** The best first. */
  tests: TestPlan[];
  /** The best first. */
  e2e?: string[];
  format?: string;
  /** The names of its source and test files. */
  code: RegExp;
  /** What its commands leave behind besides reports, for .gitignore. */
  litter: string[];
  /** Workflow steps that install its tools, as YAML. */
  toolchain: string[];
}

export interface TestPlan {
  test: string;
  testFiles?: string;
  junit?: string;
  coverage?: string;
  reporter?: Reporter;
}

/** What must be added before a plan can write its reports. */
export interface Reporter {
  name: string;
  /** Runs once. What it changes in manifests and lockfiles is kept. */
  add?: string;
  /** Becomes part of `commands.setup`. */
  setup?: string;
  files?: Record<string, string>;
}

export interface Hints {
  ci: Ci;
  /** The test commands that the repository has written down. */
  unit?: string;
  e2e?: string;
}

export interface Ecosystem {
  manifest: RegExp;
  recipe(project: Project, hints: Hints): Omit<Recipe, "folder">;
}

export function words(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

/** Commands that run in turn until one fails. */
export function chain(...commands: (string | false | undefined)[]): string {
  const given = commands.filter((command) => typeof command === "string").filter(Boolean);
  return given.map((command) => (given.length > 1 && isLoose(command) ? `(${command})` : command)).join(" && ");
}

/** Commands that all run, so that each writes its reports, and that fail if any does. */
export function allOf(commands: readonly string[]): string {
  if (commands.length < 2) return commands[0] ?? "";
  return `red=0; ${commands.map((command) => `${isLoose(command) ? `(${command})` : command} || red=1; `).join("")}exit $red`;
}

export function from(folder: string, command: string): string {
  return folder && command ? `(${chain(`cd ${shellQuote(folder)}`, command)})` : command;
}

export function unlessPresent(program: string, install: string): string {
  return `(command -v ${program} || ${install})`;
}

/** For a formatter that would refuse or misread files of other kinds. */
export function formatOnly(extension: string, formatter: string): string {
  return `find {files} -name '*.${extension}' -exec ${formatter} {} +`;
}

/** The commands that name a runner and do nothing else: the one that is written down, then CI's. */
export function plainCalls({ unit, ci }: Hints, runner: RegExp): string[] {
  return [unit ?? "", ...ci.commands].filter((command) => runner.test(command) && !/[&|;<>]/.test(command));
}

/** Whether `&&` beside it would bind to only a part of it. */
function isLoose(command: string): boolean {
  return /\|\||[;\n]/.test(command.replace(/\([^()]*\)/g, ""));
}
