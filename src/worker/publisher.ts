import type { Clock } from "../core/clock.ts";
import { explain } from "../core/errors.ts";
import { withRetries } from "../core/retry.ts";

/** GitHub counts every edit against its limits, and nobody needs a status more often than this. */
const PAUSE_MS = 5000;

/** Publishes in the background, so that no step waits for GitHub. Only the newest state is ever written. */
export class Publisher {
  readonly #publish: () => Promise<void>;
  readonly #clock: Clock;
  readonly #report: (line: string) => void;
  readonly #pauseMs: () => number;
  readonly #closing = new AbortController();
  #isStale = false;
  #loop: Promise<void> | undefined;

  constructor(publish: () => Promise<void>, clock: Clock, report: (line: string) => void, pauseMs = (): number => 0) {
    this.#pauseMs = pauseMs;
    this.#publish = publish;
    this.#clock = clock;
    this.#report = report;
  }

  poke(): void {
    this.#isStale = true;
    this.#loop ??= this.#catchUp();
  }

  /** Writes the final state, and fails if it cannot. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#loop;
    await withRetries(this.#clock, this.#publish);
  }

  async #catchUp(): Promise<void> {
    const { signal } = this.#closing;
    do {
      this.#isStale = false;
      await this.#publish().catch((error: unknown) => {
        this.#isStale = true;
        this.#report(`Could not publish, and will try again: ${explain(error)}`);
      });
      await this.#clock.sleep(Math.max(PAUSE_MS, this.#pauseMs()), signal).catch(() => {});
    } while (this.#isStale && !signal.aborted);
    this.#loop = undefined;
  }
}
