import fc from "fast-check";
import { expect, test } from "vitest";
import { decideInLane, lanesToCall } from "../../src/director/lanes.ts";
import { batchesOf, done, landings, running } from "../../src/run/history.ts";
import type { PlannedBatch } from "../../src/run/outcomes.ts";
import { keyOf, shapeSchema } from "../../src/run/steps.ts";
import { shapeNamedIn, teamOf } from "../../src/run/team.ts";
import { concernsOf, planBatches } from "../../src/spec/plan.ts";
import type { Task } from "../../src/spec/types.ts";
import { batch, critiques, type Endings, finding, Log, plan } from "../support/log.ts";

const LOST = { kind: "lost", cause: "Killed.", fix: "" } as const;
const workOf = (lines?: number) => ({
  work: { base: "", commit: "c", summary: "", files: [], tasks: [], flows: [], retires: [], lines },
});

/** A run whose spec is judged, and whose next move is its first build. */
function planned(batches: PlannedBatch[], { limits = "", traits = {}, endings = {} as Endings } = {}) {
  const design = () => ({ plan: plan(batches), traits });
  const log = new Log({ config: `limits:\n  budgetUsd: 500\n${limits}`, endings: { design } });
  log.play("review:spec");
  log.end().end();
  Object.assign(log.endings, endings);
  return log;
}

const seat = (log: Log, lane: number, width = log.policy.config.limits.width) => {
  const events = decideInLane(log.state, log.policy, { lane, lease: `job${lane}`, width });
  log.add(...events);
  return events.flatMap((event) => (event.type === "step.started" ? keyOf(event.step) : []));
};

const anyTasks = fc
  .array(
    fc.record({
      files: fc.uniqueArray(fc.nat(7), { minLength: 1, maxLength: 2 }),
      after: fc.array(fc.nat(30), { maxLength: 2 }),
    }),
    {
      minLength: 1,
      maxLength: 9,
      size: "max",
    },
  )
  .map((drawn) =>
    drawn.map(
      ({ files, after }, index): Task => ({
        id: String(index + 1),
        title: "",
        details: [],
        criteria: [],
        files: files.map((file) => `src/${file}.js`),
        after: after.filter((one) => one < index).map((one) => String(one + 1)),
        complexity: "standard",
        done: false,
        optional: false,
        blocked: false,
      }),
    ),
  );

test("in any order of endings, no file has two owners, every task lands once, and no dependency is broken", () => {
  const shapes = fc.option(fc.constantFrom(...shapeSchema.options), { freq: 2 });
  const count = fc.integer({ min: 1, max: 3 });
  const luck = fc.infiniteStream(fc.noBias(fc.nat(59)));
  fc.assert(
    fc.property(anyTasks, shapes, count, count, luck, (tasks, shape, width, jobs, stream) => {
      const draw = (below: number) => stream.next().value % below;
      const batches = planBatches(tasks).map((one) => ({
        ...one,
        title: "",
        concerns: concernsOf(tasks.filter(({ id }) => one.tasks.includes(id))),
      }));
      const tasksOf = (id: string) => batches.find((one) => one.id === id)!.tasks;
      const log = planned(batches, {
        limits: `  width: ${width}\n  jobs: ${jobs}\n`,
        endings: {
          build: (_step, nth) => (nth === 0 && draw(6) === 0 ? { failed: LOST } : workOf(draw(3) * 100)),
          integrate: () => (done(log.state, "integrate").length < 2 && draw(3) === 0 ? { landed: undefined } : {}),
          review: (step) =>
            step.recheck.length === 0 && step.subject !== "final" && draw(4) === 0
              ? critiques(step, { skeptic: { findings: [finding({ file: `src/${draw(8)}.js` })] } })
              : {},
        },
      });
      if (shape) log.command(`/pdlc revise ${shape}`);

      for (let moves = 0; !log.state.finished; moves++) {
        expect(moves).toBeLessThan(400);
        for (let lane = jobs; lane >= 1; lane--) seat(log, lane);
        const { state } = log;
        const steps = running(state);
        const builds = steps.flatMap(({ step, lease }) => (step.kind === "build" ? { ...step.job, lease } : []));
        const landed = landings(state).flatMap(({ job }) => (job.kind === "batch" ? tasksOf(job.key) : []));
        for (const job of builds) {
          const others = builds.filter((other) => other !== job && !(other.part && other.subject === job.subject));
          expect(others.flatMap(({ files }) => files).filter((file) => job.files.includes(file))).toEqual([]);
          expect(builds.filter(({ lease }) => lease === job.lease).length).toBeLessThanOrEqual(width);
          const own = job.kind === "batch" ? (job.tasks ?? tasksOf(job.subject)) : [];
          const needed = tasks.flatMap(({ id, after }) => (own.includes(id) ? after : []));
          expect(needed.filter((id) => !own.includes(id) && !landed.includes(id))).toEqual([]);
          expect(own.filter((id) => landed.includes(id))).toEqual([]);
        }
        expect(steps.filter(({ step }) => step.kind === "integrate").length).toBeLessThanOrEqual(1);
        if (!state.finished) log.end(keyOf(steps[draw(steps.length)]!.step));
      }

      const landed = landings(log.state).flatMap(({ job }) => (job.kind === "batch" ? tasksOf(job.key) : []));
      expect(landed.sort()).toEqual(tasks.map(({ id }) => id).sort());
      const read = done(log.state, "review").flatMap(({ step }) =>
        step.recheck.length > 0 ? [] : batchesOf(step.subject),
      );
      expect(read.sort()).toEqual([...batches.map(({ id }) => id), "final", "spec"].sort());
    }),
    { seed: 5, numRuns: 80 },
  );
});

