import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { flowsPath, isFlowsFile, parseFlows, renderFlows } from "../../src/spec/flows.ts";
import { awkward } from "./awkward.ts";

const read = (text) => parseFlows("f.yml", text);

describe("flows files", () => {
  it("are the YAML files directly in their folder", () => {
    const paths = [
      flowsPath("7-a"),
      ".pdlc/flows/b.yaml",
      ".pdlc/flows/README.md",
      ".pdlc/flows/old/c.yml",
      "a/.pdlc/flows/d.yml",
    ];
    expect(paths.filter(isFlowsFile)).toEqual([".pdlc/flows/7-a.yml", ".pdlc/flows/b.yaml"]);
  });

  it("keep ids as text, and take one value for a list", () => {
    expect(
      read(
        "flows:\n  - id: 007\n    covers: [1.10, '1.1']\n    tests: a, b\n    existing: True\n  - id: b\n    covers: 2.1, 2.10\n    tests:\n",
      ).flows,
    ).toEqual([
      { id: "007", covers: ["1.10", "1.1"], tests: ["a, b"], existing: true },
      { id: "b", covers: ["2.1", "2.10"], tests: [], existing: false },
    ]);
  });

  it.each(["", "# none yet\n", "---\n", "flows:\nretires:\n"])("may be empty: %j", (text) => {
    expect(read(text)).toEqual({ flows: [], retires: [], refactoring: false });
  });

  it.each([
    ["flows:\n  - id: a\n  - id: a\n", /f.yml:3.*earlier flow has the id a/],
    ["flows:\n  - id: a\n    existing: maybe\n", /f.yml:3.*true or false/],
    ["flows:\n  - id: a\n    manual: false\n", /must say why/],
    ["retires:\n  - test: a\n    flow: b\n    reason: c\n", /exactly one/],
    ["retires:\n  - test: a\n", /reason/],
    ['flows:\n  - id: a\n    tests: ["b', /not valid YAML/],
  ])("refuse %j", (text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });

  it("name the key that was meant", () => {
    expect(() => read("flows:\n  - id: a\n    cover: [1.1]\n")).toThrow(
      expect.objectContaining({
        message: "f.yml:3 has the unknown key `flows.0.cover`.",
        fix: "Did you mean `covers`?",
      }),
    );
  });

  it("read back whatever a model wrote", () => {
    const text = awkward.filter((value) => value.trim() !== "");
    const list = (item) => fc.array(item, { maxLength: 3 });
    const flow = fc.record(
      {
        id: text,
        covers: list(fc.oneof(fc.constantFrom("1.1", "1.10"), text)),
        tests: list(text),
        existing: fc.boolean(),
        manual: text.map((value) => `${value}.`),
      },
      { requiredKeys: ["id", "covers", "tests", "existing"] },
    );
    const retirement = fc
      .tuple(fc.constantFrom("test", "file", "flow"), text, text)
      .map(([key, value, reason]) => ({ [key]: value, reason }));
    const files = fc.record({
      flows: fc.uniqueArray(flow, { selector: ({ id }) => id, maxLength: 3 }),
      retires: list(retirement),
      refactoring: fc.boolean(),
    });
    fc.assert(
      fc.property(files, (file) => {
        expect(read(renderFlows(file))).toEqual(file);
      }),
      { seed: 5, numRuns: 300 },
    );
  });
});
