import { expect, test } from "vitest";
import { sum } from "../../src/core/lists.ts";
import { reviewsOf } from "../../src/run/history.ts";
import { batch, Log, plan } from "../support/log.ts";

const agentRuns = ({ state }: Log) => sum(state.steps.map(({ agents }) => agents));
const withNoContext = { branch: () => ({ context: undefined }) };
const named = (keys: string[]) => keys.map((key) => key.replace(/:s\d+$/, "")).join(" ");

test("the full path takes every stage in order, and ends by asking for the gate", () => {
  const log = new Log({ endings: { branch: () => ({ context: { tier: 1 } }) } });
  expect(named(log.play())).toBe(
    "branch pull triage requirements design review:spec product build:b1 integrate review:b1 qa review:final review:panel retro",
  );
  expect(log.state.gateRequest?.head).toBe(log.state.head);
});

test("a clean bug fix goes ahead on a drafted context, in 4 agent runs", () => {
  const log = new Log({ endings: { ...withNoContext, triage: () => ({ path: "fix", plan: plan() }) } });
  expect(named(log.play())).toBe("branch pull triage context build:b1 integrate qa review:final retro");
  expect(agentRuns(log)).toBe(4);
});

test.each([
  [2, ["skeptic"], 5],
  [3, ["advocate", "skeptic"], 6],
])("a clean iteration with %i criteria gets one review, by %j, in %i agent runs", (criteria, roles, runs) => {
  const triage = () => ({ path: "tweak" as const, plan: plan([batch("b1"), batch("b2")], criteria) });
  const log = new Log({ endings: { ...withNoContext, triage } });
  expect(log.play().at(-1)).toBe("context");
  expect(log.state.waiting?.reason).toBe("context");
  log.command("/pdlc approve");
  expect(log.play().filter((key) => key.startsWith("review"))).toEqual(["review:final"]);
  expect(reviewsOf(log.state, "final")[0]?.step.roles).toEqual(roles);
  expect(agentRuns(log)).toBe(runs);
});

test("a maintainer can change the path until building starts", () => {
  const log = new Log();
  log.play("design");
  log.command("/pdlc start tweak");
  expect(log.play("build:b1")).toEqual(["triage", "build:b1"]);
  expect(log.command("/pdlc start full")).toContain("too late");
});
