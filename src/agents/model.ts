import type { Message, MessageCreateParamsBase, Usage } from "@anthropic-ai/sdk/resources/messages/messages";
import { PdlcError } from "../core/errors.ts";

export type ModelRequest = MessageCreateParamsBase;

export interface Listener {
  signal: AbortSignal;
  /** The response has started: its prompt is billed, and others can read it from the cache. */
  onStart(usage: Usage): void;
  onOutput(bytes: number): void;
}

export interface Model {
  /** Sends one request, once. Rejects with a `ModelError`, or with the signal's reason. */
  stream(request: ModelRequest, listener: Listener): Promise<Message>;
}

/** "busy" and "passing" may go away by themselves; "too-long" needs a shorter conversation; "lasting" needs a person. */
type Trouble = "busy" | "passing" | "too-long" | "lasting";

export class ModelError extends PdlcError {
  readonly trouble: Trouble;
  readonly retryAfterMs: number | undefined;

  constructor(trouble: Trouble, cause: string, fix: string, retryAfterMs?: number) {
    super(cause, fix);
    this.name = "ModelError";
    this.trouble = trouble;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The strictness of `finish`, the thinking that was sent back, or the image at this place in the first message. */
export type RequestPart = "strictness" | "thinking" | { image: number };

/** The API refused something that the work can go on without. */
export class PartRefused extends ModelError {
  readonly part: RequestPart;

  constructor(part: RequestPart, { message, fix }: ModelError) {
    super("lasting", message, fix);
    this.part = part;
  }
}

export function tooLong(modelId: string): ModelError {
  return new ModelError("too-long", `The work is too large for ${modelId} to read.`, "Split it into smaller changes.");
}
