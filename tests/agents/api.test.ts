import { randomUUID } from "node:crypto";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { connectModel } from "../../src/agents/anthropic.ts";
import { costUsd, cutOutputTokens } from "../../src/agents/cost.ts";
import { cutStream, finish, httpError } from "../fakes/claude/index.ts";
import { inOrder, KEY, prices, setUp } from "./harness.ts";

const done = [finish({ summary: "done" })];
const lasting = (cause, fix) => ({
  kind: "failed",
  cause: expect.stringContaining(cause),
  fix: expect.stringContaining(fix),
  retry: false,
});

describe("troubles that pass", () => {
  it.each(["closed", "dropped", "error"])("pays for a stream that ends as %s, and asks again", async (how) => {
    const { run, claude, meter, sleeps } = await setUp(inOrder(cutStream([finish({ summary: "cut" })], how), done));
    expect(await run()).toEqual({ kind: "done", result: { summary: "done" } });
    expect(sleeps).toEqual([1000]);
    expect(meter.spent).toBeGreaterThanOrEqual(claude.costUsd(prices));
  });

  it("waits as long as it is told, reports rate limits, and pays nothing for errors", async () => {
    const onRateLimit = vi.fn();
    const { run, meter, sleeps } = await setUp(
      inOrder(httpError(429, { retryAfter: 7 }), httpError(529, { retryAfter: null }), httpError(500), done),
    );
    expect((await run({}, { onRateLimit })).kind).toBe("done");
    expect(sleeps).toEqual([7000, 2000, 0]);
    expect(onRateLimit).toHaveBeenCalledTimes(2);
    expect(meter.settled.map(({ actual }) => actual > 0)).toEqual([false, false, false, true]);
  });

  it.each([
    ["a rate limit that stays", httpError(429), 7],
    ["a wait of an hour", httpError(429, { retryAfter: 3600 }), 1],
    ["streams that keep breaking", cutStream(), 7],
  ])("leaves %s for a later try", async (_name, reply, requests) => {
    const { run, claude } = await setUp(() => reply);
    expect(await run()).toMatchObject({ kind: "failed", retry: true });
    expect(claude.requests).toHaveLength(requests);
  });

  it("tries again when the server cannot be reached", async () => {
    const { run, claude, sleeps } = await setUp(() => done);
    await claude.close();
    expect(await run()).toMatchObject({ kind: "failed", retry: true });
    expect(sleeps).toHaveLength(6);
  });
});

describe("troubles that need a person", () => {
  it.each([
    [httpError(429, { code: "enforced_spend_limit_reached" }), "spend limit", "Raise the limit"],
    [httpError(429, { code: "contract_spend_limit_reached" }), "spend limit", "Raise the limit"],
    [httpError(400, "You have reached your specified API usage limits."), "spend limit", "Raise the limit"],
    [httpError(402), "billing", "billing"],
    [httpError(403), "may not use", "another model"],
    [httpError(400, "This model requires data retention."), "30-day data retention", "another model"],
    [httpError(400, "Something new"), "Something new", "Mend"],
  ])("explains %j at once", async (reply, cause, fix) => {
    const { run, claude } = await setUp(() => reply);
    expect(await run()).toEqual(lasting(cause, fix));
    expect(claude.requests).toHaveLength(1);
  });

  it("names an unknown model, a wrong or broken key and a bad address", async () => {
    const { run, claude } = await setUp(() => done);
    const signedIn = (apiKey, baseUrl = claude.url) => run({}, { model: connectModel({ apiKey, baseUrl }) });
    expect(await run({ modelId: "claude-sonet" })).toEqual(lasting("model claude-sonet", "config.yml"));
    expect(await signedIn("wrong")).toEqual(lasting("sign-in", "ANTHROPIC_API_KEY"));
    expect(await signedIn("two\nlines")).toEqual(lasting("character", "ANTHROPIC_API_KEY"));
    expect(await signedIn(KEY, claude.url.replace("http://", ""))).toEqual(lasting("not a URL", "https://"));
    expect(claude.refusals.splice(0).map(({ status }) => status)).toEqual([404, 401]);
    expect((await signedIn(` ${KEY}\r\n`, `${claude.url}/`)).kind).toBe("done");
  });
});

describe("signing in", () => {
  const rule = { ruleId: "fdrl_1", organizationId: "org-1" };
  const mint = async () => {
    const claims = JSON.stringify({ jti: randomUUID(), aud: "https://api.anthropic.com" });
    return `e30.${Buffer.from(claims).toString("base64url")}.dummy`;
  };
  const keyless = (claude, changes = {}) => ({
    model: connectModel({ baseUrl: claude.url, federation: { ...rule, identityToken: mint, ...changes } }),
  });

  it("takes nothing from the environment", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("ANTHROPIC_API_KEY", "dummy-other");
    vi.stubEnv("ANTHROPIC_AUTH_TOKEN", "dummy-other");
    vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "Authorization: Bearer dummy-other");
    const { run } = await setUp(() => done);
    expect((await run()).kind).toBe("done");
  });

  it("exchanges one identity token for all agents, and a new one when that is no longer accepted", async () => {
    const { run, claude } = await setUp(() => done, { federation: rule });
    const services = keyless(claude);
    await Promise.all([run({}, services), run({}, services)]);
    expect(claude.signIns.exchanged).toHaveLength(1);
    claude.signIns.revoke();
    expect((await run({}, services)).kind).toBe("done");
    expect(claude.signIns.exchanged).toHaveLength(2);
    expect(claude.refusals.splice(0)).toHaveLength(1);
  });

  it("explains a wrong rule, a used token and a job that gets no token", async () => {
    const { run, claude } = await setUp(() => done, { federation: rule });
    expect(await run({}, keyless(claude, { ruleId: "other" }))).toEqual(lasting("keyless", "federation rule"));
    const token = mint();
    await run({}, keyless(claude, { identityToken: () => token }));
    expect(await run({}, keyless(claude, { identityToken: () => token }))).toEqual(lasting("jti_reused", "rule"));
    const identityToken = () => Promise.reject(new Error("no request URL"));
    expect(await run({}, keyless(claude, { identityToken }))).toEqual(lasting("no request URL", "id-token: write"));
    expect(claude.refusals.splice(0)).toHaveLength(2);
  });
});

describe("prices", () => {
  it("prices every bucket", () => {
    const usage = {
      input_tokens: 1000,
      output_tokens: 500,
      cache_read_input_tokens: 10_000,
      cache_creation_input_tokens: 3000,
      cache_creation: { ephemeral_5m_input_tokens: 2000, ephemeral_1h_input_tokens: 1000 },
    };
    expect(costUsd(usage, prices["claude-opus-5-6"])).toBeCloseTo(0.004 + 0.01 + 0.002 + 0.01 + 0.008, 10);
  });

  it("counts cached tokens towards the long price", () => {
    const cost = (read) =>
      costUsd({ input_tokens: 0, output_tokens: 0, cache_read_input_tokens: read }, prices["claude-haiku-5-5"]);
    expect(cost(100_000)).toBeCloseTo(0.001, 6);
    expect(cost(100_001)).toBeCloseTo(0.005, 6);
  });

  it("charges a cut response for unseen thinking, up to its limit", () => {
    expect(cutOutputTokens(0, 10_000, 32_000)).toBe(3000);
    expect(cutOutputTokens(500, 300_000, 32_000)).toBe(32_000);
  });
});
