import type { Agent, Part } from "../agents/agent.ts";
import type { Role } from "../agents/roles/role.ts";
import type { ModelRole } from "../config/models.ts";
import type { Config } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import type { RefUpdate } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import type { Failure } from "../run/events.ts";
import type { OutcomeOf } from "../run/outcomes.ts";
import type { RunState } from "../run/state.ts";
import type { StepKind, StepOf } from "../run/steps.ts";
import type { Workshop } from "./workshop.ts";

type Assignment<T> = Omit<Agent<T>, "modelId" | "price" | keyof Role<T>>;

/** What only GitHub has: sub-issues, and pull requests with a base. Both are safe to repeat. */
export interface Tracker {
  /** Opens a sub-issue for each feature of the run's split, and gives their numbers. */
  openParts(state: RunState): Promise<number[]>;
  retarget(state: RunState, base: string): Promise<void>;
}

/** What steps need from GitHub or from the terminal. */
export interface Surroundings {
  /** Opens the run's pull request, or finds the one that is already there. */
  openPull(state: RunState): Promise<number>;
  /** The screenshots in the request, and a note for each that had to be left out. */
  screenshots(state: RunState): Promise<{ images: Part[]; notes: string[] }>;
  /** The commit that a branch, a tag or a full commit id now stands for, fetched. */
  resolve(name: string): Promise<string | undefined>;
  /** Whether pdlc's own latest result on a commit is green. Absent where results are only in the log. */
  hasPassedGate?(commit: string): Promise<boolean>;
  tracker?: Tracker;
}

export interface StepContext extends Surroundings {
  id: string;
  /** The run as it was when the step started. */
  state: RunState;
  config: Config;
  repository: Repository;
  /** The tip of the trunk, which is trusted and sets the policy. */
  trunk: string;
  /** What the change is measured against: the trunk, or the unmerged work that it is stacked on. */
  base: string;
  head: string;
  workshop: Workshop;
  clock: Clock;
  signal: AbortSignal;
  /** Runs an agent on the step's allowance. Throws a StepFailure unless it gives a result. */
  play<T>(role: Role<T>, model: ModelRole, assignment: Assignment<T>): Promise<T>;
}

export interface StepResult<K extends StepKind = StepKind> {
  outcome: OutcomeOf<K>;
  /** A commit for the run's branch, pushed together with the outcome. */
  land?: string;
  refs?: RefUpdate[];
}

export type StepRunner<K extends StepKind> = (step: StepOf<K>, context: StepContext) => Promise<StepResult<K>>;

export class StepFailure extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.cause);
    this.name = "StepFailure";
    this.failure = failure;
  }
}
