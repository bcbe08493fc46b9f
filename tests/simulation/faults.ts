import type { Dice } from "./dice.ts";

/** Each fault, with its odds at every chance that it has. A person's odds are for each of their visits. */
export const FAULTS = {
  "kill before a write": 0.02,
  "kill after a write": 0.02,
  "kill at any moment": 0.002,
  "runner cut off but still working": 0.003,
  "reply lost": 0.08,
  "GitHub 5xx": 0.04,
  "GitHub outage": 0.003,
  "rate limit": 0.002,
  "secondary rate limit": 0.01,
  "token expired": 0.003,
  "disk full": 0.005,
  "delivery lost": 0.25,
  "delivery doubled": 0.3,
  "delivery reordered": 0.4,
  "model 429": 0.1,
  "model 529": 0.1,
  "stream cut": 0.1,
  "model refusal": 0.07,
  "malformed answer": 0.1,
  "second worker": 0.2,
  push: 0.2,
  "push to the trunk": 0.08,
  "force-push": 0.12,
  edit: 0.15,
  "comment deleted": 0.15,
  "close and reopen": 0.1,
  "branch deleted": 0.08,
  "run cancelled": 0.1,
  "job cancelled": 0.1,
  command: 0.3,
  "changes requested": 0.06,
};

export type Fault = keyof typeof FAULTS;

/** One kill, before (even) or after (odd) the write whose place is half of this. */
export type KillPoint = number;

/** Decides which faults strike. Each schedule has some kinds only, so that the common ones do not hide the rare. */
export class Faults {
  readonly struck: Partial<Record<Fault, number>> = {};
  /** How many places before or after a write have been passed. */
  killPoints = 0;
  isOver = false;
  readonly #dice: Dice;
  readonly #kinds: Set<string>;
  readonly #only: KillPoint | undefined;

  constructor(dice: Dice, only?: KillPoint) {
    const share = only === undefined ? dice.pick([0.15, 0.3, 0.5, 0.8]) : 0;
    this.#dice = dice;
    this.#kinds = new Set(Object.keys(FAULTS).filter(() => dice.chance(share)));
    this.#only = only;
  }

  strikes(fault: Fault): boolean {
    if (this.isOver) return false;
    const isThePoint = fault.endsWith("a write") && this.killPoints++ === this.#only;
    if (!isThePoint && !(this.#kinds.has(fault) && this.#dice.chance(FAULTS[fault]))) return false;
    this.struck[fault] = (this.struck[fault] ?? 0) + 1;
    return true;
  }
}
