import { createHash } from "node:crypto";
import { wall } from "../fakes/github/hub.ts";
import { dice as diceOf } from "./dice.ts";
import { Faults, type KillPoint } from "./faults.ts";
import { openServer } from "./github.ts";
import { runJob } from "./jobs.ts";
import { begin, meddle, oblige } from "./people.ts";
import { isFinished, SAFETY } from "./promises.ts";
import { gateOn, pullIn, statusText } from "./sight.ts";
import { filesOf, type Story, storyOf } from "./story.ts";
import { HOUR, SECOND, Time } from "./time.ts";
import { Truth, type World } from "./world.ts";

const MOST_TIMERS = 100_000;
const MOST_RUNS = 400;
const MOST_ROUNDS = 30;
/** One schedule in this many has no fault but a single kill. In turn, these fall before and after every write of a story. */
const SINGLE_KILLS = 4;

export interface Violation {
  /** Its number, from 1 to 6. */
  promise: number;
  what: string;
}

export type Outcome = Awaited<ReturnType<typeof simulate>>;

const killPoints = new Map<string, number>();

/** One schedule. The same seed and number always give the same one. */
export async function runSchedule(seed: string, number: number): Promise<Outcome> {
  if (number % SINGLE_KILLS !== 0) return simulate(`${seed}/${number}`);
  for (let point = number / SINGLE_KILLS - 1, turn = 0; ; turn += 1) {
    const story = `${seed}/story ${turn}`;
    if (!killPoints.has(story)) killPoints.set(story, (await simulate(story, -1)).killPoints);
    if (point < killPoints.get(story)!) return simulate(story, point);
    point -= killPoints.get(story)!;
  }
}

export async function openWorld(seed: string, only?: KillPoint, given: Partial<Story> = {}): Promise<World> {
  const [dice, time, trace] = [diceOf(seed), new Time(), [] as string[]];
  const story = { ...storyOf(dice), ...given };
  wall.now = () => time.now;
  const world: World = {
    ...(await openServer(filesOf(story), (_hub, _options, assignment) => runJob(world, assignment))),
    story,
    dice,
    time,
    trace,
    faults: new Faults(dice, only),
    truth: new Truth(story.limits.budgetUsd),
    weather: { downUntil: 0, limitedUntil: 0 },
    onWrite() {},
    note: (line) => void trace.push(`${((time.now - time.start) / SECOND).toFixed(3).padStart(11)} ${line}`),
  };
  world.note(JSON.stringify(story));
  return world;
}

async function simulate(seed: string, only?: KillPoint) {
  const world = await openWorld(seed, only);
  const { hub, trace, faults } = world;
  const crash = (error: unknown) => void hub.crashes.push(error);
  process.on("unhandledRejection", crash);
  if (only === undefined) storm(world);
  await begin(world);
  const violations = await live(world).finally(() => process.off("unhandledRejection", crash));
  for (const error of hub.crashes) violations.push({ promise: 6, what: `Nothing caught ${(error as Error).stack}` });
  const digest = createHash("sha256").update(trace.join("\n")).digest("hex");
  return { violations, trace, digest, struck: faults.struck, killPoints: faults.killPoints };
}

/** Runs until no job is left, and says whether that ever comes. */
export function settle({ time, actions }: World): Promise<boolean> {
  return time.run((fired) => fired > MOST_TIMERS || actions.runs.length > MOST_RUNS);
}

/** Lets the faults pass. Then the maintainer does what she is asked, until the run is finished. */
export async function live(world: World): Promise<Violation[]> {
  const { time, actions, faults } = world;
  const stuck = (what: string) => [...broken(world), { promise: 6, what }];
  let isSwept = false;
  for (let round = 1; round <= MOST_ROUNDS; round += 1) {
    const isRested = await settle(world);
    faults.isOver ||= Object.keys(faults.struck).length > 0;
    // The daily sweep runs once after the faults, so that it cannot hide a wake-up which pdlc itself forgets later.
    if (faults.isOver && !isSwept) time.after(24 * HOUR, () => void actions.schedule());
    isSwept = faults.isOver;
    if (!isRested || !(await settle(world))) return stuck("the jobs never come to rest");
    const violations = broken(world);
    if (violations.length > 0 || isFinished(world)) return violations;
    if (!(await oblige(world))) return stuck(`the run has stopped, and asks for nothing: ${standing(world)}`);
  }
  return [{ promise: 6, what: `the run does not finish, however often it is obliged: ${standing(world)}` }];
}

function storm(world: World): void {
  const { time, dice, hub, faults } = world;
  const end = dice.between(60, 200 + 40 * world.story.batches.length) * SECOND;
  for (let at = dice.between(5, 30) * SECOND; at < end; at += dice.between(500, 60 * SECOND))
    time.after(at, () => void meddle(world));
  // Races are likeliest where one job hands over to the next, so she also acts on those moments.
  world.onWrite = (name) => {
    if (!faults.isOver && dice.chance(/dispatches|POST \/pulls$|statuses/.test(name) ? 0.3 : 0.03))
      time.after(dice.between(1, 12 * SECOND), () => void meddle(world));
  };
  time.after(end, () => {
    faults.isOver = true;
    world.note("The faults stop.");
  });
  const [hear] = hub.listeners.splice(0);
  hub.listeners.push(async (event) => {
    const deliver = () => time.after(dice.between(1, 60) * SECOND, () => void hub.inTurn(() => hear!(event)));
    if (event.by.job || event.name === "push") return hear!(event);
    if (faults.strikes("delivery lost")) return world.note(`FAULT delivery lost: ${event.name}`);
    if (faults.strikes("delivery doubled")) deliver();
    return faults.strikes("delivery reordered") ? void deliver() : hear!(event);
  });
}

function broken(world: World): Violation[] {
  return SAFETY.flatMap((check, index) => check(world).map((what) => ({ promise: index + 1, what })));
}

function standing(world: World): string {
  const pull = pullIn(world);
  const status = statusText(world)?.split("\n")[1] ?? "no status comment";
  return pull
    ? `${pull.state}${pull.draft ? " draft" : ""}, gate ${gateOn(world, pull.headSha)}, ${status}`
    : "no pull request";
}
