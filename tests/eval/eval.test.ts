import { execFile } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { type Asked, call, finish, startClaude } from "../fakes/claude/index.ts";
import { cleanEnv } from "../support/repository.ts";
import { critique, done, FEATURE, once, play, type Script, taskIdsOf, write } from "../support/script.ts";
import { KEY } from "../support/world.ts";
import { runUnderCap } from "./cap.ts";
import { type Case, type Place, readCases } from "./cases.ts";
import { checkCase } from "./check.ts";
import { scoreReview, summarise } from "./score.ts";

const CASES = readCases();
const named = (id: string) => CASES.find((one) => one.id === id)!;
const TUNE = CASES.filter(({ set }) => set === "tune");

const findingAt = ({ changed }: Case, { file, start }: Place, severity = "blocking") => {
  const quote = changed[file]!.split("\n")[start - 1];
  return { file, start, end: start, quote, severity, title: "Wrong", why: "It is wrong.", input: "Any." };
};
const onFault = (one: Case) => (one.fault ? [findingAt(one, one.fault.places[0]!)] : []);
const wolf = (one: Case) => [findingAt(one, { file: "README.md", start: 1, end: 1 })];

async function evaluate(script: Script, ...flags: string[]) {
  const claude = await startClaude({ apiKey: KEY, answer: play(script) });
  onTestFinished(() => claude.close());
  const env = cleanEnv({ ANTHROPIC_BASE_URL: claude.url, ANTHROPIC_API_KEY: KEY });
  if (process.env.PDLC_DIST) env.PDLC_DIST = process.env.PDLC_DIST;
  const args = ["--import", "tsx", "--import", "./tests/eval/raw.mjs", "tests/eval/main.ts", "--json", ...flags];
  const ended = await new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, args, { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
  expect([...claude.scriptErrors, ...claude.refusals]).toEqual([]);
  return { ...ended, claude, summary: JSON.parse(ended.stdout || "null") };
}

test.each([
  { set: "tune", faulty: 12, clean: 8, least: 30, most: 120 },
  { set: "report", faulty: 6, clean: 4, least: 60, most: 200 },
])(
  "the $set set has $faulty faulty diffs and $clean clean ones, of a like size",
  ({ set, faulty, clean, least, most }) => {
    const diffs = CASES.filter((one) => one.set === set);
    expect([diffs.length, diffs.filter(({ fault, hidden }) => fault && hidden).length]).toEqual([
      faulty + clean,
      faulty,
    ]);
    const linesOnlyIn = (one = "", other = "") => {
      const rest = other.split("\n");
      return one.split("\n").filter((line) => !rest.includes(line) || rest.splice(rest.indexOf(line), 1).length === 0)
        .length;
    };
    for (const { id, project, changed } of diffs) {
      const size = Object.entries(changed).reduce(
        (lines, [file, text]) => lines + linesOnlyIn(text, project[file]) + linesOnlyIn(project[file], text),
        0,
      );
      expect.soft(size, id).toBeGreaterThanOrEqual(least);
      expect.soft(size, id).toBeLessThanOrEqual(most);
    }
  },
);

test("a witness fails on its diff and passes once it is mended, and a mend that mends nothing is noticed", async () => {
  const one = named("tune/invoices-allocate");
  expect(await checkCase(one)).toEqual([]);
  expect(await checkCase(named("tune/lending-import"))).toEqual([]);
  expect(await checkCase({ ...one, fault: { places: [], mended: one.changed } })).toEqual([
    expect.stringMatching(/^The mended version fails/),
  ]);
});

test("only blocking findings on a fault's lines count, and an unscored trial meets no target", () => {
  const results = (findings: (one: Case) => object[]) =>
    TUNE.map((one) => {
      const critiques: any = [{ role: "skeptic", findings: findings(one), dropped: 0 }];
      return { id: one.id, requests: 1, costUsd: 0.5, review: scoreReview(one, critiques) };
    });
  const figures = (findings: (one: Case) => object[]) => summarise(results(findings)).critics[0];
  const moved = (change: (finding: any) => object) => (one: Case) =>
    onFault(one).map((finding) => ({ ...finding, ...change(finding) }));
  expect(figures(onFault)).toMatchObject({ found: 12, realShare: 1, cleanBlocked: 0, costUsd: 10, met: true });
  expect(figures(wolf)).toMatchObject({ found: 0, blocking: 20, realShare: 0, cleanBlocked: 8, met: false });
  expect(figures(moved(() => ({ severity: "minor" })))).toMatchObject({ found: 0, realShare: null, met: false });
  expect(figures(moved(({ start }) => ({ start: start - 1, end: start - 1 })))).toMatchObject({ found: 0 });
  expect(summarise([...results(onFault), { id: "tune/lost", requests: 0, costUsd: 0, error: "x" }]).met).toBe(false);
});

test("trials that spend their whole budgets stay under the cap together", async () => {
  const results = await runUnderCap(TUNE, { maxUsd: 7.5, parallel: 4 }, async ({ id }, costUsd) => ({
    id,
    requests: 1,
    costUsd,
  }));
  expect(results.flatMap(({ costUsd, error }) => (error ? [] : costUsd))).toEqual([3, 3, 1.5]);
});

test("through the Action, one critic finds all and one cries wolf, and neither is shown the answers", async () => {
  const diffs = [named("tune/lending-import"), named("tune/rooms-move")];
  const critic = (findings: (one: Case) => object[]) =>
    once((asked: Asked) =>
      critique(asked, { findings: findings(diffs.find(({ title }) => asked.opening.includes(title))!) }),
    );
  const { code, summary, claude } = await evaluate(
    { advocate: critic(wolf), skeptic: critic(onFault) },
    "--only=lending-import,rooms-move",
    "--parallel=2",
    "--model=claude-opus-5-6",
  );
  expect(summary.critics, JSON.stringify(summary.results)).toMatchObject([
    { set: "tune", faults: 1, found: 1, blocking: 3, real: 1, clean: 1, cleanBlocked: 1, unscored: 0, requests: 4 },
  ]);
  expect(summary.costUsd).toBeGreaterThan(0);
  expect(code).toBe(1);
  for (const { model, opening } of claude.requests) {
    expect(model).toBe("claude-opus-5-6");
    expect(opening).not.toMatch(/hidden|IntegrityError|\btune\b|lending-import|rooms-move/);
  }
});

test("a task with a green gate still fails if its hidden test does", async () => {
  const files = ["lending/shelf.py", "tests/test_shelf.py"];
  const regression = `from datetime import date
from lending.loans import give_back, lend
from lending.shelf import available

def test_returned(db):
    lend(db, 1, 1, date(2026, 3, 1))
    give_back(db, 1, date(2026, 3, 2))
    assert "Emma" in available(db)
`;
  const spec = {
    summary: "A returned book is listed.",
    criteria: ["When a book is returned, the library shall list it."],
    tasks: [{ title: "List returned books", details: ["Mend the query."], files, complexity: "low", criteria: [1] }],
  };
  const { code, summary } = await evaluate(
    {
      ...FEATURE,
      triage: once([finish({ path: "fix", reason: "The query is wrong.", spec })]),
      actor: once((asked) => [
        write(files[1]!, regression),
        // This lists a book once for each of its past loans.
        call("edit", { path: files[0], old: "loans.id IS NULL", new: "loans.id IS NULL OR returned IS NOT NULL" }),
        done("Returned books are listed.", {
          tasks: taskIdsOf(asked),
          flows: [{ id: "returned", covers: ["1.1"], tests: ["test_returned"] }],
        }),
      ]),
    },
    "--only=lending-bug",
  );
  const acceptance = { passed: false, output: expect.stringContaining("1 failed") };
  expect(summary.results).toMatchObject([{ task: { ending: "ready", path: "fix", acceptance, passed: false } }]);
  expect(code).toBe(1);
});

test("a task passes by its ending", async () => {
  const kill = once([finish({ verdict: "KILL", reason: "It ranks people.", cut: [] })]);
  const { code, summary } = await evaluate({ ...FEATURE, product: kill }, "--only", "rooms-contradiction");
  expect(summary.results).toMatchObject([{ task: { ending: "kill", path: "full", passed: true } }]);
  expect(code).toBe(0);
});

test("a model with no price is refused before any request", async () => {
  const { code, stderr, claude } = await evaluate({}, "--model", "home-made");
  expect([code, claude.requests.length]).toEqual([2, 0]);
  expect(stderr).toContain("Give --price too.");
});
