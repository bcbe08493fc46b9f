import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { checkCommands } from "../../src/gate/checks/commands.ts";
import { checkCoverage, measureChanged } from "../../src/gate/checks/coverage.ts";
import { checkFlows } from "../../src/gate/checks/flows.ts";
import { checkMutation, fateOf } from "../../src/gate/checks/mutation.ts";
import { brokenTests } from "../../src/gate/checks/old-tests.ts";
import { checkProof, refactoringsOf } from "../../src/gate/checks/proof.ts";
import { checkReconciliation } from "../../src/gate/checks/reconciliation.ts";
import { claimsOf } from "../../src/gate/claims.ts";
import { emptyRetirements, excuses, lostFlows } from "../../src/gate/retirements.ts";
import { exited, ran, results, trial } from "./results.ts";

const [no, yes] = [() => false, () => true];
const failed = (name, rest = {}) => ran(name, { status: "failed", ...rest });
const flow = (rest = {}) => ({
  id: "f",
  covers: ["1.1"],
  tests: ["t"],
  existing: false,
  listedIn: "s.yml",
  standing: "fresh",
  ...rest,
});
const registry = ({
  criteria = ["It lends."],
  task = {},
  flows = [flow()],
  file = "s.yml",
  refactoring = false,
} = {}) => ({
  specs: [
    {
      name: "s",
      folder: "specs/s",
      criteria: criteria.map((text, index) => ({ id: `1.${index + 1}`, text })),
      tasks: [{ id: "1", title: "Build", done: true, ...task }],
    },
  ],
  flows: new Map([["s", { file, flows, retires: [], refactoring }]]),
});
const EMPTY = { specs: [], flows: new Map() };

describe("commands", () => {
  it.each([
    ["pass", [ran("a")]],
    ["pass", undefined],
    ["fail", [ran("a"), failed("b")]],
    ["fail", [ran("a", { status: "skipped" })]],
  ])("gives %s for exit 0 and the report %j", (status, tests) => {
    expect(checkCommands({ commands: [exited("test", 0)], tests }).status).toBe(status);
  });

  it("bounds what it lists", () => {
    const tests = Array.from({ length: 500 }, () => failed("a", { message: "x".repeat(9000) }));
    expect(JSON.stringify(checkCommands({ commands: [], tests })).length).toBeLessThan(20_000);
  });
});

describe("coverage", () => {
  const judge = (text, hits, isApproved = no) => {
    const source = { path: "a.js", text, lines: text.split("\n").map((_, index) => index + 1) };
    const report = hits ? [{ path: "a.js", lines: new Map(hits.map((hit, index) => [index + 1, Boolean(hit)])) }] : [];
    const changed = measureChanged([source], report, isApproved);
    return checkCoverage({
      gate: parseConfig("").gate,
      carriesSpec: true,
      overall: { total: 9, covered: 9 },
      changed,
      advice: "",
    });
  };

  it("is not padded by comments and brackets", () => {
    expect(judge(`${"// words\n".repeat(20)}}\na();\nb();`, [...Array(22).fill(1), 0]).summary).toContain(
      "50% of 2 changed lines",
    );
  });

  it("counts a file that the report omits as uncovered", () => {
    expect(judge("a();", undefined)).toMatchObject({ status: "fail", problems: [{ file: "a.js", line: 1 }] });
  });

  it.each(["a();\n/* c8 ignore next */\nb();", "// @generated\na();\nb();"])(
    "counts what a new mark hides, until it is approved",
    (text) => {
      expect(judge(text, [1, 1, 1])).toMatchObject({
        status: "fail",
        onlyApproval: true,
        approvals: [{ kind: "pragma" }],
      });
      expect(judge(text, [1, 1, 1], yes).status).toBe("pass");
    },
  );
});

describe("flows and retirement", () => {
  it("need every case of a name to pass", () => {
    const head = results([ran("t[1]"), ran("t[2]", { status: "skipped" })]);
    expect(checkFlows({ baseFlows: [], headFlows: [flow()], head, isExcused: yes }).summary).toContain("was skipped");
  });

  it.each([[{ test: "A::t" }], [{ file: "test/*.py" }], [{ flow: "f" }]])("excuse the base's flow by %j", (entry) => {
    const base = results([ran("t", { classname: "A" })], { "test/a.py": "def t(): ..." });
    expect(excuses({ added: [entry], old: [] }, base)(flow(), "t")).toBe(true);
    expect(excuses({ added: [entry], old: [] }, base)(flow({ id: "g" }), "u")).toBe(false);
    expect(emptyRetirements([entry], [flow()], ["test/a.py"], base)).toEqual([]);
    expect(emptyRetirements([entry], [], [], results([]))).toHaveLength(1);
  });

  it("let a flow move to another file, but not vanish", () => {
    expect(lostFlows(registry(), registry({ file: "other.yml" }), [])).toEqual([]);
    expect(lostFlows(registry(), EMPTY, [])).toHaveLength(1);
    expect(lostFlows(registry(), EMPTY, [{ flow: "f" }])).toEqual([]);
  });
});

