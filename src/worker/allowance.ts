import pLimit from "p-limit";
import type { Meter } from "../agents/meter.ts";

/** One step's money. No request is sent unless its worst case is already reserved in the log. */
export class Allowance implements Meter {
  spentUsd = 0;
  /** The least with which the step would have got past the request that was refused. */
  neededUsd = 0;
  #grantedUsd: number;
  #heldUsd = 0;
  readonly #extend: (shortUsd: number) => Promise<number | undefined>;
  readonly #isLogged: Promise<boolean> | true;
  readonly #oneAtATime = pLimit(1);

  /** `isLogged` says, once that is known, whether the log took the first reservation. */
  constructor(
    grantedUsd: number,
    extend: (shortUsd: number) => Promise<number | undefined>,
    isLogged?: Promise<boolean>,
  ) {
    this.#isLogged = isLogged ?? true;
    this.#grantedUsd = grantedUsd;
    this.#extend = extend;
  }

  reserve(worstCaseUsd: number): Promise<boolean> {
    return this.#oneAtATime(async () => {
      if (!(await this.#isLogged)) return false;
      const wanted = this.spentUsd + this.#heldUsd + worstCaseUsd;
      if (wanted > this.#grantedUsd) {
        const more = await this.#extend(wanted - this.#grantedUsd);
        if (more === undefined) {
          this.neededUsd = Math.max(this.neededUsd, wanted);
          return false;
        }
        this.#grantedUsd += more;
      }
      this.#heldUsd += worstCaseUsd;
      return true;
    });
  }

  settle(worstCaseUsd: number, actualUsd: number): void {
    this.#heldUsd -= worstCaseUsd;
    this.spentUsd += actualUsd;
  }
}
