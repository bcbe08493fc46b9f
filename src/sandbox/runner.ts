/** The folders that a command works with, by their paths on the host. */
export interface Place {
  tree: string;
  home: string;
  /** Further folders that it may read, such as git's. */
  readable: readonly string[];
}

export interface Invocation {
  /** The program and its arguments. No shell reads them. */
  argv: readonly string[];
  place: Place;
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Only for commands that no model wrote, while nothing that a model wrote can run. */
  network?: boolean;
  /** Whether the configured local ports are passed in. One such command runs at a time. */
  ports?: boolean;
  /** Paths in the tree that the command cannot write; "." is all of it. */
  readOnly?: readonly string[];
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface CommandResult {
  /** Null when the command was killed. Past any limit but time, the output's last line names the limit. */
  exitCode: number | null;
  timedOut: boolean;
  /** Standard output and error as they came, less the middle of a very long one. */
  output: string;
  ms: number;
}

/** What the configuration lets through from the host. */
export interface Passage {
  env: readonly string[];
  paths: readonly string[];
  ports: readonly number[];
  commandMinutes: number;
}

export type Environment = Record<string, string | undefined>;

export interface Runner {
  readonly confined: boolean;
  /** The variables that `sandbox.env` passes in. */
  readonly passed?: Readonly<Record<string, string>>;
  /** Where commands see the tree, which absolute paths in their reports start with. */
  rootOf(place: Place): string;
  /** Rejects only when the signal aborts or the runner itself is broken. */
  run(invocation: Invocation): Promise<CommandResult>;
}

export function shellQuote(word: string): string {
  return /^[\w./@:+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
