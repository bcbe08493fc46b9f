import type { Message } from "@anthropic-ai/sdk/resources/messages/messages";
import type { Price } from "../config/models.ts";
import type { Services } from "./agent.ts";
import type { Conversation } from "./conversation.ts";
import { costUsd, cutOutputTokens, type Tokens, worstCaseUsd } from "./cost.ts";
import { ModelError } from "./model.ts";

interface Question {
  conversation: Conversation;
  maxTokens: number;
  price: Price;
  onStart: () => void;
}

export type Answer =
  { kind: "message"; message: Message } | { kind: "out-of-budget" } | { kind: "error"; error: ModelError };

const BACKOFF_MS = [1000, 2000, 4000, 8000, 16_000, 32_000];
const LONGEST_WAIT_MS = 120_000;

/** Gets one response, and waits out troubles that pass. Every try is reserved before, and settled after. */
export async function ask(question: Question, services: Services): Promise<Answer> {
  for (let tries = 0; ; tries += 1) {
    const answer = await askOnce(question, services);
    if (answer.kind !== "error") return answer;
    const { trouble, retryAfterMs } = answer.error;
    if (trouble === "busy") services.onRateLimit?.();
    const backoff = BACKOFF_MS[tries];
    if (trouble === "lasting" || trouble === "too-long" || backoff === undefined) return answer;
    const wait = retryAfterMs ?? backoff;
    if (wait > LONGEST_WAIT_MS) return answer;
    await services.clock.sleep(wait, services.signal);
  }
}

async function askOnce(question: Question, { model, meter, clock, signal }: Services): Promise<Answer> {
  const { conversation, maxTokens, price } = question;
  signal.throwIfAborted();
  const worstCase = worstCaseUsd(conversation.mostPromptTokens, maxTokens, price);
  if (!(await meter.reserve(worstCase))) return { kind: "out-of-budget" };

  let started: { usage: Tokens; at: number } | undefined;
  let streamedBytes = 0;
  let usage: Tokens | undefined;
  try {
    const message = await model.stream(conversation.request(maxTokens), {
      signal,
      onStart(first) {
        started = { usage: first, at: clock.now() };
        question.onStart();
      },
      onOutput(bytes) {
        streamedBytes += bytes;
      },
    });
    usage = message.usage;
    return { kind: "message", message };
  } catch (error) {
    if (started) {
      const guess = cutOutputTokens(streamedBytes, clock.now() - started.at, maxTokens);
      usage = { ...started.usage, output_tokens: Math.max(started.usage.output_tokens, guess) };
    }
    if (error instanceof ModelError) return { kind: "error", error };
    throw error;
  } finally {
    const actual = usage ? costUsd(usage, price) : 0;
    // A gateway that reports no usage must not make the work free.
    meter.settle(worstCase, Number.isFinite(actual) ? actual : worstCase);
  }
}
