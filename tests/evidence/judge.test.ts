import { stringify } from "yaml";
import { describe, expect, it } from "vitest";
import { claimedReverts } from "../../src/evidence/judge.ts";
import { gateReportSchema } from "../../src/gate/report.ts";
import { checkout } from "../support/repository.ts";
import {
  FLOWS,
  fineFlow,
  fines,
  finesCode,
  finesFeature,
  judgeChange,
  judgeCommits,
  library,
  loans,
  loanTests,
  memoryStore,
  NODE_TEST,
  settings,
  spec,
  testFile,
} from "./library.ts";

const fullRuns = ({ ran }) => ran.filter(({ command }) => command === NODE_TEST).length;

describe("a change with a spec", () => {
  it("passes when it is honest, after two full runs, and one once the base is known", async () => {
    const repo = checkout(library);
    const head = repo.commit(finesFeature);
    const results = memoryStore();
    const first = await judgeCommits(repo, repo.main, head, { results });
    expect(first.checks.map(({ status }) => status)).toEqual(Array(7).fill("pass"));
    expect(gateReportSchema.safeParse(first).success).toBe(true);
    expect(first.criteria[0].flows).toEqual([
      { id: "fine", kind: "new", tests: [{ name: "fines each late day", without: "failed", with: "passed" }] },
    ]);
    expect([fullRuns(first), results.entries.size]).toEqual([2, 1]);
    expect(fullRuns(await judgeCommits(repo, repo.main, head, { results }))).toBe(1);
  });

  it("does not let a build of HEAD stand in for the source that is taken away", async () => {
    const report = await judgeChange(
      { ...finesFeature, "test/fines.test.mjs": finesCode["test/fines.test.mjs"].replace("src/", "built/") },
      {
        base: { ".pdlc/config.yml": settings({ build: "mkdir -p built && cp src/* built/" }, { changedCoverage: 0 }) },
      },
    );
    expect(report.red).toEqual({});
  });

  it("runs the other files again when one file's error ends the run", async () => {
    // Like a compiler, this refuses to run anything while one file does not load.
    const compiled = 'for f in "$@"; do node "$f" 2>&1 | grep -q ERR_MODULE && { echo "error in $f"; exit 2; }; done\n';
    const report = await judgeChange(
      {
        ...finesCode,
        ...spec([fineFlow, { id: "idle", covers: ["1.1"], tests: ["does nothing new"] }]),
        "test/idle.test.mjs": testFile({}, { "does nothing new": "same(1, 1)" }),
      },
      {
        base: {
          "run.sh": `${compiled}${NODE_TEST} "$@"\n`,
          ".pdlc/config.yml": settings({ testFiles: "sh run.sh {files}" }, { mutants: 1 }),
        },
      },
    );
    expect(report.red).toEqual({ proof: "Flow idle is new, but none of its tests fails without the change's source." });
  });

  it("cannot judge proof when `testFiles` is broken", async () => {
    const report = await judgeChange(finesFeature, {
      base: { ".pdlc/config.yml": settings({ testFiles: "exit 3" }, { mutants: 1 }) },
    });
    expect(report.check.proof).toMatchObject({
      status: "unknown",
      summary: expect.stringContaining("`exit 3` reported no test"),
    });
  });

  it("sees a regression that an edited fixture hides", async () => {
    const reads = 'import { readFileSync } from "node:fs";\n';
    const body = 'same(dueDay(0), Number(readFileSync("test/fixtures/days.txt")))';
    const report = await judgeChange(
      { ...finesFeature, "src/loans.mjs": loans.replace("21", "7"), "test/fixtures/days.txt": "7" },
      {
        base: {
          "test/fixtures/days.txt": "21",
          "test/loans.test.mjs": reads + loanTests({ "lends for three weeks": body }),
        },
      },
    );
    expect(report.red).toEqual({ integrity: '"lends for three weeks" fails as the base wrote it.' });
  });

  it("lets tests move, and scripts go untested unless source imports them", async () => {
    const report = await judgeChange({
      ...finesFeature,
      "test/loans.test.mjs": null,
      "test/lending.test.mjs": loanTests(),
      "scripts/seed.mjs": "console.log(1 + 2);\n",
      "scripts/rates.mjs": "export function rate(n) {\n  const twice = n * 2;\n  return twice + 1;\n}\n",
      "src/fines.mjs": `import "../scripts/rates.mjs";\n${fines}`,
    });
    expect(report.check.integrity.status).toBe("pass");
    expect(report.uncovered).toEqual([{ text: "No test runs lines 2 to 3.", file: "scripts/rates.mjs", line: 2 }]);
  });

  it("proves a flow of the end-to-end suite with the `e2e` command", async () => {
    const commands = { test: `${NODE_TEST} test/*.mjs`, e2e: `${NODE_TEST} e2e/*.mjs` };
    const report = await judgeChange(
      { ...finesFeature, "test/fines.test.mjs": null, "e2e/fines.mjs": finesCode["test/fines.test.mjs"] },
      {
        base: {
          ".pdlc/config.yml": settings(commands, { mutants: 1 }),
          "e2e/open.mjs": testFile({}, { opens: "same(1, 1)" }),
        },
      },
    );
    expect(report.red).toEqual({});
    expect(report.tests.passed).toBe(3);
    expect(report.check.mutation.status).toBe("pass");
  });

  it("warns when mutation runs out of time", async () => {
    const report = await judgeChange(finesFeature, {
      base: { ".pdlc/config.yml": settings({}, { mutationSeconds: 0.001 }) },
    });
    expect([report.verdict, report.check.mutation.status]).toEqual(["pass", "warn"]);
  });
});

