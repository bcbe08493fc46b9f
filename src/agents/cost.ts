import type { Usage } from "@anthropic-ai/sdk/resources/messages/messages";
import type { Price } from "../config/models.ts";

const MILLION = 1_000_000;
const WRITE_FOR_MINUTES = 1.25;
const WRITE_FOR_AN_HOUR = 2;
const US_ONLY = 1.1;
/** Above any model's speed. */
const TOKENS_A_SECOND = 300;

export type Tokens = Pick<Usage, "input_tokens" | "output_tokens"> & Partial<Usage>;

export function promptTokens(usage: Tokens): number {
  return usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
}

export function costUsd(usage: Tokens, price: Price): number {
  const rate = price.long && promptTokens(usage) > price.long.above ? price.long : price;
  const forAnHour = usage.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const forMinutes = Math.max(0, (usage.cache_creation_input_tokens ?? 0) - forAnHour);
  const millionths =
    (usage.input_tokens + forMinutes * WRITE_FOR_MINUTES + forAnHour * WRITE_FOR_AN_HOUR) * rate.input +
    (usage.cache_read_input_tokens ?? 0) * rate.cacheRead +
    usage.output_tokens * rate.output;
  return (millionths * (usage.inference_geo === "us" ? US_ONLY : 1)) / MILLION;
}

/** The most that a request can cost which asks for five-minute cache entries only. */
export function worstCaseUsd(mostPromptTokens: number, maxTokens: number, price: Price): number {
  const rates = price.long && mostPromptTokens > price.long.above ? [price, price.long] : [price];
  const millionths = rates.map(
    (rate) => mostPromptTokens * Math.max(rate.input * WRITE_FOR_MINUTES, rate.cacheRead) + maxTokens * rate.output,
  );
  return (Math.max(...millionths) * US_ONLY) / MILLION;
}

/** A high guess at a cut response's output. Its count never came, and thinking is billed but not streamed. */
export function cutOutputTokens(streamedBytes: number, ms: number, maxTokens: number): number {
  return Math.min(maxTokens, streamedBytes + Math.ceil((Math.max(0, ms) / 1000) * TOKENS_A_SECOND));
}
