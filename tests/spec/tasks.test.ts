import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseTasks } from "../../src/spec/tasks.ts";
import { tickTasks } from "../../src/spec/tick.ts";

const read = (text, design?) => parseTasks("tasks.md", text, design);
const field = (name, text, design?) => Object.fromEntries(read(text, design).map((task) => [task.id, task[name]]));
const boxes = (...lines) => lines.map((line) => (/^[\dT]/.test(line) ? `- [ ] ${line}` : line)).join("\n");

describe("tasks", () => {
  it("reads every field", () => {
    const text =
      "- [ ] 2. Box\n- [ ] 2.1 (P) Add it\n  - one\n    wrapped\n  - _Requirements: 1.1, 2.1-2.3_\n  - _Files: `a b.js`, `c_d.js`_\n  - _Complexity: high_\n  - _Blocked: no key_\n";
    expect(read(text)).toEqual([
      {
        id: "2.1",
        title: "Add it",
        details: ["one wrapped"],
        done: false,
        optional: false,
        blocked: true,
        criteria: ["1.1", "2.1", "2.2", "2.3"],
        files: ["a b.js", "c_d.js"],
        after: [],
        complexity: "high",
      },
    ]);
  });

  it("counts only a cross as done, and no legend or link as a task", () => {
    const text =
      "- [x] 1. a\n* [X] 2. b\n- [-] 3. c\n+ [~] 4. d\n- [P] tasks run together\n- [x](http://a)\n```\n- [ ] 5. e\n```";
    expect(field("done", text)).toEqual({ 1: true, 2: true, 3: false, 4: false });
  });

  it("finds parents by number, however they are indented", () => {
    const text = boxes(
      "1. a",
      "1.1 b",
      "  - [ ] 1.2 c",
      "1.2.1 d",
      "10. e",
      "  - [ ] f",
      "  - [ ] 3 tests pass",
      "2. **g**",
    );
    expect(field("title", text)).toEqual({
      "1.1": "b",
      "1.2.1": "d",
      "item-1": "f",
      "item-2": "3 tests pass",
      2: "**g**",
    });
  });

  it("passes optional marks and fields from a container to its leaves", () => {
    const text = "- [ ]* 1. a\n  - _Requirements: 4.1_\n  - [ ] 1.1 b\n- [ ]\\* 2. c\n- [ ] **3. d**";
    expect(field("optional", text)).toEqual({ "1.1": true, 2: true, 3: false });
    expect(read(text)[0].criteria).toEqual(["4.1"]);
  });

  it.each([
    "_Requirements: context for 1.1, 1.2_",
    "**Validates: Requirements 1.1, 1.2**",
    "_要件: 1.1、1.2_",
    "_Vaatimukset: 1.1-1.2_",
    "*Requirements:* 1.1–2",
  ])("reads the criteria of %s", (line) => {
    expect(read(`- [ ] 1. a\n  - ${line}`)[0].criteria).toEqual(["1.1", "1.2"]);
  });

  it("loses no work that an open container describes", () => {
    const text = "- [ ] 1. Build\n  - Edit a.js\n  - [ ]* 1.1 Test\n  - [ ]* 1.2 Test more";
    expect(read(text)).toMatchObject([
      { optional: false, details: ["Build", "Edit a.js"], files: ["a.js"] },
      { optional: true, details: [] },
    ]);
    expect(field("optional", text.replace("[ ]", "[x]"))).toEqual({ "1.1": true, "1.2": true });
  });

  it("keeps tasks that share a number apart, and refuses a dependency on them", () => {
    expect(Object.keys(field("title", boxes("1. a", "1. b")))).toEqual(["1", "1#2"]);
    expect(() => read(boxes("1. a", "1. b", "2. c _Depends: 1_"))).toThrow(/two tasks have that id/);
  });

  it("refuses what it would otherwise miss", () => {
    expect(() => read("- [x] 1. a\n- [")).toThrow(/tasks.md:2 ends inside a checkbox/);
    expect(() => read("Here:\n```\n- [ ] 1. a\n```")).toThrow(/inside a code block/);
    expect(() => read("- [ ] a\n".repeat(10_001))).toThrow(/more than 10000 tasks/);
  });
});

