import { expect, onTestFinished } from "vitest";
import { z } from "zod";
import { connectModel } from "../../src/agents/anthropic.ts";
import { runAgent } from "../../src/agents/loop.ts";
import { defineTool } from "../../src/agents/tools/tool.ts";
import { modelsSchema } from "../../src/config/models.ts";
import { startClaude } from "../fakes/claude/index.ts";

export const KEY = "dummy-key";
export const SONNET = "claude-sonnet-5-6";
export const { prices } = modelsSchema.parse({});

/** Answers each request with the next reply, and then with the last one for ever. */
export function inOrder(...replies) {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
}

export const echo = defineTool("echo", "Says it back.", z.object({ text: z.string() }), async ({ text }) => ({
  text,
  isError: text === "fail",
  edited: text.endsWith(".js") ? text : undefined,
}));

/** The loop, the real SDK and the stand-in. The test fails on a refusal that it did not take from the list. */
export async function setUp(answer, { budget = 100, ...options } = {}) {
  const claude = await startClaude({ apiKey: KEY, answer, ...options });
  const meter = {
    spent: 0,
    held: 0,
    settled: [],
    async reserve(usd) {
      if (meter.spent + meter.held + usd > budget) return false;
      meter.held += usd;
      return true;
    },
    settle(worst, actual) {
      meter.held -= worst;
      meter.spent += actual;
      meter.settled.push({ worst, actual });
    },
  };
  onTestFinished(async () => {
    await claude.close();
    expect(claude.refusals).toEqual([]);
    expect(claude.scriptErrors).toEqual([]);
    expect(meter.held).toBeCloseTo(0, 9);
    for (const { worst, actual } of meter.settled) expect(actual).toBeLessThanOrEqual(worst);
  });
  const sleeps = [];
  const clock = { now: () => 0, sleep: async (ms) => void sleeps.push(ms) };
  const model = connectModel({ apiKey: KEY, baseUrl: claude.url });
  const run = (agent = {}, services = {}) =>
    runAgent(
      {
        modelId: SONNET,
        price: prices[agent.modelId ?? SONNET] ?? prices[SONNET],
        effort: "medium",
        system: "You are careful.",
        pack: ["The context."],
        brief: "Do the work.",
        tools: [echo],
        result: z.object({ summary: z.string().max(20) }),
        ...agent,
      },
      { model, meter, clock, signal: new AbortController().signal, ...services },
    );
  return { claude, meter, sleeps, run };
}
