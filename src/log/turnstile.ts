import type { Clock } from "../core/clock.ts";
import type { RefUpdate } from "../git/remote.ts";

/** A turn is a ref named for its span of time, so only one push can make it. */
export const TURNS = "refs/pdlc/turns/";

/** GitHub advises at most six pushes a minute for a repository, and no minute touches more than six of these. */
const TURN_MS = 12_000;
/** A push that began later could land in the next turn. */
const OPEN_MS = 8000;
const URGENT_MS = 2000;
const MINUTE_MS = 60_000;
/** A crowd is taken to be there until no turn has been used for this long. */
const MEMORY_MS = 5 * MINUTE_MS;
/** After a wait this long, a job tries as early in a turn as any other. */
const SENIOR_MS = 8 * MINUTE_MS;
/** After these a job goes without a turn. The publish job has ten minutes in all. */
const PATIENCE_MS = { urgent: 5 * MINUTE_MS, plain: 30 * MINUTE_MS };
/** A job that has lost sits out up to this many turns, so that few try at once. */
const MOST_SKIPPED = 5;

/** Lets the jobs of a crowded repository push one at a time. They meet only in git, which costs no request. */
export class Turnstile {
  readonly #clock: Clock;
  readonly #signal: AbortSignal | undefined;
  #crowdSeenAt = Number.NEGATIVE_INFINITY;

  /** A job that is told to stop has seconds left, and waits no more. */
  constructor(clock: Clock, signal?: AbortSignal) {
    this.#clock = clock;
    this.#signal = signal;
  }

  get isCrowded(): boolean {
    return this.#clock.now() < this.#crowdSeenAt + MEMORY_MS;
  }

  /** Begins to take turns. Other jobs see the first one, and follow. */
  engage(): void {
    this.#crowdSeenAt = this.#clock.now();
  }

  /** Learns from a listing of refs whether others are taking turns. */
  notice(refs: ReadonlyMap<string, string>): void {
    const times = turnsIn(refs).map((ref) => Number(ref.slice(TURNS.length)) * TURN_MS);
    const past = times.filter((at) => at <= this.#clock.now() + TURN_MS);
    this.#crowdSeenAt = Math.max(this.#crowdSeenAt, ...past);
  }

  /** Calls `push` with the updates that claim a turn, until it has had one. Says whether the push went through. */
  async pass(
    { commit, isUrgent }: { commit: string; isUrgent: boolean },
    list: () => Promise<ReadonlyMap<string, string>>,
    push: (claim: RefUpdate[]) => Promise<boolean>,
  ): Promise<boolean> {
    if (!this.isCrowded) return push([]);
    const clock = this.#clock;
    const since = clock.now();
    const patienceMs = PATIENCE_MS[isUrgent ? "urgent" : "plain"];
    for (let skipped = 0; clock.now() < since + patienceMs; ) {
      const turn = await this.#awaitTurn(skipped, placeInTurn(isUrgent, clock.now() - since, clock.jitter()));
      if (this.#signal?.aborted) break;
      const ref = `${TURNS}${turn}`;
      const taken = await list();
      this.notice(taken);
      if (!taken.has(ref)) {
        const spent = turnsIn(taken).map((old) => ({ ref: old, commit: undefined, expected: taken.get(old) }));
        if (await push([{ ref, commit, expected: null }, ...spent])) return true;
        // With the turns unchanged, it was the log or a branch that had moved.
        if (turnsIn(await list()).every((one) => taken.has(one))) return false;
      }
      skipped = isUrgent ? 0 : Math.floor(clock.jitter() * (MOST_SKIPPED + 1));
    }
    return push([]);
  }

  async #awaitTurn(skipped: number, placeMs: number): Promise<number> {
    const now = this.#clock.now();
    const turn = Math.ceil((now - placeMs) / TURN_MS) + skipped;
    await this.#clock.sleep(turn * TURN_MS + placeMs - now, this.#signal).catch(() => {});
    return turn;
  }
}

/** How far into a turn a job tries: urgent ones first, then those that have waited longest. */
function placeInTurn(isUrgent: boolean, waitedMs: number, chance: number): number {
  if (isUrgent) return chance * URGENT_MS;
  const youth = Math.max(0, 1 - waitedMs / SENIOR_MS);
  return URGENT_MS + (OPEN_MS - URGENT_MS) * (0.6 * youth + 0.4 * chance);
}

function turnsIn(refs: ReadonlyMap<string, string>): string[] {
  return [...refs.keys()].filter((ref) => ref.startsWith(TURNS));
}
