// What pdlc asks of GitHub, whose limits all of a repository's runs share.
import { setTimeout as sleep } from "node:timers/promises";
import { FEATURE, type Script, TWEAK } from "../support/script.ts";
import { LOYALTY_ISSUE } from "../support/shop.ts";
import { openWorld, type World } from "../support/world.ts";

const SETTLE_MS = 25_000;
const IDLE_MS = 30_000;
const CROWD = 20;
const CROWD_MINUTES = 2;

/** An answer of 304 costs nothing of the hourly limit. */
const counted = ({ github }: World) => github.requests.filter(({ job, status }) => job && status !== 304).length;

async function within<T>(script: Script, use: (world: World) => Promise<T>, latencyMs = 2000): Promise<T> {
  const world = await openWorld({ script, latencyMs });
  return use(world).finally(() => world.close());
}

/** A whole run, from the label to the green gate. */
async function whole(world: World) {
  await world.start();
  if (world.gate()?.state !== "success") throw new Error(`The run did not finish: ${world.lastSaid()}`);
  return { requests: counted(world), pushes: world.github.pushes.length };
}

/** While a worker only waits for the model. */
async function idle(world: World) {
  world.script.actor = () => new Promise(() => {});
  await world.maya.openIssue({ ...LOYALTY_ISSUE, labels: ["pdlc"] });
  await world.github.until(() => world.asked("actor").length);
  await sleep(SETTLE_MS);
  const before = { requests: counted(world), pushes: world.github.pushes.length };
  await sleep(IDLE_MS);
  return { requests: counted(world) - before.requests, pushes: world.github.pushes.length - before.pushes };
}

/** The first minutes of issues that are all labelled at once. The simulation follows them to their end. */
async function crowd(world: World) {
  const issues = [];
  for (let made = 0; made < CROWD; made++) issues.push(await world.maya.openIssue({ title: `Points ${made}` }));
  await Promise.all(issues.map((issue) => world.maya.label(issue, "pdlc")));
  await world.github.until(() => world.github.pushes.length);
  await sleep(CROWD_MINUTES * 60_000);
  return { requests: counted(world), pushes: world.github.pushes.length };
}

export async function benchTraffic() {
  return {
    traffic: {
      "one tweak": await within(TWEAK, whole),
      "one feature": await within(FEATURE, whole),
      [`idle for ${IDLE_MS / 1000} s`]: await within(TWEAK, idle, 0),
      [`${CROWD} issues, first ${CROWD_MINUTES} min`]: await within(TWEAK, crowd),
    },
  };
}
