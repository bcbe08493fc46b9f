import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { call, finish, hang, httpError, maxTokens, refusal, say, stopWith, withUsage } from "../fakes/claude/index.ts";
import { echo, inOrder, prices, setUp } from "./harness.ts";

const done = finish({ summary: "done" });
const DONE = { kind: "done", result: { summary: "done" } };
const said = (text) => call("echo", { text });
const failed = (cause, retry = true) => ({
  kind: "failed",
  cause: expect.stringContaining(cause),
  fix: expect.any(String),
  retry,
});

describe("turns", () => {
  it("answers every call in order, bad ones too", async () => {
    const { run, claude } = await setUp(
      inOrder([say(" "), said("one"), call("shout", {}), call("echo", { text: 1 }), said("")], [done]),
    );
    expect(await run()).toEqual(DONE);
    expect(claude.requests[1].results).toEqual([
      { text: "one", isError: false },
      { text: "No such tool. You have: echo, finish.", isError: true },
      { text: expect.stringContaining("expected string"), isError: true },
      { text: "(no output)", isError: false },
    ]);
  });

  it("sends the pack with its images first and the brief last", async () => {
    const image = Buffer.from("GIF89a\x01\0\x01\0\0\0\0;", "latin1");
    const { run, claude } = await setUp(() => [done]);
    await run({ pack: ["Stable", "", { image, mediaType: "image/gif" }, "half \uD83D pair"] });
    expect(claude.requests[0]).toMatchObject({
      opening: "Stable\n\nhalf \uFFFD pair\n\nDo the work.",
      brief: "Do the work.",
      images: [{ image, mediaType: "image/gif" }],
    });
  });

  it("runs afterEdits once for a turn's edits, and not when check runs", async () => {
    const afterEdits = vi.fn(async () => "2 tests passed");
    const { run, claude } = await setUp(
      inOrder([said("a.js"), said("b.js"), said("a.js")], [said("look")], [said("c.js"), done]),
    );
    expect(await run({ afterEdits, check: async () => undefined })).toEqual(DONE);
    expect(afterEdits.mock.calls).toEqual([[["a.js", "b.js"]]]);
    expect(claude.requests[1].results.at(-1).text).toBe("2 tests passed");
  });

  it("runs afterEdits before a finish that nothing checks", async () => {
    const afterEdits = vi.fn(async () => undefined);
    const { run } = await setUp(() => [said("a.js"), done]);
    expect(await run({ afterEdits })).toEqual(DONE);
    expect(afterEdits).toHaveBeenCalledOnce();
  });

  it("refuses a finish beside a failed call, wherever it stands", async () => {
    const check = vi.fn(async () => undefined);
    const { run, claude } = await setUp(inOrder([said("fail"), done], [done, said("fail")], [done]));
    expect(await run({ check })).toEqual(DONE);
    expect(check).toHaveBeenCalledOnce();
    for (const { results } of claude.requests.slice(1)) expect(results[1].text).toContain("another call");
  });

  it("masks secrets everywhere, before it cuts long output", async () => {
    const secret = "dummy-secret-0123456789";
    const leaky = { ...echo, run: async () => ({ text: secret.repeat(50_000), edited: "a.js" }) };
    const { run, claude } = await setUp(inOrder([said("x")], [done]));
    const agent = { system: secret, pack: [secret], brief: secret, tools: [leaky] };
    const hooks = { afterEdits: async () => secret, check: async () => `bad ${secret}` };
    expect(await run({ ...agent, ...hooks }, { secrets: ["", secret] })).toEqual(failed("bad ***"));
    expect(JSON.stringify(claude.requests.at(-1).body)).not.toMatch(/dummy-|6789/);
    expect(claude.requests[1].results[0].text).toContain("characters left out");
    expect(claude.requests[1].bytes).toBeLessThan(45_000);
  });
});

