import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { estimateUsd } from "../../src/run/estimate.ts";
import { batch, plan } from "../support/log.ts";

test("the estimate grows with the team", () => {
  const planned = plan([batch("b1", { tasks: ["1", "2"], concerns: [["1"], ["2"]] })]);
  const low = (shape) => estimateUsd(planned, "full", shape, parseConfig(undefined)).low;
  expect([low("S1"), low("S4")]).toEqual([low("single"), low("single")]);
  const rising = ["single", "S5", "S2", "S3"].map(low);
  for (const [index, usd] of rising.slice(1).entries()) expect(usd).toBeGreaterThan(rising[index]!);
});
