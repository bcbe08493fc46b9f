import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { proveBatch, rehearseBatch } from "../../src/evidence/batch.ts";
import { runRelatedTests, tryFailingTest } from "../../src/evidence/related.ts";
import { packTests, unpackTests } from "../../src/evidence/results.ts";
import { runQa } from "../../src/evidence/suite.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { checkout, scratchFolder, writeFiles } from "../support/repository.ts";
import {
  fineFlow,
  fines,
  finesCode,
  library,
  loans,
  loanTests,
  NODE_TEST,
  settings,
  testFile,
  watchedRunner,
} from "./library.ts";

const config = parseConfig(settings());
/** A test by its name, which `node --test` does not look for and cannot run. */
const STRANGER = { "browser/loans.spec.mjs": 'import "../src/loans.mjs";\ncy.visit("/");\n' };

async function workOn(edits, base = {}) {
  const repo = checkout({ ...library, ...base });
  const ran = [];
  const workspace = await Workspace.create(repo.repository, repo.main, watchedRunner(ran), scratchFolder());
  writeFiles(workspace.worktree.dir, edits);
  return { repo, workspace, commands: () => ran.map(({ command }) => command.replace(NODE_TEST, "test")) };
}

describe("runQa", () => {
  it("passes, and leaves no report to be committed", async () => {
    const { workspace } = await workOn({});
    expect(await runQa(workspace, config)).toEqual({ passed: true });
    expect(await workspace.worktree.untracked()).toEqual([]);
  });

  it("signs the same error alike in any workspace, and another error otherwise", async () => {
    const qa = async (days) => runQa((await workOn({ "src/loans.mjs": loans.replace("21", days) })).workspace, config);
    const [one, same, other] = [await qa("20"), await qa("20"), await qa("undefined.days")];
    expect(one.report).toContain('- test/loans.test.mjs: "lends for three weeks" failed');
    expect(same.signature).toBe(one.signature);
    expect(other.signature).not.toBe(one.signature);
  });
});

describe("runRelatedTests", () => {
  it("runs an uncommitted test that reaches the file through another", async () => {
    const { workspace, commands } = await workOn({
      "src/fines.mjs": fines,
      "src/desk.mjs": 'export { fine } from "./fines.mjs";\n',
      "test/counter.test.mjs": testFile({ "../src/desk.mjs": "fine" }, { charges: "same(fine(1), 0)" }),
    });
    expect(await runRelatedTests(workspace, config, ["src/fines.mjs"])).toMatchObject({
      passed: false,
      report: expect.stringContaining('"charges" failed'),
    });
    expect(commands()).toEqual(["test test/counter.test.mjs"]);
  });

  it("leaves out a test of types", async () => {
    const { workspace, commands } = await workOn({ "src/loans.tst.ts": 'import "./loans.mjs";\n' });
    expect((await runRelatedTests(workspace, config, ["src/loans.mjs", "src/loans.tst.ts"])).passed).toBe(true);
    expect(commands()).toEqual(["test test/loans.test.mjs"]);
  });

  it("lets the whole suite decide, where the result binds and only untouched files fail", async () => {
    const passes = async (edits, isBinding) =>
      (await runRelatedTests((await workOn(edits, STRANGER)).workspace, config, ["src/loans.mjs"], { isBinding }))
        .passed;
    expect(await passes({}, false)).toBe(false);
    expect(await passes({}, true)).toBe(true);
    expect(await passes({ "src/loans.mjs": loans.replace("21", "20") }, true)).toBe(false);
  });

  it("runs nothing for a file that no test uses", async () => {
    const { workspace } = await workOn({ "src/fines.mjs": fines });
    expect(await runRelatedTests(workspace, config, ["src/fines.mjs", "README.md"])).toBeUndefined();
  });
});

describe("tryFailingTest", () => {
  it.each([
    ["fails", testFile({ "../src/loans.mjs": "dueDay" }, { doubt: "same(dueDay(0), 1)" })],
    ["passes", testFile({ "../src/loans.mjs": "dueDay" }, { doubt: "same(dueDay(0), 21)" })],
    ["broken", testFile({ "../src/loans.mjs": "nothing" }, { doubt: "same(0, 1)" })],
    ["broken", "// no test\n"],
  ])("finds that a test %s", async (outcome, text) => {
    const { workspace } = await workOn({ "test/doubt.test.mjs": text });
    expect((await tryFailingTest(workspace, config, "test/doubt.test.mjs")).outcome).toBe(outcome);
  });
});