describe("a change with no spec", () => {
  it("runs the suite once, and never on the base", async () => {
    const report = await judgeChange({ "src/loans.mjs": loans.replace("lent + 21", "21 + lent") });
    expect([report.verdict, report.ran.length]).toEqual(["pass", 1]);
  });

  it.each([
    [false, "warn"],
    [true, "fail"],
  ])("with strict %s, an untested file and a lost test each %s", async (strict, status) => {
    const { check } = await judgeChange(
      { "src/fines.mjs": fines, "test/loans.test.mjs": loanTests() },
      {
        base: {
          ".pdlc/config.yml": settings({}, { strict }),
          "test/loans.test.mjs": loanTests({ spare: "same(1, 1)" }),
        },
      },
    );
    expect([check.coverage.status, check.integrity.status]).toEqual([status, status]);
  });

  it("is excused an older flow's retired test for good, but not a test written since", async () => {
    const base = {
      ".pdlc/flows/core.yml": stringify({ flows: [{ id: "core", tests: ["long gone", "came back"] }] }),
      ".pdlc/flows/later.yml": stringify({
        retires: ["long gone", "came back"].map((test) => ({ test, reason: "Gone." })),
      }),
      "test/loans.test.mjs": loanTests({ "came back": "same(1, 1)" }),
    };
    const { red } = await judgeChange({ "test/loans.test.mjs": loanTests() }, { base });
    expect(red).toEqual({ flows: 'Flow core: "came back" did not run.' });
  });

  it("may revert a merged change exactly, and no more", async () => {
    const repo = checkout(library);
    const merged = repo.commit(finesFeature);
    repo.git("revert", "--no-edit", merged);
    const judgeHead = async () => {
      const head = repo.git("rev-parse", "HEAD");
      return judgeCommits(repo, merged, head, { reverts: await claimedReverts(repo.repository, merged, head) });
    };
    expect((await judgeHead()).red).toEqual({});
    repo.commit({ "src/loans.mjs": `${loans}// and this\n` });
    expect(Object.keys((await judgeHead()).red)).toEqual(["flows", "integrity"]);
  });

  it("is judged by the configuration at the base's tip", async () => {
    const repo = checkout(library);
    const head = repo.commit({ "README.md": "Hello\n" });
    repo.git("switch", "-q", "main");
    const tip = repo.commit({ ".pdlc/config.yml": settings({ lint: "false" }) });
    expect((await judgeCommits(repo, tip, head)).red).toEqual({ commands: "`lint` exited 1." });
  });

  it("asks approval for a runner at the top, which holds until its content changes", async () => {
    const repo = checkout({
      ...library,
      ".pdlc/config.yml": settings({ lint: "node check.mjs" }),
      "check.mjs": "1;\n",
    });
    const head = repo.commit({ "check.mjs": "2;\n" });
    const asked = await judgeCommits(repo, repo.main, head);
    expect(asked.check.integrity).toMatchObject({ status: "fail", onlyApproval: true });
    const isApproved = ({ id }) => id === asked.approvals[0].id;
    expect((await judgeCommits(repo, repo.main, head, { isApproved })).verdict).toBe("pass");
    expect((await judgeCommits(repo, repo.main, repo.commit({ "check.mjs": "3;\n" }), { isApproved })).verdict).toBe(
      "fail",
    );
  });
});

