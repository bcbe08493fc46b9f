import type { Json, Usage } from "./wire.ts";

export type Block = { type: "text"; text: string } | { type: "tool_use"; name: string; input: Json };

export interface Streamed {
  blocks: Block[];
  stopReason?: string;
  /** Ends before `message_delta`: by closing, by dropping the connection, with an error event, or never. */
  breaks?: "closed" | "dropped" | "error" | "hang";
  usage?: Partial<Usage>;
}

export interface HttpError {
  status: number;
  message: string;
  code?: string;
  retryAfter: number | null;
}

export type Reply = Block[] | Streamed | HttpError;

export const say = (text: string): Block => ({ type: "text", text });
export const call = (name: string, input: Json): Block => ({ type: "tool_use", name, input });
export const finish = (input: Json): Block => call("finish", input);

/** `retryAfter` is in seconds. It is 0 unless given, so that tests do not wait; null sends no such header. */
export function httpError(status: number, detail: string | Partial<Omit<HttpError, "status">> = {}): HttpError {
  const given = typeof detail === "string" ? { message: detail } : detail;
  return { status, message: `Error ${status}`, retryAfter: 0, ...given };
}

export function cutStream(blocks = [say("Let me")], how: "closed" | "dropped" | "error" = "closed"): Streamed {
  return { blocks, breaks: how };
}

/** Starts the response, and then says nothing more until the client goes away. */
export const hang = (): Streamed => ({ blocks: [], breaks: "hang" });
export const stopWith = (stopReason: string, blocks: Block[] = []): Streamed => ({ blocks, stopReason });
export const refusal = (blocks: Block[] = []): Streamed => stopWith("refusal", blocks);
/** Uses up the request's `max_tokens`. */
export const maxTokens = (blocks = [say("Let me")]): Streamed => stopWith("max_tokens", blocks);

/** Reports these counts in place of the counted ones. */
export function withUsage(reply: Block[] | Streamed, usage: Partial<Usage>): Streamed {
  return { ...(Array.isArray(reply) ? { blocks: reply } : reply), usage };
}
