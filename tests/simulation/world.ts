import type { StepRecord } from "../../src/run/state.ts";
import type { Dice } from "./dice.ts";
import type { Faults } from "./faults.ts";
import type { Server } from "./github.ts";
import type { Story } from "./story.ts";
import type { Time } from "./time.ts";

/** One time that a step's code ran. */
export interface Execution extends Pick<StepRecord, "id" | "step"> {
  head: string;
  at: number;
  billedUsd: number;
  /** A build that ended with work, or any other step that ended well. */
  isDone?: boolean;
}

/** What really happened, written down by the stand-ins and never by pdlc. */
export class Truth {
  readonly executions: Execution[] = [];
  /** When the gate's checks first ran to their end on a commit. */
  readonly judged = new Map<string, number>();
  /** When a final review first read a change. */
  readonly reviewed = new Map<string, number>();
  /** People's commits, less those that they have themselves taken away. */
  readonly commits = new Set<string>();
  readonly commands: { id: number; thread: number; text: string }[] = [];
  /** The reviews in which a person asked for changes. */
  readonly changeRequests: number[] = [];
  budgetUsd: number;

  constructor(budgetUsd: number) {
    this.budgetUsd = budgetUsd;
  }
}

/** All of one schedule. */
export interface World extends Server {
  story: Story;
  dice: Dice;
  time: Time;
  faults: Faults;
  truth: Truth;
  /** Until when GitHub is down, and until when its hourly limit is used up. */
  weather: { downUntil: number; limitedUntil: number };
  /** Told of each write, before its reply sets out. */
  onWrite(name: string, writer: { name: string; kill(): void }): void;
  trace: string[];
  /** Adds a line to the trace. */
  note(line: string): void;
}
