import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { done, reviewsOf } from "../../src/run/history.ts";
import { batch, critiques, finding, Log, plan } from "../support/log.ts";

const EQUIPMENT = { dependencies: [], config: "commands:\n  test: npm test\n" };

test("each pause holds until it is approved", () => {
  const log = new Log({ config: "lifecycle: { pauseAfterRequirements: true, pauseAfterPlanning: true }" });
  expect(log.play().at(-1)).toBe("requirements");
  expect(log.command("/pdlc resume")).toContain("waits for a decision");
  expect(log.play()).toEqual([]);
  log.command("/pdlc approve");
  expect(log.play()).toEqual(["design", "review:spec", "product"]);
  log.command("/pdlc approve");
  expect(log.next()).toEqual(["build:b1"]);
});

test.each(["pauseAfterRequirements", "pauseAfterPlanning"])("%s holds a short path too", (pause) => {
  const log = new Log({ config: `lifecycle: { ${pause}: true }` });
  log.command("/pdlc start tweak");
  expect(log.play().at(-1)).toBe("triage");
  expect(log.state.waiting?.reason).toBe("plan");
});

test("an outsider's spec needs approval, and again once it is revised", () => {
  const log = new Log({ origin: { authorCanWrite: false } });
  log.play();
  log.command("/pdlc approve");
  log.play();
  log.command("/pdlc revise Round up.");
  expect(log.play()).toEqual(["requirements", "design", "review:spec"]);
  expect(log.state.waiting?.reason).toBe("outsider");
});

test("KILL outranks clean reviews, and a revision outranks KILL", () => {
  const log = new Log({ endings: { product: () => ({ verdict: "KILL" }) } });
  expect(log.play().at(-1)).toBe("product");
  expect(log.state.waiting?.reason).toBe("kill");
  log.command("/pdlc revise Only the points.");
  expect(log.play("build:b1")).toEqual(["requirements", "design", "review:spec", "build:b1"]);
});

test.each([
  ["/pdlc approve", ["design", "review:spec", "build:b1"]],
  ["/pdlc revise Only the points.", ["requirements", "design", "review:spec", "build:b1"]],
])("what triage finds ruled out meets its KILL before any design, and goes on after %s", (command, rest) => {
  const log = new Log({ endings: { triage: () => ({ ruledOut: true }), product: () => ({ verdict: "KILL" }) } });
  expect(log.play().slice(2)).toEqual(["triage", "requirements", "product"]);
  expect(log.state.waiting?.reason).toBe("kill");
  log.command(command);
  expect(log.play("build:b1")).toEqual(rest);
});

test.each([
  ["APPROVE", "requirements product design review:spec build:b1"],
  ["SCOPE", "requirements product cut design review:spec build:b1"],
] as const)("an early %s is given once", (verdict, steps) => {
  const log = new Log({ endings: { triage: () => ({ ruledOut: true }), product: () => ({ verdict }) } });
  expect(log.play("build:b1").slice(3).join(" ")).toBe(steps);
});

test("a faulty spec goes back twice, and then to a person", () => {
  const fault = (nth: number) => (nth === 0 ? { findings: [finding({ file: "design.md" })] } : { stillOpen: ["F1"] });
  const log = new Log({ endings: { review: (step, nth) => critiques(step, { skeptic: fault(nth) }) } });
  expect(log.play().filter((key) => key === "design")).toHaveLength(3);
  expect(log.state.waiting?.cause).toBe("1 finding is still open after 2 fix cycles.");
});

test("a revision answers an unclear request", () => {
  const log = new Log({ endings: { triage: (_, nth) => (nth === 0 ? { question: "Which?" } : {}) } });
  log.play();
  log.command("/pdlc revise The first.");
  expect(log.play("requirements")).toEqual(["triage", "requirements"]);
});

test("requirements that a person wrote go straight to the Architect", () => {
  const log = new Log({ endings: { branch: () => ({ spec: { folder: ".kiro/specs/points", planned: false } }) } });
  expect(log.play("design")).toEqual(["branch", "pull", "design"]);
});

test("a planned spec is taken as it is, unless the project has no test command to build it with", () => {
  const endings = { branch: () => ({ spec: { folder: ".kiro/specs/points", planned: true } }) };
  expect(new Log({ endings }).play("build:b1")).toEqual(["branch", "pull", "adopt", "build:b1"]);
  const bare = new Log({ endings });
  bare.policy.config = parseConfig("");
  expect(bare.play("design")).toEqual(["branch", "pull", "design"]);
});

test("in an empty repository, answers reach the context and the spec before anything is installed", () => {
  const log = new Log({
    endings: { branch: () => ({ context: undefined }), design: () => ({ equipment: EQUIPMENT }) },
  });
  log.policy.config = parseConfig("");
  log.play();
  expect(log.state.waits).toMatchObject([{ reason: "equipment", questions: [{ question: "One shop?" }] }]);
  log.command("/pdlc answer Ten shops.");
  expect(log.play()).toEqual(["context", "requirements", "design", "review:spec"]);
  expect(done(log.state, "requirements").at(-1)?.step.notes[0]?.text).toContain("Ten shops.");
  expect(log.state.waiting?.questions).toBeUndefined();
  log.command("/pdlc approve");
  expect(log.next()).toEqual(["equip"]);
});

test("a revision lets work under way land, drops what has not started, and has the whole change read again", () => {
  const first = plan([batch("b1"), batch("b2", { after: ["b1"] })]);
  const log = new Log({
    endings: { design: (_, nth) => (nth === 0 ? { plan: first } : { plan: plan([batch("b3")]) }) },
  });
  log.play("build:b1");
  log.command("/pdlc revise Round up.");
  expect(log.play().filter((key) => /^(build|design|review:b)/.test(key))).toEqual([
    "design",
    "review:b1",
    "build:b3",
    "review:b3",
  ]);
  log.command("/pdlc revise Round down after all.");
  log.play();
  expect(reviewsOf(log.state, "final").map(({ step }) => step.ranges)).toEqual([[], []]);
});

test("a revision frees an Actor that was blocked on feedback", () => {
  const log = new Log();
  log.play();
  log.endings.build = ({ job }, nth) =>
    job.kind === "feedback" && nth === 0 ? { work: undefined, blocked: "That changes 1.1." } : {};
  log.command("/pdlc fix Round up.");
  log.play();
  expect(log.state.waiting?.reason).toBe("blocked");
  log.command("/pdlc revise Round up.");
  log.play();
  expect(log.state.finished).toBeDefined();
});
