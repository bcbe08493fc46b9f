import type { z } from "zod";
import type { Price } from "../config/models.ts";
import type { Clock } from "../core/clock.ts";
import type { Image } from "../core/image.ts";
import type { Meter } from "./meter.ts";
import type { Model } from "./model.ts";
import type { Tool } from "./tools/tool.ts";

export type Part = string | Image;

export interface Agent<T> {
  modelId: string;
  price: Price;
  effort: "low" | "medium" | "high";
  system: string;
  /** The context, from stable to changing. Agents that differ only in their brief share it in the prompt cache. */
  pack: Part[];
  /** More context, after the end of what is shared in the cache. */
  own?: Part[];
  /** Up to two parts at which a shorter prefix ends that other agents have too. Each is cached as well. */
  shared?: Part[];
  /** The role's text, which comes last. */
  brief: string;
  tools: Tool[];
  /** The input of the `finish` tool: an object. */
  result: z.ZodType<T>;
  /** A complaint sends the result back. `attempt` counts this function's calls, from 1. */
  check?: (result: T, attempt: number) => Promise<string | undefined>;
  /** How many complaints of `check`, or of the schema, end the agent. */
  maxChecks?: number;
  /** Runs once after a turn's edits, unless `check` runs in that turn. The model is shown its text. */
  afterEdits?: (files: string[]) => Promise<string | undefined>;
  maxTurns?: number;
  /** Called once: when the first response starts, or when the agent ends without one. */
  onFirstEvent?: () => void;
}

export interface Services {
  model: Model;
  meter: Meter;
  clock: Clock;
  signal: AbortSignal;
  secrets?: readonly string[];
  /** Called whenever the API is rate-limited or overloaded. */
  onRateLimit?: () => void;
}

/** With `retry`, the same agent may succeed another time; without, a person must act first. */
export type Failure = { kind: "failed"; cause: string; fix: string; retry: boolean };

export type AgentOutcome<T> = { kind: "done"; result: T } | { kind: "out-of-budget" } | Failure;

/** The model's own shortcoming, which another run need not repeat. */
export function gaveUp(cause: string): Failure {
  const fix = "Try again, or name a stronger model under `models` in .pdlc/config.yml.";
  return { kind: "failed", cause, fix, retry: true };
}
