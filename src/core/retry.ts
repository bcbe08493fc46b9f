import type { Clock } from "./clock.ts";
import { PdlcError } from "./errors.ts";

const ATTEMPTS = 5;

/** Repeats something that is safe to repeat, with growing pauses. A fault that a person must mend is not retried. */
export async function withRetries<T>(clock: Clock, attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof PdlcError || tries === ATTEMPTS) throw error;
      await clock.sleep(250 * 3 ** (tries - 1));
    }
  }
}
