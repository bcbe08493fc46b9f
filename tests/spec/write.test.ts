import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { describe, expect, it } from "vitest";
import { parseCriteria } from "../../src/spec/criteria.ts";
import { parseTasks } from "../../src/spec/tasks.ts";
import { renderRequirements, renderTasks } from "../../src/spec/write.ts";
import { awkward } from "./awkward.ts";

const numbers = fc.uniqueArray(fc.integer({ min: 1, max: 12 }), { maxLength: 4 });
const few = (item) => fc.array(item, { maxLength: 3 });
const some = (item) => fc.uniqueArray(item, { maxLength: 3 });
const document = (criteria) => ({
  title: "Discounts",
  introduction: "",
  requirements: [{ number: 2, title: "Codes", story: "As a buyer", criteria }],
  constraints: [],
  outOfScope: [],
});
const task = {
  id: "1",
  title: "Add `discount()`",
  details: ["Round max_cents"],
  done: false,
  optional: false,
  blocked: false,
  criteria: ["1.1"],
  files: ["src/a.js"],
  after: [],
  complexity: "low" as const,
};

describe("requirements.md", () => {
  it("reads back whatever a model wrote", () => {
    const requirement = (number) =>
      numbers.chain((list) =>
        fc.record({
          number: fc.constant(number),
          title: awkward,
          story: awkward,
          criteria: fc.tuple(...list.map((m) => fc.record({ id: fc.constant(`${number}.${m}`), text: awkward }))),
        }),
      );
    const documents = fc.record({
      title: awkward,
      introduction: awkward,
      requirements: numbers.chain((list) => fc.tuple(...list.map(requirement))),
      constraints: few(awkward),
      outOfScope: few(awkward),
    });
    fc.assert(
      fc.property(documents, (doc) => {
        expect(parseCriteria("requirements.md", renderRequirements(doc))).toEqual(
          doc.requirements.flatMap(({ criteria }) => criteria),
        );
      }),
      { seed: 3, numRuns: 1000 },
    );
  });

  it("shows the written numbers where there is a gap", () => {
    const text = renderRequirements(document(["2.1", "2.2", "2.4"].map((id) => ({ id, text: "a" }))));
    expect(fromMarkdown(text).children.flatMap((node) => (node.type === "list" ? node.start : []))).toEqual([1, 4]);
  });

  it("refuses an id that it could not read back", () => {
    expect(() => renderRequirements(document([{ id: "3.1", text: "a" }]))).toThrow(
      /cannot be a criterion of requirement 2/,
    );
    expect(() => renderRequirements(document(["a", "b"].map((text) => ({ id: "2.1", text }))))).toThrow(
      /more than one criterion 2.1/,
    );
  });
});

describe("tasks.md", () => {
  it("is plain for plain text", () => {
    expect(renderTasks([task])).toBe(
      "# Tasks\n\n- [ ] 1. (P) Add `discount()`\n  - Round max_cents\n  - _Requirements: 1.1_\n  - _Files: `src/a.js`_\n  - _Depends: none_\n  - _Complexity: low_\n",
    );
  });

  it("reads back whatever a model wrote", () => {
    const ids = fc.uniqueArray(fc.constantFrom("1", "2", "7", "3.1", "3.2", "4.1.1", "T001", "item-1"), {
      maxLength: 5,
    });
    const tasks = ids.chain((list) =>
      fc.tuple(
        ...list.map((id) =>
          fc.record({
            id: fc.constant(id),
            title: awkward,
            details: few(awkward),
            done: fc.boolean(),
            optional: fc.boolean(),
            blocked: fc.boolean(),
            criteria: some(fc.oneof(fc.constantFrom("1.1", "1.10", "FR-001"), awkward)),
            files: some(awkward),
            after: fc.shuffledSubarray(list),
            complexity: fc.constantFrom("low", "standard", "high"),
          }),
        ),
      ),
    );
    fc.assert(
      fc.property(tasks, (list) => {
        expect(parseTasks("tasks.md", renderTasks(list), "src/word.js")).toEqual(list);
      }),
      { seed: 4, numRuns: 1000 },
    );
  });

  it("refuses ids that it could not read back", () => {
    expect(() => renderTasks([{ ...task, id: "first" }])).toThrow(/"first" cannot be the id/);
    expect(() => renderTasks([task, { ...task, id: "1.1" }])).toThrow(/"1" cannot be the id/);
  });
});
