import { createHash } from "node:crypto";

/** Whatever a client sent: the rules find out what it is. */
export type Json = any;

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
  inference_geo: string;
}

/** The shortest prefix that each model caches is that of its predecessor: no newer figure is published. */
export const MODELS: Record<string, { shortestCached: number }> = {
  "claude-opus-5-6": { shortestCached: 512 },
  "claude-opus-5-5": { shortestCached: 512 },
  "claude-fable-5-2": { shortestCached: 512 },
  "claude-sonnet-5-6": { shortestCached: 1024 },
  "claude-sonnet-5-5": { shortestCached: 1024 },
  "claude-haiku-5-5": { shortestCached: 4096 },
};
export const CONTEXT_TOKENS = 1_000_000;
export const OUTPUT_TOKENS = 128_000;

export class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function need(condition: unknown, message: string, status = 400): asserts condition {
  if (!condition) throw new Refused(status, message);
}

export function blocksOf(content: Json): Json[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function textsOf(content: Json): string[] {
  return blocksOf(content).flatMap((block) => (block.type === "text" ? [block.text] : []));
}

export function unmarked({ cache_control: _mark, ...block }: Json): Json {
  return block;
}

export function hash(...values: Json[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("base64");
}

export function tokensOf(block: Json): number {
  return block.type === "image" ? 1600 : Math.ceil(Buffer.byteLength(JSON.stringify(unmarked(block))) / 4);
}

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export function errorBody(status: number, message: string, code?: string): Json {
  const type = ERROR_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");
  return { type: "error", error: { type, message, ...(code ? { details: { error_code: code } } : {}) } };
}
