// Faults that the simulation has found, each staged by hand so that it outlives a change to the schedules.
import { expect, test } from "vitest";
import { accessLookup } from "../../src/github/authority.ts";
import { listen } from "../../src/github/inbox.ts";
import { fold } from "../../src/run/state.ts";
import { siteOf } from "./github.ts";
import { begin, command } from "./people.ts";
import { live, openWorld, settle } from "./schedule.ts";
import { gateOn, keyOf, logOf, ownComments, pullIn } from "./sight.ts";
import type { Story } from "./story.ts";
import { SOUND_WIRE, type Wire } from "./wire.ts";
import type { World } from "./world.ts";
import { batch } from "../support/log.ts";

const BRANCH = "pdlc/1-points";
const CALM: Partial<Story> = {
  subject: "issue",
  path: "tweak",
  batches: [batch("b1")],
  hasContext: true,
  limits: { budgetUsd: 20, width: 1, jobs: 1, jobMinutes: 300 },
  lifecycle: { pauseAfterPlanning: false, qa: true },
  slowness: 0,
  mishap: 0,
};

/** Runs until the jobs rest. `act` comes once, right after the first write that matches `<job> <run>: <write>`. */
async function stage(cue?: RegExp, act?: (world: World, writer: { kill(): void }) => unknown) {
  const world = await openWorld("scene", -1, CALM);
  world.faults.isOver = true;
  world.onWrite = (name, writer) => {
    if (!cue?.test(`${writer.name}: ${name}`)) return;
    cue = undefined;
    act!(world, writer);
  };
  await begin(world);
  await settle(world);
  expect(cue, "the cue came").toBeUndefined();
  return world;
}

const failedJobs = ({ actions }: World) => actions.jobs.filter(({ conclusion }) => conclusion === "failure");

test("what a force-push drops is kept on a ref, which a comment names; a rebase needs no word", async () => {
  const world = await stage();
  const { maya, bare } = world;
  const dropped = bare.find(BRANCH)!;
  await maya.commit(BRANCH, { "src/own.js": "mine\n" }, { from: "main", force: true });
  expect(await live(world)).toEqual([]);
  const notices = () => ownComments(world).filter((one) => keyOf(one)?.startsWith("dropped-"));
  expect(bare.find(`refs/pdlc/kept/1/${dropped}`)).toBe(dropped);
  expect(notices()).toMatchObject([{ body: expect.stringContaining(`origin refs/pdlc/kept/1/${dropped}`) }]);

  await maya.commit(BRANCH, Object.fromEntries(bare.objects.files(bare.find(BRANCH)!)), { from: "main", force: true });
  await settle(world);
  expect([notices().length, gateOn(world, bare.find(BRANCH)!)]).toEqual([1, "success"]);
});

test.each(["triage", "build"])("a force-push during %s is not undone by the step's work", async (kind) => {
  const world = await openWorld("scene", -1, CALM);
  const { maya, bare } = world;
  world.faults.isOver = true;
  let dropped = "";
  world.onWrite = () => {
    if (dropped || !fold(logOf(world))?.steps.some(({ step }) => step.kind === kind)) return;
    dropped = bare.find(BRANCH)!;
    void maya.commit(BRANCH, { "src/own.js": "mine\n" }, { from: "main", force: true });
  };
  await begin(world);
  expect(await live(world)).toEqual([]);
  expect(bare.find(`refs/pdlc/kept/1/${dropped}`)).toBe(dropped);
  expect(bare.objects.history(bare.find(BRANCH)!).has(dropped)).toBe(false);
  expect([...bare.objects.files(bare.find(BRANCH)!).keys()]).toEqual(
    expect.arrayContaining(["src/b1.js", "src/own.js"]),
  );
});

test("a draft that GitHub will not let pdlc mark ready is announced, and a person is asked once", async () => {
  const world = await stage(/POST \/pulls$/, ({ hub }) => (hub.settings.draftsArePeoples = true));
  await command(world, "gate");
  await settle(world);
  const said = (key: string) => ownComments(world).flatMap((one) => (keyOf(one)?.startsWith(key) ? one.body : []));
  expect(failedJobs(world)).toEqual([]);
  expect([pullIn(world)!.draft, gateOn(world, pullIn(world)!.headSha)]).toEqual([true, "success"]);
  expect(said("status")).toEqual([expect.stringContaining("Ready to merge")]);
  expect(said("ready-")).toHaveLength(1);
  expect(said("draft-")).toEqual([expect.stringContaining("Press “Ready for review”")]);
});

test("a branch that is deleted under a step closes the run, and kills no job", async () => {
  const world = await stage(/POST \/statuses/, ({ maya }) => maya.deleteRef(BRANCH));
  expect(failedJobs(world)).toEqual([]);
  expect(ownComments(world)[0]?.body).toContain("Reopen the pull request");
  expect(await live(world)).toEqual([]);
});

