import type { CommandName } from "./commands.ts";

/** The commands that a button of the check can give. None needs an argument or an admin. */
export const BUTTONS = ["approve", "resume", "fix", "review"] as const satisfies readonly CommandName[];

export type ButtonName = (typeof BUTTONS)[number];

export interface Press {
  check: number;
  name: ButtonName;
  by: string;
}

/** The server keeps nothing, so it records a press as a comment with this key, which the worker reads as a command. */
export function keyOfPress({ check, name, by }: Press): string {
  return `pressed-${check}-${name}-${by}`;
}

export function pressOfKey(key: string): Press | undefined {
  const [, check, word, by] = /^pressed-(\d+)-([a-z]+)-(.+)$/.exec(key) ?? [];
  const name = BUTTONS.find((button) => button === word);
  return name && by ? { check: Number(check), name, by } : undefined;
}
