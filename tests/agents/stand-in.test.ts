import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, it, onTestFinished } from "vitest";
import { call, say, startClaude } from "../fakes/claude/index.ts";
import { KEY, SONNET } from "./harness.ts";

const user = (...content) => ({ role: "user", content });
const marked = (text) => ({ ...say(text), cache_control: { type: "ephemeral" } });
const closed = (properties) => ({ type: "object", properties, additionalProperties: false });
const strict = (schema, name = "t") => ({ name, strict: true, input_schema: schema });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(`n${index}`));
const fields = (count, schema) => Object.fromEntries(times(count, (name) => [name, schema]));
const LONG = "word ".repeat(2000);

async function start(options = {}) {
  const claude = await startClaude({ apiKey: KEY, answer: () => [call("t", {})], ...options });
  onTestFinished(() => claude.close());
  const client = new Anthropic({ apiKey: KEY, baseURL: claude.url, maxRetries: 0 });
  const send = (body) =>
    client.messages.stream({ model: SONNET, max_tokens: 1000, messages: [user(say("Hi"))], ...body }).finalMessage();
  return { claude, send };
}

describe("the Claude stand-in", () => {
  const gifAsPng = { type: "image", source: { type: "base64", media_type: "image/png", data: btoa("GIF89a....") } };
  it.each([
    ["temperature", { temperature: 0 }],
    ["forced", { tool_choice: { type: "any" } }],
    ["adaptive", { thinking: { type: "enabled", budget_tokens: 2000 } }],
    ["prefill", { messages: [user(say("Hi")), { role: "assistant", content: "{" }] }],
    ["white space", { messages: [user(say(" "))] }],
    ["maximum of 4", { messages: [user(...times(4, marked), say("x"))], cache_control: { type: "ephemeral" } }],
    ["media type", { messages: [user(gifAsPng)] }],
    ["maximum allowed number of bytes", { system: "x".repeat(32_000_001) }],
    ["maxLength", { tools: [strict(closed({ a: { type: "string", maxLength: 3 } }))] }],
    ["oneOf", { tools: [strict(closed({ a: { oneOf: [] } }))] }],
    ["minItems", { tools: [strict(closed({ a: { type: "array", minItems: 2 } }))] }],
    ["Recursive", { tools: [strict(closed({ a: { $ref: "#" } }))] }],
    ["additionalProperties", { tools: [strict({ type: "object" })] }],
    ["25 optional", { tools: [strict(closed(fields(25, { type: "string" })))] }],
    ["17 union", { tools: [strict(closed(fields(17, { type: ["string", "null"] })))] }],
    ["at most 20", { tools: times(21, (name) => strict(closed({}), name)) }],
  ])("refuses with %s", async (words, body) => {
    const { claude, send } = await start();
    await expect(send(body)).rejects.toThrow(words);
    expect(claude.refusals).toHaveLength(1);
  });

  it("refuses a changed history and a missing or late tool result", async () => {
    const { send } = await start();
    const { content } = await send({});
    const result = { type: "tool_result", tool_use_id: content[1].id, content: "ok" };
    const next = ({ first = say("Hi"), answer = content, reply = [result], ...rest }) =>
      send({ messages: [user(first), { role: "assistant", content: answer }, user(...reply)], ...rest });
    await expect(next({ first: say("Changed") })).rejects.toThrow("signature");
    await expect(next({ system: "New" })).rejects.toThrow("signature");
    await expect(next({ tools: [strict(closed({}))] })).rejects.toThrow("signature");
    await expect(next({ answer: content.slice(1) })).rejects.toThrow("thinking block is missing");
    await expect(next({ reply: [say("Go on")] })).rejects.toThrow("without tool_result");
    await expect(next({ reply: [say("Note"), result] })).rejects.toThrow("come first");
    expect((await next({ first: marked("Hi") })).stop_reason).toBe("tool_use");
  });

  it("records a script that throws", async () => {
    const { claude, send } = await start({ answer: () => JSON.parse("{") });
    await expect(send({})).rejects.toMatchObject({ status: 400 });
    expect(claude.scriptErrors).toHaveLength(1);
  });

  it.each([
    ["the same prefix", { messages: [user(say(LONG), marked("More"))] }, 0, true, false],
    ["no breakpoint", { messages: [user(say(LONG))] }, 0, false, true],
    ["a breakpoint too far on", { messages: [user(say(LONG), ...times(20, say), marked("x"))] }, 0, false, true],
    ["another effort", { output_config: { effort: "low" } }, 0, false, false],
    ["another model", { model: "claude-opus-5-6" }, 0, false, false],
    ["six minutes between", {}, 360_000, false, false],
  ])("accounts for a second request with %s", async (_name, second, later, reads, missed) => {
    let time = 0;
    const { claude, send } = await start({ now: () => time });
    const first = { messages: [user(marked(LONG))] };
    const written = (await send(first)).usage.cache_creation_input_tokens;
    time += later;
    expect(written).toBeGreaterThan(2000);
    expect((await send({ ...first, ...second })).usage.cache_read_input_tokens).toBe(reads ? written : 0);
    expect(claude.requests[1].missedCache).toBe(missed);
  });

  it("caches no short prefix, and none whose response has yet to start", async () => {
    const { claude, send } = await start();
    expect((await send({ messages: [user(marked("Short"))] })).usage.cache_creation_input_tokens).toBe(0);
    const waiting = [];
    claude.answer = () =>
      new Promise((resolve) => {
        if (waiting.push(resolve) === 2) for (const release of waiting) release([say("ok")]);
      });
    const both = await Promise.all(times(2, () => send({ messages: [user(marked(LONG))] })));
    expect(both.map(({ usage }) => usage.cache_read_input_tokens)).toEqual([0, 0]);
    expect(claude.requests.filter(({ missedCache }) => missedCache)).toHaveLength(1);
  });
});
