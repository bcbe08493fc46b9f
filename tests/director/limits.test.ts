import { expect, test } from "vitest";
import type { GateReport } from "../../src/gate/report.ts";
import { reviewsOf, spentUsd } from "../../src/run/history.ts";
import { phaseOf } from "../../src/view/phase.ts";
import { batch, critiques, type Endings, finding, Log, plan } from "../support/log.ts";

const count = (keys: string[], start: string) => keys.filter((key) => key.startsWith(start)).length;
const tierOne = { branch: () => ({ context: { tier: 1 } }) };

/** One critic raises F1 on a subject, and never finds it mended. */
const stubborn =
  (subject: string, role = "skeptic", raised = finding()): Endings["review"] =>
  (step, nth) =>
    step.subject === subject
      ? critiques(step, { [role]: nth === 0 ? { findings: [raised] } : { stillOpen: ["F1"] } })
      : {};

test.each([
  ["full", "b1", "", 2],
  ["tweak", "final", "", 2],
  ["fix", "final", "", 1],
  ["full", "final", "limits: { fixCycles: 0 }", 0],
])(
  "on the %s path, findings in %s get their fix cycles, and /pdlc fix one more (%s)",
  (path, subject, config, cycles) => {
    const log = new Log({ config, endings: { review: stubborn(subject) } });
    log.command(`/pdlc start ${path}`);
    expect(count(log.play(), "build:findings")).toBe(cycles);
    expect(log.state.waiting).toMatchObject({ reason: "findings", findings: ["F1"] });
    log.command("/pdlc fix");
    expect(count(log.play(), "build:findings")).toBe(1);
    log.command("/pdlc dismiss F1 It is meant so.");
    expect(count(log.play(), "build:findings")).toBe(0);
    expect(log.state.finished).toBeDefined();
  },
);

test("only a split without a failing test needs a ruling, and an overruled finding is not fixed", () => {
  const split = new Log({ endings: { review: stubborn("b1"), rule: () => ({ upheld: [] }) } });
  const keys = split.play();
  expect([count(keys, "rule"), count(keys, "build:findings"), split.state.findings[0]?.status]).toEqual([
    1,
    0,
    "overruled",
  ]);

  const proven = stubborn("b1", "skeptic", finding({ test: { file: "a.test.js", content: "" } }));
  expect(count(new Log({ endings: { review: proven } }).play(), "rule")).toBe(0);

  const both = { findings: [finding()] };
  const agreed = new Log({
    endings: {
      review: (step, nth) =>
        step.subject === "b1" && nth === 0 ? critiques(step, { advocate: both, skeptic: both }) : {},
    },
  }).play();
  expect([count(agreed, "rule"), count(agreed, "build:findings")]).toEqual([0, 1]);
});

test("QA stops after 5 cycles", () => {
  const log = new Log({ endings: { qa: (_, nth) => ({ failure: { report: "Red.", signature: `error ${nth}` } }) } });
  expect(count(log.play(), "build:qa")).toBe(5);
  expect(log.state.waiting?.cause).toBe("The checks still fail after 5 QA cycles.");
});

test("the same error 3 times running stops QA, and a revised design starts the count again", () => {
  const log = new Log({ endings: { qa: () => ({ failure: { report: "Red.", signature: "same" } }) } });
  expect(count(log.play(), "qa")).toBe(3);
  expect(log.state.waiting?.cause).toContain("a fault in the design");
  log.command("/pdlc revise Use whole cents.");
  expect(count(log.play(), "qa")).toBe(3);
});

test("the panel has 3 rounds, in which only those who rejected look again", () => {
  const log = new Log({ endings: { ...tierOne, review: stubborn("panel", "security") } });
  expect(count(log.play(), "rule")).toBe(0);
  expect(reviewsOf(log.state, "panel").map(({ step }) => step.roles.join())).toEqual([
    "architecture,security,quality",
    "security",
    "security",
  ]);
  expect(log.state.waiting?.reason).toBe("findings");
});

test("no switch skips the final review or the gate", () => {
  const log = new Log({
    config: "lifecycle: { qa: false, panel: false, drift: false, holdouts: false }",
    endings: tierOne,
  });
  expect(log.play().slice(-3)).toEqual(["review:b1", "review:final", "retro"]);
  expect(log.state.gateRequest).toBeDefined();
});

test("a red gate is mended 3 times before a person is asked", () => {
  const log = new Log();
  const report: GateReport = {
    verdict: "fail",
    checks: [{ id: "coverage", status: "fail", summary: "Too little.", problems: [] }],
    tests: { passed: 1, failed: 0, skipped: 0 },
    coverage: null,
    head: "",
    mergeBase: "",
    carriesSpec: true,
    criteria: [],
    approvals: [],
    uncovered: [],
    survivors: [],
  };
  log.play();
  const mended = [1, 2, 3, 4].map(() => {
    log.add({ type: "gate.judged", verdict: { head: log.state.head!, report, green: false, url: "" } });
    return count(log.play(), "build:gate");
  });
  expect(mended).toEqual([1, 1, 1, 0]);
  expect(log.state.waiting?.cause).toBe("The gate is still red after 3 attempts to mend it.");
});