describe("a change to a finished spec", () => {
  it.each([
    ["nothing", {}, false, "kept"],
    ["a reworded criterion", { criteria: ["It lends books."] }, true, "touched"],
    ["a renamed test", { flows: [flow({ tests: ["u"] })] }, true, "touched"],
    [
      "a criterion added to an old flow",
      { criteria: ["It lends.", "It fines."], flows: [flow({ covers: ["1.1", "1.2"] })] },
      true,
      "fresh",
    ],
    ["a tick taken back", { task: { done: false } }, true, "kept"],
  ])("by %s", (_, change, carried, standing) => {
    expect(claimsOf(registry(), registry(change))).toMatchObject([{ carried, flows: [{ standing }] }]);
  });
});

describe("reconciliation", () => {
  const judge = (change, isApproved = no) =>
    checkReconciliation({ claims: claimsOf(EMPTY, registry(change)), faults: [], isApproved });

  it.each([
    [{ task: { done: false, optional: true } }, "Flows cover 1 criterion"],
    [{ task: { done: false, blocked: true } }, "task 1 is blocked"],
    [{ flows: [flow({ tests: [] })] }, "no flow with a test covers criterion 1.1"],
    [{ flows: [flow({ covers: ["1.1", "9.9"] })] }, "cites 9.9"],
    [{ criteria: [] }, "no acceptance criteria"],
  ])("of %j", (change, words) => {
    expect(judge(change).summary).toContain(words);
  });

  it("binds a manual flow's approval to its criteria", () => {
    const flows = [flow({ tests: [], manual: "By eye." })];
    const [{ id }] = judge({ flows }).approvals;
    const isApproved = (approval) => approval.id === id;
    expect(judge({ flows }, isApproved).status).toBe("pass");
    expect(judge({ flows, criteria: ["It glows."] }, isApproved)).toMatchObject({ status: "fail", onlyApproval: true });
  });
});

describe("proof", () => {
  const files = { "a.test.js": 'it("t", f)' };
  const judge = (without, { flows = [flow()], old = false, ...rest } = {}) => {
    const head = results([ran("t")], files);
    return checkProof({
      head,
      without,
      flows,
      inherited: new Set(old ? head.tests : []),
      refactorings: [],
      isApproved: no,
      ...rest,
    });
  };

  it.each([
    ["pass", "fails without the source", trial([failed("t")]), false],
    ["pass", "cannot load without it", trial([], ["a.test.js"]), false],
    ["pass", "is cut off by a panic in its package", trial([failed("u", { message: "panic: nil" })]), false],
    ["pass", "is new, when no source changed", undefined, false],
    ["fail", "cannot load, but passed on the base", trial([], ["a.test.js"]), true],
    ["fail", "is skipped without it", trial([ran("t", { status: "skipped" })]), false],
    ["fail", "is missing because another file broke", trial([], ["b.test.js"]), false],
    ["fail", "is old, when no source changed", undefined, true],
  ])("gives %s when a new flow's test %s", (status, _, without, old) => {
    expect(judge(without, { old }).status).toBe(status);
  });

  it("needs a new flow, or an approved refactoring", () => {
    const facts = { flows: [flow({ existing: true })], old: true };
    const refactorings = refactoringsOf(claimsOf(EMPTY, registry({ refactoring: true })));
    expect(judge(trial([]), { ...facts, isApproved: yes }).status).toBe("fail");
    expect(judge(trial([]), { ...facts, refactorings })).toMatchObject({ status: "fail", onlyApproval: true });
    expect(judge(trial([]), { ...facts, refactorings, isApproved: yes }).status).toBe("pass");
  });
});

describe("an old file that no longer loads", () => {
  const base = results([ran("kept"), ran("gone")], { "a.test.js": 'it("kept", f); it("gone", f)' });
  const [kept, gone] = base.tests;

  it("is a fault, unless some of its tests are retired", () => {
    expect(brokenTests([kept], new Set(), base, trial([], ["a.test.js"]))).toMatchObject([{ file: "a.test.js" }]);
    expect(brokenTests([kept], new Set([gone]), base, trial([], ["a.test.js"]))).toEqual([]);
    expect(brokenTests([kept], new Set([gone]), base, trial([failed("kept")]))).toHaveLength(1);
  });
});

describe("mutation", () => {
  it.each([
    ["noticed", [exited("test", 1)], [failed("t")]],
    ["noticed", [{ ...exited("test", null), timedOut: true }], undefined],
    ["survived", [exited("test", 1, "coverage is under the threshold")], [ran("t")]],
    ["void", [exited("test", 101, "does not compile")], undefined],
    ["void", [exited("build", 1)], undefined],
    ["void", [exited("test", 1)], [failed("a.test.js")]],
  ])("a mutant is %s after %j", (fate, commands, tests) => {
    expect(fateOf({ commands, tests }, [ran("t")], results([], { "a.test.js": "" }).locator)).toBe(fate);
  });

  it.each([
    [2, 2, 0, "pass"],
    [1, 2, 0, "fail"],
    [1, 2, 5, "warn"],
    [0, 7, 5, "fail"],
    [0, 0, 0, "off"],
  ])("%i noticed, %i survived and %i untried: %s", (noticed, survived, untried, status) => {
    expect(checkMutation({ noticed, survivors: Array(survived).fill({ text: "x" }), untried, seconds: 9 }).status).toBe(
      status,
    );
  });
});
