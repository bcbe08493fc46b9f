import { nearest, normalise } from "../core/text.ts";

/** Every slash command: its argument, and what it does. */
export const COMMANDS = {
  start: ["[full|fix|tweak]", "Start a run, or choose its path"],
  status: ["", "Say where the run is"],
  answer: ["<text>", "Answer pdlc's question"],
  approve: ["", "Say yes to whatever the run waits for"],
  revise: ["<text>", "Change the spec, and redo only the affected work"],
  fix: ["[text]", "Ask for a change to the code, or for another fix cycle"],
  review: ["", "Have both critics read the whole change"],
  gate: ["", "Judge the head commit again"],
  dismiss: ["<finding> <reason>", "Set a finding aside, on the record"],
  override: ["<reason>", "Admins only: pass one commit of a person's pull request"],
  pause: ["", "Finish the steps under way, then hold"],
  resume: ["", "Go on after a pause, a cancellation or a fault"],
  cancel: ["", "Stop at once, and keep all finished work"],
  budget: ["<usd>", "Set this run's budget"],
  sync: ["", "Merge the base branch in"],
  split: ["[text]", "Divide the issue into sub-issues, each with a pull request of its own"],
  docs: ["", "Write user docs whose claims are checked against the code"],
  demo: ["", "Write a README section and a demo script that is really run"],
  retro: ["", "Post the retrospective"],
  accept: ["[ref or URL]", "After the merge, run the acceptance checks"],
  help: ["", "List these commands"],
} as const;

export type CommandName = keyof typeof COMMANDS;

type ParsedCommand =
  { name: CommandName; argument: string } | { name: "unknown"; word: string; suggestion: string | undefined };

/** A command from someone who may give it. */
export interface Command {
  id: number;
  thread: number;
  by: string;
  isAdmin: boolean;
  /** When it was written, to the second. */
  at: number;
  name: CommandName;
  argument: string;
}

/** The first line that begins with `/pdlc`, outside quotes and code. The rest of the comment is its argument. */
export function parseCommand(comment: string): ParsedCommand | undefined {
  const lines = normalise(comment).split("\n");
  let closer: RegExp | undefined;
  for (const [index, line] of lines.entries()) {
    if (closer) {
      if (closer.test(line)) closer = undefined;
      continue;
    }
    closer = closerOf(line);
    const match = /^[ \u00a0]{0,3}\/pdlc(?:\s+(\S+)|\s*$)(.*)$/is.exec(line);
    if (!match) continue;
    const word = (match[1] ?? "help").toLowerCase().replace(/[.:,!]$/, "");
    const argument = [match[2], ...lines.slice(index + 1)].join("\n").trim();
    if (Object.hasOwn(COMMANDS, word)) return { name: word as CommandName, argument };
    return { name: "unknown", word, suggestion: nearest(word, Object.keys(COMMANDS)) };
  }
  return undefined;
}

/** What ends the code block or hidden comment that a line opens. */
function closerOf(line: string): RegExp | undefined {
  const [, fence] = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/.exec(line) ?? [];
  if (fence) return new RegExp(`^ {0,3}${fence}+\\s*$`);
  if (line.lastIndexOf("<!--") > line.lastIndexOf("-->")) return /-->/;
  const [, tag] = /<(pre|code|blockquote)\b/i.exec(line) ?? [];
  const end = tag ? new RegExp(`</${tag}>`, "i") : undefined;
  return end?.test(line) ? undefined : end;
}