test("the repository's CI gets 2 fixes", () => {
  const log = new Log();
  log.play();
  const fixed = [1, 2, 3].map((run) => {
    log.add({ type: "request.made", request: { key: `ci:${run}`, kind: "ci", by: "CI", text: "Red." } });
    return count(log.play(), "build:ci");
  });
  expect(fixed).toEqual([1, 1, 0]);
  expect(log.state.waiting?.cause).toBe("The repository's CI still fails after 2 fixes.");
});

test("work that does not merge gets 3 attempts", () => {
  const log = new Log({ endings: { integrate: () => ({ landed: undefined, problem: "Conflicts." }) } });
  expect(count(log.play(), "build:b1")).toBe(3);
  expect(log.state.waiting?.cause).toBe("Its work did not merge in 3 attempts.");
});

test.each([
  ["transient", 3],
  ["fault", 1],
] as const)("a critic's %s failure is tried %i times, and never passes", (kind, tries) => {
  const log = new Log({ endings: { review: () => ({ failed: { kind, cause: "No answer.", fix: "" } }) } });
  expect(count(log.play(), "review:spec")).toBe(tries);
  expect(log.state.waiting?.reason).toBe("fault");
  log.command("/pdlc resume");
  expect(count(log.play(), "review:spec")).toBe(tries);
});

test("Actors keep to the width, and a blocked one holds up only what depends on it", () => {
  const batches = [batch("b1"), batch("b2"), batch("b3"), batch("b4", { after: ["b1"] })];
  const log = new Log({
    config: "limits: { width: 2 }",
    endings: {
      design: () => ({ plan: plan(batches) }),
      build: ({ job }) => (job.key === "b1" ? { work: undefined, blocked: "No rate is given." } : {}),
    },
  });
  expect(log.play("build:b1").slice(-2)).toEqual(["build:b1", "build:b2"]);
  expect(log.play().filter((key) => key.startsWith("build"))).toEqual(["build:b3"]);
  expect(log.state.waiting).toMatchObject({ reason: "blocked", cause: "No rate is given." });
});

test("the budget stops the run, and raising it goes on", () => {
  const log = new Log({ config: "limits: { budgetUsd: 3 }", costUsd: 1 });
  expect(log.play().at(-1)).toBe("design");
  expect([spentUsd(log.state), log.state.waiting?.reason]).toEqual([3, "budget"]);
  log.command("/pdlc budget 20");
  log.play();
  expect(log.state.finished).toBeDefined();
});

test("the monthly cap counts other runs, is not lifted by a budget, and starts afresh each month", () => {
  const log = new Log({ config: "limits: { monthlyUsd: 10 }", costUsd: 1 });
  log.policy.month.elsewhereUsd = 8;
  expect(log.play().at(-1)).toBe("requirements");
  log.command("/pdlc budget 100");
  expect(log.play()).toEqual([]);
  expect(log.state.waiting?.reason).toBe("monthly-cap");
  log.policy.month = { start: Date.UTC(2030, 1), elsewhereUsd: 8 };
  expect(log.next()).toEqual(["design"]);
});

test("a pause lets the step under way finish, and starts no other", () => {
  const log = new Log();
  log.play("requirements");
  log.command("/pdlc pause");
  expect(log.play()).toEqual([]);
  log.command("/pdlc resume");
  expect(log.next()).toEqual(["design"]);
});

test("a pause leaves a cancelled run cancelled", () => {
  const log = new Log();
  log.command("/pdlc cancel");
  expect(log.command("/pdlc pause")).toContain("already cancelled");
  expect(log.state.held?.how).toBe("cancelled");
});

test("the status of a person's pull request promises no work", () => {
  const log = new Log({ origin: { kind: "pull" } }).push();
  expect(phaseOf(log.state).title).toBe("Nothing is under way");
  const judged = (green: boolean) =>
    phaseOf(log.add({ type: "gate.judged", verdict: { head: log.state.head!, green, url: "" } }).state);
  expect(judged(false)).toEqual({ title: "The gate is red", next: expect.stringContaining("Push a fix") });
  expect(judged(true)).toEqual({ title: "The gate is green" });
  expect(phaseOf(log.add({ type: "pull.changed", state: "merged", base: "main" }).state)).toEqual({ title: "Merged" });
});

test("a person's push gets one review of what it changed", () => {
  const log = new Log();
  log.play();
  expect(log.push().play()).toEqual(["qa", "review:final", "retro"]);
  expect(reviewsOf(log.state, "final").at(-1)?.step.ranges).toHaveLength(1);
});

test("work that is begun ten times and never finished stops the run", () => {
  const log = new Log({ endings: { build: () => ({ failed: { kind: "aborted", cause: "Stopped.", fix: "" } }) } });
  expect(count(log.play(), "build:b1")).toBe(10);
  expect(log.state.waiting?.cause).toContain("begun 10 times");
});

test("the next batch of the longest chain keeps its place while its prerequisite is integrated", () => {
  const batches = [batch("b1"), batch("b2", { after: ["b1"] }), batch("b3", { after: ["b2"] }), batch("b4")];
  const log = new Log({ config: "limits: { width: 1 }", endings: { design: () => ({ plan: plan(batches) }) } });
  const builds = log.play().filter((key) => key.startsWith("build:"));
  expect(builds.slice(0, 2)).toEqual(["build:b1", "build:b2"]);
});
