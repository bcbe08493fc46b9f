import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { withBundle } from "./load.ts";
import type { Safeguard } from "./safeguards.ts";
import type { Outcome } from "./schedule.ts";

const THREAD = `
  const { parentPort, workerData: { url, seed } } = require("node:worker_threads");
  parentPort.on("message", async (number) => parentPort.postMessage(await (await import(url)).runSchedule(seed, number)));`;

export interface Soak {
  seed: string;
  numbers: readonly number[];
  threads: number;
  without?: Safeguard;
  /** Ends the soak early. */
  until?: (outcome: Outcome) => boolean;
}

/** Runs schedules, and gives each one's outcome in order of number. */
export function soak({ seed, numbers, threads, without, until }: Soak): Promise<(Outcome & { number: number })[]> {
  return withBundle(without, async (url) => {
    const left = [...numbers];
    const outcomes: (Outcome & { number: number })[] = [];
    const lane = async () => {
      const thread = new Worker(THREAD, { eval: true, workerData: { url, seed }, execArgv: [], env: {} });
      try {
        for (let number = left.shift(); number; number = left.shift()) {
          thread.postMessage(number);
          const [outcome] = await once(thread, "message");
          outcomes.push({ ...outcome, number, trace: numbers.length === 1 ? outcome.trace : [] });
          if (until?.(outcome)) left.length = 0;
        }
      } finally {
        await thread.terminate();
      }
    };
    await Promise.all(Array.from({ length: Math.min(threads, numbers.length) }, lane));
    return outcomes.sort((one, other) => one.number - other.number);
  });
}

export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

/** The first schedule that breaks a safeguard's promise once it is taken out. */
export async function firstCatch(options: Soak & { without: Safeguard }) {
  const breach = ({ violations }: Outcome) => violations.find(({ promise }) => promise === options.without.promise);
  const caught = (await soak({ ...options, until: (outcome) => breach(outcome) !== undefined })).find(breach);
  return caught && { schedule: caught.number, what: breach(caught)!.what };
}

export const replayOf = (seed: string, number: number) => `npm run -s soak -- --seed ${seed} --only ${number}`;