describe("proveBatch", () => {
  const prove = async (edits, flows, base = {}) => {
    const { repo, workspace, commands } = await workOn(edits, base);
    const tree = await workspace.worktree.snapshot();
    const result = await proveBatch({ workspace, config, base: repo.main, tree, flows, retires: [] });
    if (!result.proven) expect(await workspace.worktree.snapshot()).toBe(tree);
    return { ...result, commands: commands() };
  };

  it("proves a batch with its own test file alone", async () => {
    const { proven, commands } = await prove(finesCode, [fineFlow]);
    expect(proven).toBe(true);
    expect(commands).toEqual(["test test/fines.test.mjs", "test test/fines.test.mjs"]);
  });

  it("is not stopped by a related file that the suite does not run, but by an old test that breaks", async () => {
    const edits = (source) => ({ ...finesCode, "src/loans.mjs": source });
    expect((await prove(edits(loans.replace("lent + 21", "21 + lent")), [fineFlow], STRANGER)).proven).toBe(true);
    const { report } = await prove(edits(loans.replace("21", "20")), [fineFlow], STRANGER);
    expect(report).toContain('"lends for three weeks" failed');
    expect(report).not.toContain("browser/");
  });

  it("cites a failure once, without Node's own frames", async () => {
    const { report } = await prove({ ...finesCode, "src/fines.mjs": fines.replace("15", "10") }, [fineFlow]);
    expect(report).toMatch(/^commands: .*^flows: /ms);
    expect(report.match(/failureType/g)).toHaveLength(1);
    expect(report).toMatch(/at .*fines\.test\.mjs:\d/);
    expect(report).not.toContain("node:internal");
  });

  it("takes an old test as existing, and not as new, when its file needs the new code", async () => {
    const edits = {
      "src/loans.mjs": loans + fines,
      "test/loans.test.mjs": loanTests({ "fines each late day": "same(fine(3), 145)" }).replace(
        "{ dueDay }",
        "{ dueDay, fine }",
      ),
    };
    const old = { id: "old", covers: [], tests: ["lends for three weeks"] };
    expect((await prove(edits, [fineFlow, { ...old, existing: true }])).proven).toBe(true);
    expect((await prove(edits, [fineFlow, { ...old, existing: false }])).report).toContain("Flow old is new, but none");
  });

  it.each([
    [finesCode, { tests: ["fines each late dya"] }, 'The nearest name in the report is "fines each late day"'],
    [{ ...finesCode, "src/holds.mjs": "export const hold = (n) => n + 1;\n" }, {}, "src/holds.mjs:1: The report omits"],
  ])("tells the Actor what to mend", async (edits, flow, words) => {
    expect((await prove(edits, [{ ...fineFlow, ...flow }])).report).toContain(words);
  });

  it("proves a flow for an earlier batch's code against the trunk", async () => {
    const { repo } = await workOn({});
    const base = repo.commit(finesCode);
    const workspace = await Workspace.create(repo.repository, base, watchedRunner(), scratchFolder());
    const request = {
      workspace,
      config,
      base,
      tree: await repo.repository.treeOf(base),
      flows: [fineFlow],
      retires: [],
    };
    expect((await proveBatch(request)).proven).toBe(false);
    expect(await proveBatch({ ...request, trunk: repo.main })).toEqual({ proven: true });
  });
});

describe("rehearseBatch", () => {
  /** Rehearses one set of edits in a workspace of its own, and then proves another. */
  const proveAfter = async (rehearsedEdits, edits = rehearsedEdits, flow = fineFlow) => {
    const { repo, workspace, commands } = await workOn(edits);
    const other = await Workspace.create(repo.repository, repo.main, watchedRunner(), scratchFolder());
    writeFiles(other.worktree.dir, rehearsedEdits);
    const rehearsed = { runs: new Map(), trials: new Map() };
    await rehearseBatch(
      { workspace: other, config, base: repo.main, tree: await other.worktree.snapshot() },
      rehearsed,
    );
    const tree = await workspace.worktree.snapshot();
    const request = { workspace, config, base: repo.main, tree, flows: [flow], retires: [], rehearsed };
    return { ...(await proveBatch(request)), runs: commands().length };
  };
  const withTest = (body) => ({ ...finesCode, "test/fines.test.mjs": testFile({ "../src/fines.mjs": "fine" }, body) });

  it("leaves the proof of the same tree nothing to run", async () => {
    expect(await proveAfter(finesCode)).toEqual({ proven: true, runs: 0 });
  });

  it("still holds the claims to the results", async () => {
    const proof = await proveAfter(finesCode, finesCode, { ...fineFlow, tests: ["fines each late dya"] });
    expect(proof.report).toContain("The nearest name");
  });

  it("says nothing of another tree, and keeps no failure", async () => {
    const wrong = withTest({ "fines each late day": "same(fine(3), 0)" });
    expect(await proveAfter(finesCode, wrong)).toMatchObject({ proven: false, runs: 1 });
    expect(await proveAfter(wrong)).toMatchObject({ proven: false, runs: 1 });
  });

  it("takes its tree from a preview, which records nothing", async () => {
    const { workspace } = await workOn(finesCode);
    const { worktree } = workspace;
    const tree = await worktree.preview(() => true);
    expect(await worktree.untracked()).toEqual(Object.keys(finesCode).sort());
    expect(await worktree.snapshot()).toBe(tree);
  });
});

describe("stored results", () => {
  it("come back as they went in", () => {
    const tests = [
      { name: "a", classname: "A", suites: ["s"], status: "passed" },
      { name: "b", classname: "A", suites: ["s"], status: "skipped", file: "a.py", e2e: true },
    ];
    expect(unpackTests(packTests(tests))).toEqual(tests);
  });

  it.each([undefined, "", "[[", "{}", '[[["A",[],"",false],[["a",7]]]]'])(
    "are not believed when they are %j",
    (value) => {
      expect(unpackTests(value)).toBeUndefined();
    },
  );
});
