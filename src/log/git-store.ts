import { randomUUID } from "node:crypto";
import type { Clock } from "../core/clock.ts";
import { withRetries } from "../core/retry.ts";
import type { RefUpdate, Remote } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import type { Entry } from "../run/events.ts";
import { RUNS_PREFIX } from "../run/identity.ts";
import { readEntries, writeEntries } from "../run/serialise.ts";
import type { RunStore, StoredLog } from "./store.ts";
import { TURNS, Turnstile } from "./turnstile.ts";

const FILE = "log.jsonl";
/** A step that waits for money holds its conversation open, and a verdict holds up a merge. */
const URGENT = ["step.extended", "gate.judged"];

/** Keeps each run's log on an orphan ref of the repository itself. */
export class GitStore implements RunStore {
  readonly #repository: Repository;
  readonly #remote: Remote;
  readonly #clock: Clock;
  readonly #turnstile: Turnstile;
  readonly #known = new Map<number, StoredLog>();

  /** `repository` borrows the code's objects. The code's repository, which sandboxes see, never holds a log. */
  constructor(repository: Repository, remote: Remote, clock: Clock, turnstile: Turnstile = new Turnstile(clock)) {
    this.#turnstile = turnstile;
    this.#repository = repository;
    this.#remote = remote;
    this.#clock = clock;
  }

  async load(run: number): Promise<StoredLog> {
    const ref = `${RUNS_PREFIX}${run}`;
    const listed = await this.#list([ref, `${TURNS}*`]);
    const version = listed.get(ref);
    this.#turnstile.notice(listed);
    if (version) await withRetries(this.#clock, () => this.#remote.fetchCommits(this.#repository, [version]));
    return this.#read(run, version);
  }

  async loadAll(): Promise<Map<number, StoredLog>> {
    const logs = new Map<number, StoredLog>();
    for (const [ref, version] of await this.#fetch(`${RUNS_PREFIX}*`)) {
      const run = Number(ref.slice(RUNS_PREFIX.length));
      if (Number.isInteger(run)) logs.set(run, await this.#read(run, version));
    }
    return logs;
  }

  async append(
    run: number,
    to: StoredLog,
    added: readonly Entry[],
    refs: readonly RefUpdate[],
  ): Promise<StoredLog | undefined> {
    const ref = `${RUNS_PREFIX}${run}`;
    const entries = [...to.entries, ...added];
    const tree = await this.#repository.editTree(undefined, { [FILE]: writeEntries(entries) });
    // Pushing the commit that a ref already holds succeeds, so without a nonce two claimants could both win.
    const message = `${added.map(({ event }) => event.type).join(", ")}\n\nNonce: ${randomUUID()}\n`;
    const version = await this.#repository.commit(tree, to.version ? [to.version] : [], message);

    const updates = [{ ref, commit: version, expected: to.version ?? null }, ...refs];
    const push = async (claim: RefUpdate[]): Promise<boolean> => {
      let attempts = 0;
      const pushed = await withRetries(this.#clock, () => {
        attempts += 1;
        return this.#remote.push(this.#repository, [...updates, ...claim]);
      });
      return pushed || (attempts > 1 && this.#holds(ref, version));
    };
    const isUrgent = added.some(({ event }) => URGENT.includes(event.type));
    if (!(await this.#turnstile.pass({ commit: version, isUrgent }, () => this.#list([`${TURNS}*`]), push)))
      return undefined;
    this.#known.set(run, { entries, version });
    return { entries, version };
  }

  /** An earlier attempt may have gone through although its reply was lost. */
  async #holds(ref: string, version: string): Promise<boolean> {
    const current = (await this.#fetch(ref)).get(ref);
    return current !== undefined && this.#repository.contains(current, version);
  }

  #list(refs: readonly string[]): Promise<Map<string, string>> {
    return withRetries(this.#clock, () => this.#remote.list(this.#repository, refs));
  }

  #fetch(ref: string): Promise<Map<string, string>> {
    return withRetries(this.#clock, () => this.#remote.fetch(this.#repository, [ref]));
  }

  async #read(run: number, version: string | undefined): Promise<StoredLog> {
    if (!version) return { entries: [], version };
    const known = this.#known.get(run);
    if (known?.version === version) return known;
    const log = {
      entries: readEntries(`${RUNS_PREFIX}${run}`, (await this.#repository.readFile(version, FILE)) ?? ""),
      version,
    };
    this.#known.set(run, log);
    return log;
  }
}
