// Replays the shape of a published run of three features: 51 minutes and then 37, beside 30.
import { setTimeout as sleep } from "node:timers/promises";
import { type Asked, finish } from "../fakes/claude/index.ts";
import { featuresScript, moduleOf, pullFor, titleOf } from "../support/features.ts";
import { ANALYSIS, DESIGN, type Line, once, task } from "../support/script.ts";
import { openWorld } from "../support/world.ts";

export interface FeatureFigures {
  /** The model time of the longest chain: the first feature's and then the second's. */
  chainSeconds: number;
  /** From the first label until every feature has converged, with all of pdlc's jobs, tests and pushes. */
  seconds: number;
  overChain: number;
}

const MINUTES: Record<string, number> = { first: 51, second: 37, beside: 30 };

/** Each feature takes the full path. Its model time is shared by three roles that work one after another. */
export async function benchFeatures(secondsPerMinute = 1): Promise<FeatureFigures> {
  const slow =
    (nameOf: (asked: Asked) => string, line: Line): Line =>
    async (asked) => {
      await sleep((MINUTES[nameOf(asked)]! * secondsPerMinute * 1000) / 3);
      return line(asked);
    };
  const script = featuresScript({ first: [], second: ["first"], beside: [] });
  const requirement = { title: "A rate", story: "As the owner, I want a rate.", criteria: ["The shop shall give it."] };
  const design = (name: string) => ({ ...DESIGN, tasks: [task(`Add ${name}`, name, ["1.1"])] });
  const world = await openWorld({
    script: {
      ...script,
      triage: once([finish({ path: "full", reason: "A new capability." })]),
      analyst: slow(titleOf, once([finish({ ...ANALYSIS, requirements: [requirement] })])),
      architect: slow(
        titleOf,
        once((asked) => [finish(design(titleOf(asked)))]),
      ),
      actor: slow(moduleOf, script.actor!),
    },
  });
  try {
    const { maya } = world;
    const [first, second, beside] = [1, 2, 3];
    for (const title of Object.keys(MINUTES)) await maya.openIssue({ title });
    await maya.markBlocked(second, first);
    const start = Date.now();
    for (const issue of [first, second, beside]) await maya.label(issue, "pdlc");
    await world.settle();

    const ends = [];
    for (const issue of [first, second, beside]) {
      const finished = (await world.events(issue)).findLast(({ event }) => event.type === "run.finished");
      if (!finished) throw new Error(`Issue ${issue} did not converge: ${world.lastSaid(issue)}`);
      ends.push(finished.at);
    }
    if (pullFor(world, second).base !== pullFor(world, first).head) throw new Error("The second is not on the first.");
    const chainSeconds = (MINUTES.first! + MINUTES.second!) * secondsPerMinute;
    const seconds = (Math.max(...ends) - start) / 1000;
    return { chainSeconds, seconds, overChain: seconds / chainSeconds };
  } finally {
    await world.close();
  }
}
