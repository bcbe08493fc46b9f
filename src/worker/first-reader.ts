import type { Agent } from "../agents/agent.ts";
import type { Clock } from "../core/clock.ts";
import { sum } from "../core/lists.ts";
import { digest } from "../core/text.ts";
import type { RunState } from "../run/state.ts";

/** A shorter prefix is not cached at all. */
const LONG_CHARACTERS = 4096;
const LONGEST_WAIT_MS = 10_000;
const SHARE_OF_WORK = 1 / 50;

/** Lets one of the agents that share a long prefix go first: the others find it cached once that one's answer begins. */
export class FirstReader {
  readonly #clock: Clock;
  readonly #cached = new Map<string, AbortSignal>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The first to come is given the function to call when its answer begins. Any other waits for that. */
  async takeTurn(
    { modelId, system, pack, shared = [] }: Pick<Agent<unknown>, "modelId" | "system" | "pack" | "shared">,
    state: RunState,
    signal: AbortSignal,
  ): Promise<(() => void) | undefined> {
    const common = pack.slice(0, pack.findIndex((part) => shared.includes(part)) + 1 || pack.length);
    const prefix = [modelId, system, ...common.filter((part) => typeof part === "string")].join("\n");
    if (prefix.length < LONG_CHARACTERS) return undefined;
    const key = digest(prefix);
    const cached = this.#cached.get(key);
    if (cached) {
      await this.#clock.sleep(patienceMs(state), AbortSignal.any([cached, signal])).catch(() => {});
      return undefined;
    }
    const begun = new AbortController();
    this.#cached.set(key, begun.signal);
    return () => begun.abort();
  }
}

/** The time that the run's steps have taken shows how slow its model is, so the wait stays small beside the work. */
function patienceMs({ steps }: RunState): number {
  const workedMs = sum(steps.map(({ started, ended = started }) => ended.at - started.at));
  return Math.min(LONGEST_WAIT_MS, workedMs * SHARE_OF_WORK);
}