test("the longest chain goes first, and a batch starts beside the review of its prerequisite", () => {
  const log = planned([batch("b1"), batch("b2"), batch("b3", { after: ["b2"] })], { limits: "  width: 1\n" });
  expect(log.next()).toEqual(["build:b2"]);
  expect(log.end().next()).toEqual([expect.stringMatching(/^integrate/), "build:b1"]);
  log.end("build:b1");
  expect(log.end().next()).toEqual([expect.stringMatching(/^integrate/), "review:b2", "build:b3"]);
});

test("small batches that are ready together share a review and its fix, and a large one has its own", () => {
  const log = planned([batch("b1"), batch("b2"), batch("b3"), batch("b4")], {
    endings: {
      build: ({ job }) => workOf(job.key === "b3" ? 151 : 150),
      review: (step, nth) =>
        step.subject === "b1+b2" && nth === 0 ? critiques(step, { skeptic: { findings: [finding()] } }) : {},
    },
  });
  log.next();
  log.end().end().end().end();
  const started = log.play("qa").filter((key) => !key.startsWith("integrate"));
  expect(started.filter((key) => key.startsWith("review")).sort()).toEqual([
    "review:b1+b2",
    "review:b1+b2",
    "review:b3",
    "review:b4",
  ]);
  expect(landings(log.state).at(-1)?.job).toMatchObject({ kind: "findings", files: ["src/b1.js", "src/b2.js"] });
});

const CHAIN = [batch("b1"), batch("b2", { after: ["b1"] })];
const CONCERNS = [batch("b1", { tasks: ["1", "2"], concerns: [["1"], ["2"]] })];
const ALL = { testsMatterMost: true, mayHaveGaps: true, separateConcerns: true };

test.each([
  ["S1", [batch("b1"), batch("b2")], ALL, ["b1", "b2"]],
  ["S2", CHAIN, ALL, ["b1/tester", "b1/builder"]],
  ["S3", CHAIN, { ...ALL, testsMatterMost: false }, ["b1/product"]],
  ["S4", CHAIN, { separateConcerns: true }, ["b1"]],
  ["S5", CONCERNS, { separateConcerns: true }, ["b1/concern-1", "b1/concern-2"]],
  ["single", CONCERNS, {}, ["b1"]],
  ["single", [batch("b1")], { separateConcerns: true }, ["b1"]],
])("the first shape that fits is %s", (shape, batches, traits, jobs) => {
  const log = planned(batches, { traits });
  expect(teamOf(log.state).shape).toBe(shape);
  expect(log.next()).toEqual(jobs.map((job) => `build:${job}`));
});

test("a revision that only names a shape redoes no spec, and one that says more does", () => {
  const log = planned([batch("b1"), batch("b2")]);
  expect(log.command("/pdlc revise Use the S4 shape, please.")).toContain("S4 pipeline");
  expect(log.next()).toEqual(["build:b1"]);

  const other = planned([batch("b1")]);
  other.command("/pdlc revise Round down, and use team shape S2");
  expect([teamOf(other.state).shape, ...other.next()]).toEqual(["S2", "requirements"]);
  for (const text of ["keep the files in S3", "draw a single shape", "add a pipeline stage", "shape S6"])
    expect(shapeNamedIn(text)).toBeUndefined();
});

test("in S3 a teammate's question goes to Product twice, and then to a person", () => {
  const build: Endings["build"] = ({ job }) =>
    job.part === "tester" ? { work: undefined, blocked: "Which word?" } : {};
  const log = planned([batch("b1")], { traits: { mayHaveGaps: true }, endings: { build } });
  expect(log.play().filter((key) => key.includes("product-"))).toHaveLength(2);
  expect(log.state.waiting).toMatchObject({ reason: "blocked", cause: "Which word?" });
});

test("lanes are called only for builds that have no place, and take nothing but batches", () => {
  const wide = ["b1", "b2", "b3", "b4", "b5"].map((id) => batch(id));
  const log = planned(wide, { limits: "  width: 2\n  jobs: 4\n" });
  expect(seat(log, 1)).toEqual(["build:b1", "build:b2"]);
  const { last } = log.state;
  expect(lanesToCall(log.state, log.policy, new Map(), last.at)).toEqual([2, 3]);
  const called = new Map([2, 3].map((lane) => [lane, last]));
  expect(lanesToCall(log.state, log.policy, called, last.at)).toEqual([]);
  expect(seat(log, 2)).toEqual(["build:b3", "build:b4"]);
  expect(lanesToCall(log.state, log.policy, called, last.at)).toEqual([]);
  expect(lanesToCall(log.state, log.policy, called, last.at + 11 * 60_000)).toEqual([3]);

  while (running(log.state).length > 0) {
    log.end();
    seat(log, 2);
  }
  expect(landings(log.state)).toHaveLength(5);
  expect(seat(log, 1)).toEqual(["qa"]);

  const alone = planned(wide);
  alone.next();
  expect(lanesToCall(alone.state, alone.policy, new Map(), 0)).toEqual([]);
});

test("of two builds that wait, the one with a chain behind it is integrated first", () => {
  const log = planned([batch("b1"), batch("b2"), batch("b3", { after: ["b2"] })]);
  log.next();
  log.end("build:b1").end("build:b2");
  const second = done(log.state, "build").find(({ step }) => step.job.key === "b2")!;
  expect(log.next()).toEqual([keyOf({ kind: "integrate", build: second.id })]);
});