describe("results", () => {
  it("enforces bounds locally, and counts only real checks as attempts", async () => {
    const check = vi.fn(async (_result, attempt) => (attempt === 1 ? "Quote not found." : undefined));
    const { run, claude } = await setUp(inOrder([finish({ summary: "x".repeat(21) })], [done]));
    expect(await run({ check })).toEqual(DONE);
    expect(claude.requests[1].results).toEqual([{ text: expect.stringContaining("<=20"), isError: true }]);
    expect(claude.requests[2].results).toEqual([{ text: "Quote not found.", isError: true }]);
  });

  it("fails with the last complaint after maxChecks", async () => {
    const { run, claude } = await setUp(() => [done]);
    expect(await run({ maxChecks: 6, check: async (_result, attempt) => `No ${attempt}` })).toEqual(failed("No 6"));
    expect(claude.requests).toHaveLength(6);
  });

  const optional = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`f${index}`, z.int().max(9).optional()]));
  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });
  it.each([
    ["24 optional fields", z.object(optional(24)), true],
    ["25 optional fields", z.object({ list: z.array(z.object(optional(24))).optional() }), undefined],
    [
      "bounds and enums",
      z.object({
        a: z
          .array(z.enum(["x"]).describe("An x"))
          .min(2)
          .max(3)
          .optional(),
      }),
      true,
    ],
    ["recursion", z.object({ tree: tree.optional() }), undefined],
  ])("asks in a way that the API accepts for a schema with %s", async (_name, result, strict) => {
    const { run, claude } = await setUp(() => [finish({})]);
    expect(await run({ result })).toEqual({ kind: "done", result: {} });
    expect(claude.requests[0].body.tools.at(-1).strict).toBe(strict);
  });

  it.each([
    ["text alone", [say("No findings.")], "without handing in", 3],
    ["an empty answer", [], "without handing in", 3],
    ["a malformed result", [finish({})], "not accepted", 3],
    ["a cut-off answer", maxTokens([done]), "cut off", 3],
    ["a failed schema", stopWith("schema_enforcement_failed", [done]), "malformed", 3],
    ["a call under another stop reason", stopWith("end_turn", [done]), "malformed", 3],
    ["a refusal", refusal([done]), "refused to answer (cyber)", 1],
    ["an unknown stop reason", stopWith("server_timeout", [done]), "server_timeout", 1],
  ])("never takes %s for a result", async (_name, reply, cause, requests) => {
    const { run, claude } = await setUp(() => reply);
    expect(await run()).toEqual(failed(cause));
    expect(claude.requests).toHaveLength(requests);
  });

  it("goes on after a reminder, a pause and a cut-off answer, whose calls do not run", async () => {
    const afterEdits = vi.fn();
    const { run, claude } = await setUp(
      inOrder([say("Hm.")], stopWith("pause_turn", [say("So")]), [said("x")], maxTokens([said("a.js")]), [done]),
    );
    expect(await run({ afterEdits })).toEqual(DONE);
    expect(claude.requests[1].results[0].text).toContain("call finish");
    expect(claude.requests[2].body.messages.at(-1).role).toBe("assistant");
    expect(claude.requests[4].body.max_tokens).toBe(2 * claude.requests[3].body.max_tokens);
    expect(afterEdits).not.toHaveBeenCalled();
  });
});

describe("limits", () => {
  it.each([
    ["one call", () => [said("same")], 5],
    ["two calls by turns", ({ turn }) => [said(`call ${turn % 2}`)], 6],
    ["a finish beside a failing call", () => [said("fail"), done], 5],
  ])("warns and then stops a model that repeats %s", async (_name, answer, requests) => {
    const { run, claude } = await setUp(answer);
    expect(await run()).toEqual(failed("no progress"));
    expect(claude.requests).toHaveLength(requests);
    expect(claude.requests.at(-1).results.at(-1).text).toContain("repeating");
  });

  it("lets the same test run follow each new edit, up to maxTurns", async () => {
    const { run, claude } = await setUp(({ turn }) => [said(turn % 2 ? "test" : `${turn}.js`)]);
    expect(await run({ maxTurns: 14 })).toEqual(failed("14 turns"));
    expect(claude.requests).toHaveLength(14);
    expect(claude.requests.at(-1).results.at(-1).text).toContain("1 turn left");
  });

  it("goes on from a summary when the conversation is full", async () => {
    const { run, claude } = await setUp(({ opening, results, turn }) => {
      if (opening.includes("Half is done.")) return [done];
      if (results.at(-1)?.text.includes("conversation is full")) return [say("Half is done.")];
      return [said(`${turn} ${"x".repeat(39_000)}`)];
    });
    expect(await run()).toEqual(DONE);
    expect(claude.requests.at(-1)).toMatchObject({ turn: 0, brief: "Do the work." });
    expect(claude.requests.at(-1).opening).toMatch(/^The context\./);
    expect(claude.requests.at(-2).bytes).toBeGreaterThan(500_000);
    expect(claude.requests.at(-1).bytes).toBeLessThan(5000);
  });

  it.each([
    ["stop reason", stopWith("model_context_window_exceeded")],
    ["error", httpError(400, "prompt is too long: 200001 tokens > 200000 maximum")],
  ])("goes on from its latest calls when a %s says that the window is full", async (_name, full) => {
    const { run, claude } = await setUp(inOrder([said("a.js")], full, [done]));
    expect(await run()).toEqual(DONE);
    expect(claude.requests[2]).toMatchObject({ turn: 0, opening: expect.stringContaining('echo {"text":"a.js"}') });
  });

  it("fails for good when the pack alone is too long", async () => {
    const { run, claude } = await setUp(() => [done]);
    expect(await run({ pack: ["x".repeat(4_100_000)] })).toEqual(failed("too large", false));
    expect(claude.refusals.splice(0)).toHaveLength(1);
  });

  it("rejects on abort, and pays for the response that had started", async () => {
    const controller = new AbortController();
    const reason = new Error("cancelled");
    const { run, meter } = await setUp(hang);
    const onFirstEvent = () => controller.abort(reason);
    await expect(run({ onFirstEvent }, { signal: controller.signal })).rejects.toBe(reason);
    expect(meter.spent).toBeGreaterThan(0);
  });
});

