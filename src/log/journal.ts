import pLimit from "p-limit";
import type { Clock } from "../core/clock.ts";
import { PdlcError } from "../core/errors.ts";
import { maskData, masker } from "../core/mask.ts";
import type { RefUpdate } from "../git/remote.ts";
import { type Entry, LOG_VERSION, type RunEvent } from "../run/events.ts";
import { fold, type RunState } from "../run/state.ts";
import type { RunStore, StoredLog } from "./store.ts";

const ATTEMPTS = 12;

/** The state of a journal or a draft whose run is known to have begun. */
export function stateOf({ state }: { state: RunState | undefined }): RunState {
  if (!state)
    throw new PdlcError("The run's log was deleted while pdlc worked on it.", "Comment `/pdlc start` to begin again.");
  return state;
}

/** Events and ref updates that will be written together, and the state that they would lead to. */
export class Draft {
  readonly entries: Entry[] = [];
  readonly refs = new Map<string, RefUpdate>();
  /** True when an earlier draft lost a race, so what it knew of the branches may be out of date. */
  readonly isRetry: boolean;
  state: RunState | undefined;
  readonly #before: readonly Entry[];
  readonly #stamp: (event: RunEvent) => Entry;

  constructor(
    before: readonly Entry[],
    state: RunState | undefined,
    stamp: (event: RunEvent) => Entry,
    isRetry: boolean,
  ) {
    this.#before = before;
    this.#stamp = stamp;
    this.state = state;
    this.isRetry = isRetry;
  }

  add(...events: RunEvent[]): void {
    if (events.length === 0) return;
    this.entries.push(...events.map(this.#stamp));
    this.state = fold([...this.#before, ...this.entries]);
  }

  /** A ref that moves twice in one draft must still hold what it held before the first move. */
  move(update: RefUpdate): void {
    const earlier = this.refs.get(update.ref);
    // A step's own branch that is made and deleted in one draft never reaches the remote.
    if (earlier?.commit && earlier.expected === undefined && !update.commit) this.refs.delete(update.ref);
    else this.refs.set(update.ref, earlier ? { ...earlier, commit: update.commit } : update);
  }
}

/** One run's log, as this process knows it. */
export class Journal {
  readonly run: number;
  state: RunState | undefined;
  readonly #store: RunStore;
  readonly #clock: Clock;
  readonly #mask: (text: string) => string;
  readonly #oneAtATime = pLimit(1);
  #log: StoredLog = { entries: [], version: undefined };

  constructor(run: number, store: RunStore, clock: Clock, secrets: readonly string[] = []) {
    this.run = run;
    this.#store = store;
    this.#clock = clock;
    this.#mask = masker(secrets);
  }

  reload(): Promise<RunState | undefined> {
    return this.#oneAtATime(async () => this.#take(await this.#store.load(this.run)));
  }

  /** Writes what `write` drafts. If another writer came first, it drafts again from the newer state. */
  commit(write: (draft: Draft) => void | Promise<void>): Promise<RunEvent[]> {
    return this.#oneAtATime(async () => {
      for (let attempt = 1; attempt <= ATTEMPTS; attempt += 1) {
        const draft = new Draft(this.#log.entries, this.state, (event) => this.#stamp(event), attempt > 1);
        await write(draft);
        if (draft.entries.length === 0) return [];
        const log = await this.#store.append(this.run, this.#log, draft.entries, [...draft.refs.values()]);
        if (log) {
          this.#take(log);
          return draft.entries.map(({ event }) => event);
        }
        await this.#clock.sleep(this.#clock.jitter() * 100 * (attempt - 1) ** 2);
        this.#take(await this.#store.load(this.run));
      }
      throw new Error(`The log of run ${this.run} could not be written in ${ATTEMPTS} attempts.`);
    });
  }

  #take(log: StoredLog): RunState | undefined {
    if (log.version !== this.#log.version) this.state = fold(log.entries);
    this.#log = log;
    return this.state;
  }

  /** The log is as public as the repository, and all that pdlc says is rendered from it. */
  #stamp(event: RunEvent): Entry {
    return { v: LOG_VERSION, at: this.#clock.now(), event: maskData(event, this.#mask) };
  }
}
