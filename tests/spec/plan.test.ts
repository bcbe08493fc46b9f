import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { chainLengths, criticalPath } from "../../src/spec/graph.ts";
import { planBatches } from "../../src/spec/plan.ts";

const task = (id, files, after = [], rest = {}) => ({
  id: String(id),
  title: "",
  details: [],
  done: false,
  optional: false,
  blocked: false,
  criteria: [],
  files,
  after: after.map(String),
  complexity: "low",
  ...rest,
});
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const shape = (tasks) =>
  planBatches(tasks).map((batch) => `${batch.tasks.join("+")} ${batch.strategy} ${batch.after.join(",")}`.trim());

describe("batches", () => {
  it("put four tasks in one file together, as hard as the hardest", () => {
    const tasks = many(4, (i) => task(i, ["a.js"], [], i === 2 ? { complexity: "high" } : {}));
    expect(planBatches(tasks)).toEqual([
      { id: "b1", tasks: ["0", "1", "2", "3"], after: [], files: ["a.js"], complexity: "high", strategy: "single" },
    ]);
  });

  it("number two for ten tasks over two files, chained or not", () => {
    expect(shape(many(10, (i) => task(i, [`${i % 2}.js`])))).toEqual(["0+2+4+6+8 S1", "1+3+5+7+9 S1"]);
    expect(shape(many(10, (i) => task(i, [`${i % 2}.js`], i > 0 ? [i - 1] : [])))).toEqual([
      "0+1+2+3+4 S4",
      "5+6+7+8+9 S4 b1",
    ]);
  });

  it("keep the branches of a diamond apart", () => {
    expect(shape([task(1, ["a"]), task(2, ["b"], [1]), task(3, ["c"], [1]), task(4, ["a"], [2, 3])])).toEqual([
      "1 S1",
      "2 S1 b1",
      "3 S1 b1",
      "4 S1 b2,b3",
    ]);
  });

  it.each([[[]], [["src/"]], [["src/*.js"]], [["./SRC\\a.js", "src/b.js"]]])(
    "do not run a task that owns %j beside others",
    (files) => {
      const batches = planBatches([...many(10, (i) => task(i, [i < 5 ? "src/a.js" : "src/b.js"])), task("x", files)]);
      expect(batches.at(-1)).toMatchObject({ tasks: ["x"], after: ["b1", "b2"] });
    },
  );

  it("leave out what is done, optional, blocked or waiting, and keep the order across it", () => {
    const tasks = [
      task(1, ["a"]),
      task(2, ["b"], [1], { optional: true }),
      task(3, ["c"], [2], { done: true }),
      task(4, ["d"], [3]),
      task(5, ["e"], [], { blocked: true }),
      task(6, ["f"], [5]),
      task(7, ["g"], [6]),
    ];
    expect(shape(tasks)).toEqual(["1 S4", "4 S4 b1"]);
  });

  it("name a cycle, and a task that does not exist", () => {
    expect(() => planBatches([task(0, [], [1]), task(1, [], [2]), task(2, [], [1])])).toThrow("cycle: 1 → 2 → 1.");
    expect(() => planBatches([task(1, [], [9])])).toThrow(/Task 1 depends on 9/);
  });

  it("follow a chain that is deeper than the call stack", () => {
    const batches = planBatches(many(10_000, (i) => task(i, [`${i}.js`], i < 9999 ? [i + 1] : [])));
    expect(criticalPath(batches)).toHaveLength(10_000);
  });

  it("have a critical path by weight", () => {
    const batches = planBatches([
      task(1, ["a"]),
      task(2, ["b"]),
      task(3, ["b"]),
      task(4, ["c"], [1, 3]),
      task(5, ["d"]),
    ]);
    expect(Object.fromEntries(chainLengths(batches))).toEqual({ b1: 4, b2: 5, b3: 2, b4: 2 });
    expect(criticalPath(batches)).toEqual(["b2", "b3"]);
  });

  it("hold each task once, break no dependency, and share no file unless ordered", () => {
    const drafts = fc.array(
      fc.record({
        files: fc.oneof(
          {
            weight: 12,
            arbitrary: fc.uniqueArray(fc.constantFrom("a", "b", "c", "d", "e", "f", "x/1", "x/2", "x/"), {
              minLength: 1,
              maxLength: 2,
            }),
          },
          fc.constant([]),
        ),
        picks: fc.array(fc.nat(40), { maxLength: 2 }),
        state: fc.constantFrom(...many(14, () => "open"), "done", "optional", "blocked"),
        place: fc.nat(),
      }),
      { maxLength: 30, size: "max" },
    );
    const overlap = (a, b) =>
      a.length === 0 || b.length === 0 || a.some((x) => b.some((y) => x.startsWith(y) || y.startsWith(x)));
    fc.assert(
      fc.property(drafts, (list) => {
        const tasks = list.map(({ files, picks, state }, i) =>
          task(i, files, i > 0 ? picks.map((pick) => pick % i) : [], { [state]: true }),
        );
        const isStuck = ({ done, blocked, after }) => !done && (blocked || after.some((id) => isStuck(tasks[id])));
        const expected = tasks.filter((one) => !one.done && !one.optional && !isStuck(one));
        const batches = planBatches(tasks.toSorted((a, b) => list[a.id].place - list[b.id].place));
        expect(batches.flatMap((batch) => batch.tasks).sort()).toEqual(expected.map(({ id }) => id).sort());

        const before = new Map();
        for (const { id, after } of batches)
          before.set(id, new Set(after.flatMap((earlier) => [earlier, ...before.get(earlier)])));
        const areOrdered = (a, b) => a === b || before.get(a.id).has(b.id) || before.get(b.id).has(a.id);
        const homeOf = ({ id }) => batches.find((batch) => batch.tasks.includes(id));
        const precedes = (a, b) =>
          homeOf(a) === homeOf(b)
            ? homeOf(a).tasks.indexOf(a.id) < homeOf(a).tasks.indexOf(b.id)
            : before.get(homeOf(b).id).has(homeOf(a).id);
        const pairs = expected.flatMap((a) => expected.map((b) => [a, b]));
        expect(pairs.filter(([a, b]) => b.after.includes(a.id) && !precedes(a, b))).toEqual([]);
        expect(pairs.filter(([a, b]) => overlap(a.files, b.files) && !areOrdered(homeOf(a), homeOf(b)))).toEqual([]);
        for (const batch of batches) {
          expect(batch.tasks.length).toBeLessThanOrEqual(5);
          expect(batch.strategy === "S1").toBe(batches.some((one) => batches.some((other) => !areOrdered(one, other))));
        }
      }),
      { seed: 6, numRuns: 1000 },
    );
  });
});
