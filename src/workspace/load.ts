import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Runner } from "../sandbox/runner.ts";

/** One agent's commands follow each other more closely than this. */
const LULL_MS = 30;

/** Counts the commands that a runner has under way. */
export class Load {
  readonly runner: Runner;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #running = 0;

  constructor(runner: Runner) {
    this.runner = {
      ...runner,
      run: (invocation) => {
        this.#running += 1;
        return runner.run(invocation).finally(() => {
          this.#running -= 1;
          this.#events.emit("ended");
        });
      },
    };
  }

  /** Resolves once fewer than `most` commands run, and not merely between two of them. */
  async below(most: number, signal: AbortSignal): Promise<void> {
    do {
      while (this.#running >= most) await once(this.#events, "ended", { signal });
      await sleep(LULL_MS, undefined, { signal });
    } while (this.#running >= most);
  }
}