describe("money and the cache", () => {
  const pack = ["A diff line.\n".repeat(2000)];

  it("settles what the API bills, and misses no prefix even after a turn of 30 calls", async () => {
    const many = Array.from({ length: 30 }, (_, index) => said(`call ${index}`));
    const { run, claude, meter } = await setUp(inOrder([said("one")], many, [said("two")], [done]));
    await run({ pack });
    expect(meter.spent).toBeCloseTo(claude.costUsd(prices), 10);
    expect(claude.requests.map(({ missedTokens }) => missedTokens)).toEqual([0, 0, 0, 0]);
    expect(claude.requests[3].usage.cache_read_input_tokens).toBeGreaterThan(7000);
  });

  it("lets a second critic read the first one's pack from the cache", async () => {
    const { run, claude } = await setUp(() => [done], { latencyMs: 40 });
    let second: Promise<unknown> | undefined;
    await run({ pack, brief: "ADVOCATE", onFirstEvent: () => (second = run({ pack, brief: "SKEPTIC" })) });
    await expect(second).resolves.toEqual(DONE);
    expect(claude.requests[1].missedCache).toBe(false);
    expect(claude.requests[1].usage.cache_creation_input_tokens).toBeLessThan(20);
  });

  it("reserves enough for a token a byte, a full answer, no cache, US inference and the long price", async () => {
    const text = "é".repeat(60_000);
    const usage = { cache_creation_input_tokens: 120_500, output_tokens: 32_000, inference_geo: "us" };
    const { run, claude, meter } = await setUp(() => withUsage([done], usage));
    await run({ modelId: "claude-haiku-5-5", pack: [text] });
    const [{ worst, actual }] = meter.settled;
    expect(actual).toBeCloseTo(((120_500 * 1.25 * 0.5 + 32_000 * 2.5) * 1.1) / 1e6, 10);
    expect(actual).toBeCloseTo(claude.costUsd(prices), 10);
    expect(worst / actual).toBeLessThan(1.05);
  });

  it("charges the worst case when a gateway reports no token counts", async () => {
    const uncounted = withUsage([said("x")], { input_tokens: undefined });
    const { run, meter } = await setUp(inOrder(uncounted, [done]));
    expect(await run()).toEqual(DONE);
    expect(meter.settled[0].actual).toBe(meter.settled[0].worst);
    expect(meter.settled[1].worst).toBeGreaterThan(meter.settled[0].worst);
  });

  it("stops agents that share a meter before they pass the budget", async () => {
    const answer = ({ turn }) => withUsage([said(`${turn}`)], { output_tokens: 20_000 });
    const { run, claude } = await setUp(answer, { budget: 2 });
    expect(await Promise.all([run(), run()])).toEqual([{ kind: "out-of-budget" }, { kind: "out-of-budget" }]);
    expect(claude.costUsd(prices)).toBeGreaterThan(1);
    expect(claude.costUsd(prices)).toBeLessThanOrEqual(2);
  });

  it.each([
    [0, 0],
    [100, 2],
  ])("calls onFirstEvent once with a budget of %d", async (budget, requests) => {
    const onFirstEvent = vi.fn();
    const { run, claude } = await setUp(inOrder([said("x")], [done]), { budget });
    await run({ onFirstEvent });
    expect(onFirstEvent).toHaveBeenCalledOnce();
    expect(claude.requests).toHaveLength(requests);
  });
});

describe("a part of the request that the API refuses", () => {
  const grammar = httpError(400, "The compiled grammar is too large, which would cause performance issues.");

  it("goes on without strictness, at the cost of no turn", async () => {
    const { run, claude } = await setUp(({ body }) => (body.tools.at(-1).strict ? grammar : [done]));
    expect(await run({ maxTurns: 1 })).toEqual(DONE);
    expect(claude.requests).toHaveLength(2);
  });

  it("stops if that does not help", async () => {
    const { run, claude } = await setUp(() => grammar);
    expect(await run()).toEqual(failed("compiled grammar", false));
    expect(claude.requests).toHaveLength(2);
  });

  it("goes on without the image that is too tall", async () => {
    const png = (height) => ({
      image: Buffer.from(`89504e470d0a1a0a0000000d4948445200000500${height.toString(16).padStart(8, "0")}`, "hex"),
      mediaType: "image/png",
    });
    const { run, claude } = await setUp(() => [done]);
    expect(await run({ pack: ["Look", png(8000), png(8001)] })).toEqual(DONE);
    expect(claude.refusals.splice(0)).toHaveLength(1);
    expect(claude.requests).toMatchObject([{ images: [png(8000)], opening: expect.stringContaining("An image") }]);
  });

  it("goes on in a new conversation when its thinking is not taken back", async () => {
    const unbound = httpError(400, "messages.1.content.0: Invalid `signature` in `thinking` block.");
    const { run, claude } = await setUp(inOrder([said("one")], unbound, [done]));
    expect(await run()).toEqual(DONE);
    expect(claude.requests[2].body.messages).toHaveLength(1);
  });
});
