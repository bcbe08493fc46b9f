import type { Clock } from "../core/clock.ts";
import type { Crowd, Host } from "./host.ts";

/** GitHub advises at most six pushes a minute for a repository. A job that waits for a model makes about one. */
const FEW_JOBS = 6;
/** Five a minute, which leaves room for the pushes that cannot wait: verdicts, and more money for a running step. */
const PUSH_MS = 12_000;
const PROGRESS_MS = 60_000;
/** Each count costs a request, and issues that are labelled together start within seconds of each other. */
const RECOUNT_MS = [5000, 20_000, 80_000, 600_000];

/** Shares a repository's limits among its work jobs. With only a few of them, nothing ever waits. */
export class Pace {
  readonly #host: Pick<Host, "crowd">;
  readonly #clock: Clock;
  readonly #signal: AbortSignal;
  #crowd: Crowd = { jobs: 1, ahead: 0 };
  #counts = 0;
  #countAt = 0;
  #pushedAt: number | undefined;

  constructor(host: Pick<Host, "crowd">, clock: Clock, signal: AbortSignal) {
    this.#host = host;
    this.#clock = clock;
    this.#signal = signal;
  }

  /** The least time between two reports of progress, each of which costs several requests. */
  get progressMs(): number {
    return this.#isCrowded() ? this.#crowd.jobs * PROGRESS_MS : 0;
  }

  /** Runs that begin together take their first turns one after another. */
  async firstTurn(): Promise<void> {
    await this.#count();
    await this.#wait(this.#crowd.ahead * PUSH_MS);
  }

  /** Waits until this job may push again. Whatever ends meanwhile goes into that one push. */
  async turn(): Promise<void> {
    if (this.#pushedAt === undefined) return;
    await this.#wait(this.#pushedAt + this.#crowd.jobs * PUSH_MS - this.#clock.now());
  }

  pushed(): void {
    this.#pushedAt = this.#clock.now();
    void this.#count();
  }

  async #wait(ms: number): Promise<void> {
    if (this.#isCrowded() && ms > 0) await this.#clock.sleep(ms, this.#signal).catch(() => {});
  }

  #isCrowded(): boolean {
    return this.#crowd.jobs > FEW_JOBS;
  }

  /** A count that fails leaves the last one standing. */
  async #count(): Promise<void> {
    const now = this.#clock.now();
    if (now < this.#countAt) return;
    this.#countAt = now + (RECOUNT_MS[Math.min(this.#counts++, RECOUNT_MS.length - 1)] ?? 0);
    this.#crowd = (await this.#host.crowd?.().catch(() => undefined)) ?? this.#crowd;
  }
}
