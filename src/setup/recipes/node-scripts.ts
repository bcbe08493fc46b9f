import { shellQuote } from "../../sandbox/runner.ts";
import { entriesAt } from "../project.ts";
import type { Manager } from "./node-managers.ts";
import { words } from "./recipe.ts";

export type Scripts = ReadonlyMap<string, string>;

/** One of the commands that a script comes down to. */
export interface Step {
  text: string;
  /** The script that is exactly this command. Calling it by name follows its later edits. */
  script?: string;
  /** Whether it is shell code that arguments cannot be added to. */
  isOpaque?: boolean;
}

const CALL = /^(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)$/;
const OPAQUE = /[|;<>`]|\$\(|(^|&& *)cd /;
const ASSIGNMENTS = /^(?:\w+=(?:"[^"]*"|'[^']*'|\S*) +)*/;
const ON_THE_PATH = /^(\.{0,2}\/|(npm|pnpm|yarn|npx|sh|bash|make|rm|mkdir|cp|echo|exit)\b)/;
const CHECKER =
  /\b(eslint|oxlint|standard|xo|biome (check|ci|lint)|(prettier|oxfmt) .{0,200}(--check|-c\b)|tsd|tstyche|attw|publint|(tsc|tsgo) .{0,200}--noEmit)/;

export function scriptsOf(manifest: unknown): Scripts {
  return new Map(
    entriesAt(manifest, "scripts").flatMap(([name, text]) => (typeof text === "string" ? [[name, text]] : [])),
  );
}

export function calledScript(command: string, scripts: Scripts): string | undefined {
  const name = CALL.exec(command)?.[1];
  return name !== undefined && scripts.has(name) ? name : undefined;
}

/** A script's commands in order, with those of its hooks and of the scripts that it calls. Each script counts once. */
export function stepsOfScript(name: string, scripts: Scripts, seen: Set<string> = new Set()): Step[] {
  if (seen.has(name)) return [];
  seen.add(name);
  const parts = [`pre${name}`, name, `post${name}`].filter((part) => scripts.has(part));
  return parts.flatMap((part) =>
    stepsOf(scripts.get(part) ?? "", scripts, seen, part !== name || parts.length === 1 ? part : undefined),
  );
}

export function stepsOf(command: string, scripts: Scripts, seen: Set<string> = new Set(), script?: string): Step[] {
  if (OPAQUE.test(command)) return [{ text: command, script, isOpaque: true }];
  const pieces = command.split("&&").map((piece) => piece.trim());
  return pieces.flatMap((text) => {
    const called = calledScript(text, scripts);
    return called ? stepsOfScript(called, scripts, seen) : [{ text, script: pieces.length === 1 ? script : undefined }];
  });
}

/** Whether a step only checks the code. Inside the test command, its complaint would pass for a test's. */
export function isChecker({ text, script = "" }: Step): boolean {
  return CHECKER.test(text) || /(^|:)(lint|type-?check|check-types)(:|$)/.test(script);
}

export function rewrites({ text }: Step): boolean {
  return /--(fix|write|apply)\b/.test(text);
}

/** The command that runs a step from outside package.json. */
export function commandOf({ text, script, isOpaque }: Step, manager: Manager, extra?: string): string {
  if (script) return manager.run(shellQuote(script), extra);
  if (isOpaque) return `(PATH="$PWD/node_modules/.bin:$PATH"; ${text})`;
  const assignments = ASSIGNMENTS.exec(text)?.[0] ?? "";
  const rest = text.slice(assignments.length);
  if (rest.startsWith("node ")) return words(assignments + manager.node, rest.slice("node ".length), extra);
  return assignments + words(!ON_THE_PATH.test(rest) && manager.exec, rest, extra);
}
