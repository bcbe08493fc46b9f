import { printable } from "../../core/terminal.ts";
import type { CommandName } from "../../run/commands.ts";

/** The slash commands that a terminal has: each one's flag of `pdlc resume`, and what it does. */
export const FLAGS = {
  resume: ["", "Try again"],
  approve: ["--approve", "Approve, and go on"],
  answer: ["--answer <text>", "Answer"],
  revise: ["--revise <text>", "Change the spec"],
  fix: ["--fix [text]", "Have pdlc try again, with your advice"],
  dismiss: ["--dismiss <finding> <reason>", "Set a finding aside"],
  budget: ["--budget <usd>", "Raise the budget"],
  start: ["--path <path>", "Choose the path"],
  sync: ["--sync", "Merge the base branch in"],
  review: ["--review", "Have both critics read the whole change"],
  gate: ["--gate", "Judge the head commit again"],
  docs: ["--docs", "Write user docs"],
  demo: ["--demo", "Write a demo"],
} as const satisfies Partial<Record<CommandName, readonly [string, string]>>;

export type Verb = keyof typeof FLAGS;

export function isVerb(name: string): name is Verb {
  return Object.hasOwn(FLAGS, name);
}

/** Phrases of the engine's that hold only on GitHub. */
const PHRASES: [RegExp, string][] = [
  [/a maintainer comments `\/pdlc approve`[^)\n]{0,40}\)/g, "run `/pdlc approve`"],
  [/\bcomment (?=`\/pdlc )/g, "run "],
  [/\b(Comment|Reply with) (?=`\/pdlc )/g, "Run "],
  [/ and push, then /g, " and commit, then "],
  [/ in the workflow's work job/g, " on this machine"],
  [/`\/pdlc start` to begin again/g, "`pdlc run` to begin again"],
  [/The (work )?job's log (may say (more|why)\.|says why: *)/g, "`pdlc resume --verbose` may say more."],
  [/The job was killed/g, "pdlc was killed"],
  [/The pull request is (closed|merged)\..*/g, "The run's branch is merged or deleted. `pdlc run` starts new work."],
];

/** The engine's words, with the terminal's commands in place of GitHub's. */
export function inTerminalWords(text: string): string {
  const plain = PHRASES.reduce((said, [phrase, instead]) => said.replace(phrase, instead), printable(text));
  return plain.replace(/`\/pdlc (\w+)/g, (whole, name: string) => {
    if (isVerb(name)) return `\`pdlc resume ${FLAGS[name][0].split(" ")[0]}`.trimEnd();
    return name === "status" || name === "retro" ? `\`pdlc ${name}` : whole;
  });
}

/** Someone else's text on one line. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** Rows whose cells line up. Those from `firstFigure` on are set to the right. */
export function columns(
  rows: readonly (readonly string[])[],
  firstFigure: number = Number.POSITIVE_INFINITY,
): string[] {
  const widths = (rows[0] ?? []).map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const padded = (cell: string, at: number): string =>
    at >= firstFigure ? cell.padStart(widths[at] ?? 0) : cell.padEnd(widths[at] ?? 0);
  return rows.map((row) => row.map(padded).join("  ").trimEnd());
}

export function indented(lines: readonly string[]): string {
  return lines.map((line) => `  ${line}`).join("\n");
}
