export interface Criterion {
  /** `N.M`, or spec-kit's `FR-001`. */
  id: string;
  text: string;
}

export type Complexity = "low" | "standard" | "high";

/** A leaf task. */
export interface Task {
  id: string;
  title: string;
  details: string[];
  done: boolean;
  optional: boolean;
  blocked: boolean;
  /** Ids of the criteria that it builds. */
  criteria: string[];
  /** The files that it owns. A name that stands for a component is written `boundary:Name`. */
  files: string[];
  /** Ids of the leaf tasks that come first, stated or implied by order. */
  after: string[];
  complexity: Complexity;
}

export interface Spec {
  name: string;
  folder: string;
  criteria: Criterion[];
  tasks: Task[];
}

export interface Batch {
  /** `b1`, `b2` and so on. */
  id: string;
  tasks: string[];
  after: string[];
  files: string[];
  complexity: Complexity;
  strategy: string;
}

export interface Flow {
  id: string;
  covers: string[];
  tests: string[];
  existing: boolean;
  /** Why only a person can judge it. */
  manual?: string;
}

/** Exactly one of `test`, `file` and `flow` is set. */
export interface Retirement {
  test?: string;
  file?: string;
  flow?: string;
  reason: string;
}

export interface FlowsFile {
  flows: Flow[];
  retires: Retirement[];
  refactoring: boolean;
}

/** A criterion where it stands in its file, its text still in Markdown. */
export interface WrittenCriterion extends Criterion {
  line: number;
}
