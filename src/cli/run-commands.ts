import { obey } from "../director/obey.ts";
import type { Command } from "../run/commands.ts";
import type { RunState } from "../run/state.ts";
import { inTerminalWords, type Verb } from "../view/terminal/words.ts";

/** What a person said, through a flag or at the prompt. */
export interface Said {
  name: Verb;
  argument: string;
}

export function person(): string {
  return process.env.USER || process.env.LOGNAME || "a maintainer";
}

export function commandsFor(state: RunState, said: readonly Said[]): Command[] {
  const last = state.commands.reduce((most, { id }) => Math.max(most, id), 0);
  const at = Math.max(Date.now(), state.last.at);
  return said.map((one, index) => ({
    ...one,
    id: last + index + 1,
    thread: state.origin.number,
    by: person(),
    isAdmin: false,
    at,
  }));
}

/** Why the Director would do nothing about it. */
export function refusalOf(state: RunState, said: Said): string | undefined {
  const [first] = commandsFor(state, [said]).flatMap((command) => obey(state, command));
  return first?.type === "command.handled" && first.reply ? inTerminalWords(first.reply) : undefined;
}
