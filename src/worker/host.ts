import type { Model } from "../agents/model.ts";
import type { Config } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import { LEAD } from "../director/lanes.ts";
import type { Repository } from "../git/repository.ts";
import type { RunStore } from "../log/store.ts";
import type { Origin, RunEvent } from "../run/events.ts";
import type { News } from "../run/news.ts";
import type { RunState } from "../run/state.ts";
import type { Runner } from "../sandbox/runner.ts";
import type { Surroundings } from "../steps/context.ts";
import type { Tips } from "./branch.ts";
import type { Ending, Launch } from "./execute.ts";

/** Where a run takes place: GitHub, or a terminal. */
export interface Host extends Surroundings {
  /** Names this worker in the log. */
  readonly lease: string;
  isAlive(lease: string): Promise<boolean>;
  /** How the run begins, if someone with authority has asked for one. */
  findOrigin(): Promise<Origin | undefined>;
  /** The present tips of the trunk and of the run's own branch, fetched. */
  tips(state: RunState): Promise<Tips>;
  /** All that people have done and the log does not yet hold. */
  listen(state: RunState): Promise<News>;
  /** Whether this job may publish this state. If not, ask again with a fresh one. Absent where there is only one job. */
  hasTurn?(state: RunState): Promise<boolean>;
  /** Makes what people see agree with the state. Safe to repeat. */
  publish(state: RunState, config: Config): Promise<void>;
  /** Has a commit judged, unless that is already under way. */
  requestGate(request: { head: string; at: number }): Promise<void>;
  /** Starts a worker in the first lane, once the one that is there has left. */
  handOver(): Promise<void>;
  /** Starts a worker in a further lane. Absent where there is only one machine. */
  callLane?(lane: number): Promise<void>;
  /** Finds out whether many jobs share this worker's limits. Absent where none can. */
  lookForCrowd?(): Promise<void>;
  isCrowded?(): boolean;
}

/** Runs one step to its end. It never rejects, and sends no request that its allowance has not reserved. */
export interface StepExecutor {
  (launch: Launch): Promise<Ending>;
  /** Ends what steps began in the background. */
  close?(): Promise<void>;
}

/** All that a worker uses, so that a simulation can stand in for any of it. */
export interface Environment {
  run: number;
  /** Which of the run's jobs this is; by default the first, which leads. */
  lane?: number;
  host: Host;
  store: RunStore;
  clock: Clock;
  repository: Repository;
  scratch: string;
  /** Each throws a PdlcError with the fix where there is none to be had. */
  openModel(): Promise<Model>;
  openSandbox(config: Config): Promise<Runner>;
  /** How steps are run; by default with that model and that sandbox. It throws as they do. */
  openSteps?(state: RunState, config: Config, trunk: string): Promise<StepExecutor>;
  /** Grows as tokens are renewed and variables are passed into the sandbox. */
  secrets: string[];
  /** Aborts when the process must end. */
  signal: AbortSignal;
  /** A line for whoever watches the job. */
  report: (line: string) => void;
  /** Those of the Director's next events that may happen now. */
  admit?: (events: RunEvent[]) => RunEvent[];
  /** Told of each answer that a model gives in a step, and what it cost. */
  onAnswer?: (stepId: string, answer: Awaited<ReturnType<Model["stream"]>>, costUsd: number) => void;
}

export function isLead({ lane = LEAD }: Pick<Environment, "lane">): boolean {
  return lane === LEAD;
}
