import type { Config } from "../config/schema.ts";
import type { Wait } from "../run/events.ts";
import type { RunState } from "../run/state.ts";
import type { Step } from "../run/steps.ts";

/** All that the Director may know besides the run's own state. */
export interface Policy {
  config: Config;
  /** The start of the calendar month, and what other runs have spent or reserved since. */
  month: { start: number; elsewhereUsd: number };
}

/** What a stage wants next. With no step and no wait, it is waiting for a step that is under way. */
export interface Move {
  steps: Step[];
  wait?: Wait;
}

/** A part of the lifecycle. It returns nothing once it is complete. */
export type Stage = (state: RunState, policy: Policy) => Move | undefined;

export const HOLD: Move = { steps: [] };

export function run(...steps: Step[]): Move {
  return { steps };
}

/** Waits for a person, unless one has already answered this occasion. */
export function ask(state: RunState, wait: Wait): Move | undefined {
  return state.answers.has(wait.key) ? undefined : { steps: [], wait };
}

/** Moves that can be made side by side. */
export function together(moves: readonly (Move | undefined)[]): Move | undefined {
  const open = moves.filter((move) => move !== undefined);
  if (open.length === 0) return undefined;
  return { steps: open.flatMap((move) => move.steps), wait: open.find((move) => move.wait)?.wait };
}