describe("order", () => {
  it.each([
    ["unmarked tasks follow one another", boxes("1. a", "2. b", "3. c"), { 1: [], 2: ["1"], 3: ["2"] }],
    [
      "marked tasks run together",
      boxes("1. a", "2. (P) b", "3. c (P)", "4. d"),
      { 1: [], 2: ["1"], 3: ["1"], 4: ["2", "3"] },
    ],
    ["a lone mark runs beside the task before", boxes("1. a", "2. (P) b", "3. c"), { 1: [], 2: [], 3: ["1", "2"] }],
    ["marks hold within a container", boxes("1. a", "1.1 (P) b", "2. c", "2.1 (P) d"), { "1.1": [], "2.1": ["1.1"] }],
    [
      "marked containers run together",
      boxes("1. (P) a", "1.1 b", "1.2 c", "2. (P) d", "2.1 e"),
      { "1.1": [], "1.2": ["1.1"], "2.1": [] },
    ],
    [
      "a list replaces order only with a mark",
      boxes("1. a", "2. b", "3. (P) c _Depends: 1_", "4. d", "  - _Depends:_ none"),
      { 1: [], 2: ["1"], 3: ["1"], 4: ["2", "3"] },
    ],
    [
      "a task may name its own parent",
      boxes("1. a", "1.1 b _Depends: 1_", "1.2 c _Depends: 1_"),
      { "1.1": [], "1.2": ["1.1"] },
    ],
    [
      "a container stands for its leaves",
      boxes("1. a", "1.1 b", "1.2 c", "2. (P) d _Depends: 1_"),
      { "1.1": [], "1.2": ["1.1"], 2: ["1.1", "1.2"] },
    ],
    ["a later task may be named", boxes("1. a _Depends: 2_", "2. b"), { 1: ["2"], 2: [] }],
    ["a blocked task is skipped", boxes("1. a", "2. b _Blocked: x_", "3. c"), { 1: [], 2: ["1"], 3: ["1"] }],
    ["numbers in prose are no ids", boxes("1. a _Depends: Node 20_"), { 1: [] }],
    [
      "spec-kit's phases are in order",
      boxes("T001 [P] a", "T002 [P] b (depends on T001)", "## Next", "T003 [P] [US1] c"),
      { T001: [], T002: ["T001"], T003: ["T002"] },
    ],
  ])("%s", (_, text, after) => {
    expect(field("after", text)).toEqual(after);
  });

  it.each(["", " _Depends: 1_"])("keeps the lists short between wide stages%s", (depends) => {
    const stage = (n) => Array.from({ length: 500 }, (_, i) => `${n}.${i + 1} (P) x`);
    const tasks = read(boxes("1. a", ...stage(1), `2. b${depends}`, ...stage(2)));
    expect(tasks.flatMap(({ after }) => after).length).toBeLessThan(2 * tasks.length);
    expect(tasks[500].after).toHaveLength(500);
    expect(tasks.at(-1).after).toEqual(["2.1"]);
  });
});

describe("files", () => {
  it("takes paths from the text, and nothing that only looks like one", () => {
    const text = boxes(
      "1. src/App.tsxに追加, **lib/a.py**: and/or `docs/` in Node.js, see https://a.dev/b.html, GET /api/x, config.value (b.go:12).",
      "2. Edit App.tsx",
    );
    expect(field("files", text)).toEqual({ 1: ["src/App.tsx", "lib/a.py", "docs/", "b.go"], 2: ["src/App.tsx"] });
  });

  it("takes them from the design's plan, or else keeps the boundary", () => {
    const design = "```\nsrc/\n├── cart/\n│   └── cart-store.ts  # state\n└── tax.ts\n```\n| `src/mailer.ts` | new |";
    const text = boxes(
      "1. a _Boundary: CartStore_",
      "2. Write the mailer",
      "3. Edit tax.ts",
      "4. b _Boundary: Menu_",
      "5. Check all",
    );
    expect(field("files", text, design)).toEqual({
      1: ["boundary:CartStore", "src/cart/cart-store.ts"],
      2: ["src/mailer.ts"],
      3: ["src/tax.ts"],
      4: ["boundary:Menu"],
      5: [],
    });
  });
});

describe("ticking", () => {
  const text = "\uFEFF- [-] 1. a [ ]\r\n  - [ ] 1.1 b\r\n  - [~] 1.2 c\r\n  - [ ]* 1.3 d\r\n- [ ] 2. e";

  it("ticks a container once its required tasks are done", () => {
    expect(tickTasks(text, ["1.1"])).toBe(text.replace("[ ] 1.1", "[x] 1.1"));
    expect(tickTasks(text, ["1.1", "1.2"])).toBe(
      "\uFEFF- [x] 1. a [ ]\r\n  - [x] 1.1 b\r\n  - [x] 1.2 c\r\n  - [ ]* 1.3 d\r\n- [ ] 2. e",
    );
  });

  it("refuses a task that is not there", () => {
    expect(() => tickTasks(text, ["9"])).toThrow(/no task 9/);
  });

  it("finishes exactly the given tasks, and changes only their boxes", () => {
    const line = fc.tuple(
      fc.constantFrom("", "  ", "\t"),
      fc.constantFrom("- [ ] ", "- [x] ", "* [-] ", "- [ ]* ", "- ", "## "),
      fc.constantFrom("1. ", "1.1 ", "1.2 (P) ", "2. ", "2.1.1 ", "T001 ", ""),
      fc.constantFrom("a\n", "[ ] b\r\n", "c\r", "d\n\n"),
    );
    fc.assert(
      fc.property(fc.array(line, { maxLength: 15 }), fc.func(fc.boolean()), (lines, choose) => {
        const before = lines.flat().join("");
        const ids = read(before)
          .map(({ id }) => id)
          .filter((id) => choose(id));
        const after = tickTasks(before, ids);
        expect(read(after).map(({ id, done }) => [id, done])).toEqual(
          read(before).map(({ id, done }) => [id, done || ids.includes(id)]),
        );
        expect(after.replace(/\[.\]/g, "")).toBe(before.replace(/\[.\]/g, ""));
      }),
      { seed: 2, numRuns: 300 },
    );
  });
});