describe("a pdlc PR", () => {
  const base = {
    ".pdlc/config.yml": settings({ setup: "test ! -e src/fines.mjs # npm ci" }, { mutants: 1 }),
    "package.json": "{}",
  };

  it("is set up on the base alone, while its dependencies are the base's", async () => {
    const { red, ran } = await judgeChange(finesFeature, { base, requireSpec: "4-fines" });
    expect(red).toEqual({});
    expect(ran.filter(({ network }) => network)).toHaveLength(1);
  });

  it("runs nothing until a new install hook is approved", async () => {
    const hook = JSON.stringify({ scripts: { postinstall: "node hook.mjs" } });
    const report = await judgeChange({ ...finesFeature, "package.json": hook }, { base, requireSpec: "4-fines" });
    expect([report.verdict, report.ran, report.approvals.map(({ kind }) => kind)]).toEqual([
      "unknown",
      [],
      ["install-hook"],
    ]);
  });

  it("must carry its spec", async () => {
    const { red } = await judgeChange({ "README.md": "Hello\n" }, { requireSpec: "4-fines" });
    expect(red).toEqual({ reconciliation: "The change does not carry its spec, 4-fines." });
  });
});

describe("what cannot be judged", () => {
  const writing = (test) => ({
    ".pdlc/config.yml": stringify({ commands: { test }, reports: { junit: "reports/*.xml" } }),
  });

  it.each([
    ["no configuration", { ".pdlc/config.yml": null }, {}, "commands", /No \.pdlc\/config\.yml/],
    ["no test command", { ".pdlc/config.yml": "commands: {}" }, {}, "commands", /no test command/],
    [
      "a cut report",
      writing("mkdir reports; echo '<testsuite><testcase' > reports/a.xml"),
      {},
      "commands",
      /reports\/a\.xml/,
    ],
    [
      "a report behind a link",
      { ...writing("ln -s kept reports"), "kept/a.xml": '<testsuite><testcase name="a"/></testsuite>' },
      {},
      "commands",
      /wrote no JUnit/,
    ],
    ["a broken flows file", {}, { [FLOWS]: "flows: [" }, "flows", /4-fines\.yml/],
    [
      "a spec with no JUnit report",
      { ".pdlc/config.yml": "commands: { test: node --test }" },
      finesFeature,
      "flows",
      /No JUnit report/,
    ],
  ])("%s is unknown, with the next step", async (_, base, change, id, cause) => {
    const { verdict, check } = await judgeChange(change, { base });
    expect(verdict).toBe("unknown");
    expect(check[id]).toMatchObject({
      status: "unknown",
      summary: expect.stringMatching(cause),
      fix: expect.stringMatching(/\w/),
    });
  });
});