test.each<[string, (world: World) => unknown]>([
  ["deleted", ({ maya }) => maya.deleteRef(BRANCH)],
  ["force-pushed", ({ maya }) => maya.commit(BRANCH, { "src/own.js": "mine\n" }, { from: "main", force: true })],
])("a run goes on whose branch is %s before its pull request is logged", async (_how, act) => {
  const world = await openWorld("scene", -1, CALM);
  world.onWrite = (_name, writer) => {
    if (!world.bare.find(BRANCH)) return;
    world.onWrite = () => {};
    writer.kill();
    act(world);
  };
  await begin(world);
  expect(await live(world)).toEqual([]);
});

test("a pull request that a dead job opened is not opened again, and its commands are heard", async () => {
  const world = await stage(/POST \/pulls$/, (scene, writer) => {
    writer.kill();
    void scene.maya.close(2);
    void command(scene, "pause", 1).then(() => command(scene, "resume", 2));
  });
  expect(await live(world)).toEqual([]);
  expect(world.hub.pulls).toHaveLength(1);
});

test.each(["git push", "POST /statuses", "POST /graphql"])(
  "a publish job that dies after %s is made good",
  async (write) => {
    const world = await stage(new RegExp(`^publish.*${write}`), (_world, writer) => writer.kill());
    expect(await live(world)).toEqual([]);
  },
);

test.each(["pending", "error"] as const)("a late %s on a green verdict does not stay", async (state) => {
  const world = await stage();
  await world.maya.setStatus(pullIn(world)!.headSha, { state, context: "pdlc/gate" });
  expect(await live(world)).toEqual([]);
});

test("the sweep leaves a green pull request alone, unless a command on it went unheard", async () => {
  const world = await stage();
  const { actions, hub } = world;
  const before = actions.runs.length;
  expect(await live(world)).toEqual([]);
  expect(actions.runs).toHaveLength(before + 1);

  const listeners = hub.listeners.splice(0);
  await command(world, "status");
  hub.listeners.push(...listeners);
  expect(await live(world)).toEqual([]);
});

test("what a force-push drops is kept even if the pull request is closed before pdlc hears of it", async () => {
  const world = await stage();
  const dropped = world.bare.find(BRANCH)!;
  await world.maya.commit(BRANCH, { "src/own.js": "mine\n" }, { from: "main", force: true });
  await world.maya.close(2);
  await settle(world);
  expect(world.bare.find(`refs/pdlc/kept/1/${dropped}`)).toBe(dropped);
});

test("the sweep finds an unheard command on a closed pull request", async () => {
  const world = await openWorld("scene", -1, { ...CALM, subject: "pull" });
  world.faults.isOver = true;
  await world.maya.close(await begin(world));
  await settle(world);
  const listeners = world.hub.listeners.splice(0);
  await command(world, "status");
  world.hub.listeners.push(...listeners);
  expect(await live(world)).toEqual([]);
});

test("of two leads, only one writes at a time", async () => {
  const world = await stage(/^work.*git push/, ({ maya }) => maya.dispatch("pdlc.yml", { job: "work", target: "#1" }));
  expect(await live(world)).toEqual([]);
  const lines = world.trace.filter((line) => / work \d+(: (POST|PATCH) \/(issues|pulls\/)| \(.* ended)/.test(line));
  const writers = lines.map((line) => Number(/work (\d+)/.exec(line)![1]));
  expect(writers).toEqual(writers.toSorted((one, other) => one - other));
});

test("a publish job leaves the comments to the next work job while one is live", async () => {
  const world = await stage(/^work.*dispatches/, ({ weather, time, maya }) => {
    // The judge waits for the limit to end, and from then on some work job is always live.
    weather.limitedUntil = time.now + 60_000;
    for (const seconds of [55, 60, 65, 70, 75, 80, 85])
      time.after(seconds * 1000, () => void maya.dispatch("pdlc.yml", { job: "work", target: "1" }));
  });
  expect(world.trace.filter((line) => /publish \d+: .*comments/.test(line))).toEqual([]);
  expect(await live(world)).toEqual([]);
});

test("a command that arrives between the reads of two threads keeps its place", async () => {
  const world = await stage();
  const state = fold(logOf(world))!;
  const wire: Wire = {
    ...SOUND_WIRE,
    async cross(_request, serve) {
      const reply = await serve();
      if (world.hub.requests.at(-1)?.path.includes("/issues/1/comments") && world.truth.commands.length === 0) {
        await command(world, "pause", 1);
        await command(world, "resume", 2);
      }
      return reply;
    },
  };
  let queue: Promise<unknown> = Promise.resolve();
  const inTurn: Wire = { ...wire, cross: (...request) => (queue = queue.then(() => wire.cross(...request))) as never };
  const { github } = siteOf(world, world.maya.token, { now: () => 0, jitter: () => 0, sleep: async () => {} }, inTurn);
  const { commands } = await listen(github, state, accessLookup(github));
  expect(commands.map(({ name }) => name)).toEqual(["pause", "resume"]);
});
