import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Price } from "../../../src/config/models.ts";
import { type Asked, askedOf } from "./asked.ts";
import { PromptCache, prefixesOf } from "./cache.ts";
import { History } from "./history.ts";
import { httpError, type Reply } from "./replies.ts";
import { checkRequest } from "./rules.ts";
import { type Rule, SignIns } from "./sign-in.ts";
import { EventStream, settle } from "./stream.ts";
import { CONTEXT_TOKENS, errorBody, type Json, MODELS, need, OUTPUT_TOKENS, Refused, type Usage } from "./wire.ts";

export type { Asked } from "./asked.ts";
export * from "./replies.ts";

export type Answer = (request: Asked) => Reply | Promise<Reply>;

export interface ClaudeOptions {
  apiKey: string;
  answer: Answer;
  /** Half passes before a response starts, and half before it ends. */
  latencyMs?: number;
  /** The one federation rule that exists. Without it, any does. */
  federation?: Rule;
  /** The time by which cache entries expire and requests are stamped. */
  now?: () => number;
}

/** A request that passed the rules. One that the script answered with an HTTP error used no tokens. */
export interface Served extends Asked {
  bytes: number;
  usage: Usage;
  startedAt: number;
  endedAt?: number;
  missedCache: boolean;
  missedTokens: number;
}

const REQUEST_BYTES = 32_000_000;
export const NO_USAGE: Usage = {
  input_tokens: 0,
  output_tokens: 0,
  cache_creation_input_tokens: 0,
  cache_read_input_tokens: 0,
  cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 0 },
  inference_geo: "global",
};

/** A Messages API on loopback with scripted answers, which refuses what the real one refuses. */
export function startClaude(options: ClaudeOptions): Promise<Claude> {
  return new Claude(options).listen();
}

export class Claude {
  url = "";
  answer: Answer;
  readonly requests: Served[] = [];
  /** What the rules refused. Errors that the script asked for are not here. */
  readonly refusals: { status: number; message: string }[] = [];
  readonly scriptErrors: unknown[] = [];
  readonly signIns: SignIns;
  readonly #latencyMs: number;
  readonly #now: () => number;
  readonly #cache = new PromptCache();
  readonly #history = new History();
  readonly #server = http.createServer((request, response) => {
    this.#route(request, response).catch((error: Error) => this.#refuse(request, response, error));
  });

  constructor({ apiKey, answer, latencyMs = 0, federation, now = Date.now }: ClaudeOptions) {
    this.answer = answer;
    this.signIns = new SignIns(apiKey, federation);
    this.#latencyMs = latencyMs;
    this.#now = now;
  }

  async listen(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** The bill, worked out apart from pdlc's own arithmetic so that each checks the other. */
  costUsd(prices: Record<string, Price>, usageOf = (request: Served) => request.usage): number {
    let total = 0;
    for (const request of this.requests) {
      const [model, usage] = [request.model, usageOf(request)];
      const price = prices[model];
      if (!price) throw new Error(`${model} has no price`);
      const prompt = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
      const { input, output, cacheRead } = prompt > (price.long?.above ?? Infinity) ? (price.long ?? price) : price;
      let bill = usage.input_tokens * input + usage.output_tokens * output + usage.cache_read_input_tokens * cacheRead;
      bill += usage.cache_creation.ephemeral_5m_input_tokens * input * 1.25;
      bill += usage.cache_creation.ephemeral_1h_input_tokens * input * 2;
      total += usage.inference_geo === "us" ? bill * 1.1 : bill;
    }
    return total / 1e6;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #route(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const raw = await request.toArray().then(
      (chunks) => Buffer.concat(chunks),
      () => undefined,
    );
    if (!raw) return;
    const route = `${request.method} ${request.url?.split("?")[0]}`;
    need(raw.length <= REQUEST_BYTES, "Request exceeds the maximum allowed number of bytes", 413);
    if (route === "POST /v1/oauth/token") {
      return json(response, 200, this.signIns.exchange(request.headers, JSON.parse(raw.toString())));
    }
    this.signIns.check(request.headers);
    if (route === "POST /v1/messages") return this.#message(JSON.parse(raw.toString()), raw.length, response);
    const id = route.replace("GET /v1/models/", "");
    need(Object.hasOwn(MODELS, id), `Not found: ${id}`, 404);
    json(response, 200, { type: "model", id, max_input_tokens: CONTEXT_TOKENS, max_tokens: OUTPUT_TOKENS });
  }

  async #message(body: Json, bytes: number, response: http.ServerResponse): Promise<void> {
    checkRequest(body);
    const signature = this.#history.check(body);
    const prefixes = prefixesOf(body);
    need(body.stream, "This stand-in serves streamed requests only");

    const asked = askedOf(body);
    const startedAt = this.#now();
    const served: Served = { ...asked, bytes, usage: NO_USAGE, startedAt, missedCache: false, missedTokens: 0 };
    this.requests.push(served);
    response.on("close", () => (served.endedAt ??= this.#now()));
    const reply = await this.#script(asked);
    if ("status" in reply) {
      if (reply.retryAfter !== null) response.setHeader("retry-after", reply.retryAfter);
      served.endedAt = this.#now();
      return json(response, reply.status, errorBody(reply.status, reply.message, reply.code));
    }

    const lookup = this.#cache.lookUp(body.model, prefixes, startedAt);
    await this.#wait();
    if (response.destroyed) return;
    const { stopReason, usage } = settle(reply, lookup.usage, body.max_tokens);
    Object.assign(served, { usage, missedCache: lookup.missedCache, missedTokens: lookup.missedTokens });
    lookup.publish();
    this.#history.answered(signature, stopReason);
    const stream = new EventStream(response, body.model, usage);
    await this.#wait();
    if (reply.breaks !== "hang") served.endedAt ??= this.#now();
    stream.play(reply, signature, stopReason, usage);
  }

  async #script(asked: Asked): Promise<Exclude<Reply, unknown[]>> {
    try {
      const reply = await this.answer(asked);
      if (Array.isArray(reply)) return { blocks: reply };
      if (reply && ("blocks" in reply || "status" in reply)) return reply;
      throw new Error(`Not a reply: ${JSON.stringify(reply)}`);
    } catch (error) {
      this.scriptErrors.push(error);
      return httpError(400, `The script failed: ${String(error)}`);
    }
  }

  async #wait(): Promise<void> {
    if (this.#latencyMs > 0) await sleep(this.#latencyMs / 2);
  }

  /** A request so malformed that a rule trips over it is a bad request too. */
  #refuse(request: http.IncomingMessage, response: http.ServerResponse, error: Error): void {
    const { message } = error;
    const status = error instanceof Refused ? error.status : 400;
    this.refusals.push({ status, message });
    if (response.headersSent) response.destroy();
    else if (request.url?.startsWith("/v1/oauth/")) {
      json(response, status, { error: "invalid_grant", error_description: message });
    } else json(response, status, errorBody(status, message));
  }
}

function json(response: http.ServerResponse, status: number, body: Json): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
