import type { RefUpdate } from "../git/remote.ts";
import type { Entry } from "../run/events.ts";

export interface StoredLog {
  entries: readonly Entry[];
  /** Names this state of the log; undefined when there is no log yet. */
  version: string | undefined;
}

export interface RunStore {
  load(run: number): Promise<StoredLog>;
  /** Every run's log. One that cannot be read is an error, never skipped. */
  loadAll(): Promise<Map<number, StoredLog>>;
  /**
   * Appends entries and moves refs, all or nothing. Gives the new log, or undefined if the log or one of the refs
   * had moved.
   */
  append(
    run: number,
    to: StoredLog,
    entries: readonly Entry[],
    refs: readonly RefUpdate[],
  ): Promise<StoredLog | undefined>;
}
