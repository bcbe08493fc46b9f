import { setImmediate as promisesSettled } from "node:timers/promises";

export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** Virtual time. It stands still while any promise can go on, and then jumps to the next timer. */
export class Time {
  readonly start = Date.UTC(2030, 0, 10);
  now = this.start;
  /** Soonest first, and in order of arrival within one millisecond. */
  readonly #timers: { at: number; fire: () => void }[] = [];

  /** Gives a function that calls it off. */
  after(ms: number, fire: () => void): () => void {
    const timers = this.#timers;
    const timer = { at: this.now + Math.max(1, Math.ceil(ms)), fire };
    timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      if (timers.includes(timer)) timers.splice(timers.indexOf(timer), 1);
    };
  }

  /** Runs until no timer is left, and says whether that came before `isTooLong`. */
  async run(isTooLong: (fired: number) => boolean): Promise<boolean> {
    for (let fired = 0; !isTooLong(fired); fired += 1) {
      await promisesSettled();
      const timer = this.#timers.shift();
      if (!timer) return true;
      this.now = timer.at;
      timer.fire();
    }
    return false;
  }
}
