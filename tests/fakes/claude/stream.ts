import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { Block, Streamed } from "./replies.ts";
import { errorBody, type Json, tokensOf, type Usage } from "./wire.ts";

const THINKING_TOKENS = 20;

/** How a reply ends, and what it is billed. One that needs more than `max_tokens` is cut off. */
export function settle(reply: Streamed, counted: Usage, maxTokens: number): { stopReason: string; usage: Usage } {
  const needed = reply.blocks.reduce((tokens, block) => tokens + tokensOf(block), reply.breaks ? 1 : THINKING_TOKENS);
  const natural = reply.blocks.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
  const stopReason = needed > maxTokens ? "max_tokens" : (reply.stopReason ?? natural);
  const usage = { ...counted, output_tokens: stopReason === "max_tokens" ? maxTokens : needed, ...reply.usage };
  const forAnHour = usage.cache_creation.ephemeral_1h_input_tokens;
  const forMinutes = usage.cache_creation_input_tokens - forAnHour;
  usage.cache_creation = { ephemeral_5m_input_tokens: forMinutes, ephemeral_1h_input_tokens: forAnHour };
  return { stopReason, usage };
}

export class EventStream {
  readonly #response: ServerResponse;
  #index = 0;

  constructor(response: ServerResponse, model: string, usage: Usage) {
    this.#response = response;
    response.writeHead(200, { "content-type": "text/event-stream", "request-id": id("req") });
    const message = { id: id("msg"), type: "message", role: "assistant", model, content: [], stop_reason: null };
    this.#send("message_start", { message: { ...message, usage: { ...usage, output_tokens: 1 } } });
    this.#send("ping");
  }

  play({ blocks, breaks }: Streamed, signature: string, stopReason: string, usage: Usage): void {
    if (breaks === "hang") return;
    this.#block({ type: "thinking", thinking: "", signature: "" }, [{ type: "signature_delta", signature }]);
    for (const block of blocks) this.#scripted(block);
    if (breaks === "dropped") {
      this.#response.socket?.end();
      return;
    }
    if (breaks === "error") this.#send("error", errorBody(529, "Overloaded"));
    if (!breaks) {
      const details = stopReason === "refusal" ? { type: "refusal", category: "cyber", explanation: null } : null;
      const delta = { stop_reason: stopReason, stop_sequence: null, stop_details: details };
      this.#send("message_delta", { delta, usage: { output_tokens: usage.output_tokens } });
      this.#send("message_stop");
    }
    this.#response.end();
  }

  #scripted(block: Block): void {
    if (block.type === "text") {
      const deltas = halves(block.text).map((text) => ({ type: "text_delta", text }));
      this.#block({ type: "text", text: "", citations: null }, deltas);
      return;
    }
    const start = { type: "tool_use", id: id("toolu"), name: block.name, input: {}, caller: { type: "direct" } };
    const deltas = halves(JSON.stringify(block.input)).map((json) => ({
      type: "input_json_delta",
      partial_json: json,
    }));
    this.#block(start, deltas);
  }

  #block(start: Json, deltas: Json[]): void {
    const index = this.#index++;
    this.#send("content_block_start", { index, content_block: start });
    for (const delta of deltas) this.#send("content_block_delta", { index, delta });
    this.#send("content_block_stop", { index });
  }

  #send(type: string, data: Json = {}): void {
    this.#response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  }
}

function halves(text: string): string[] {
  return [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
}

function id(kind: string): string {
  return `${kind}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
}
