// Stretches of time, in milliseconds since the epoch.
import { readFileSync } from "node:fs";
import { groupBy } from "../../../src/core/lists.ts";
import type { RequestRecord } from "../../fakes/github/model.ts";

export interface Span {
  from: number;
  to: number;
}

/** From the call that started git to the last event of its own trace. */
export function spanOfGit({ from, to, trace }: { from: number; to?: number; trace: string }): Span {
  return { from, to: to ?? Date.parse(JSON.parse(readFileSync(trace, "utf8").trim().split("\n").at(-1)!).time) };
}

/** From the moment that each request was sent to the one at which the stand-in had its answer. */
export function spansOfCalls(
  calls: readonly { from: number; method: string; path: string }[],
  served: readonly RequestRecord[],
): Span[] {
  const unmatched = groupBy(served, ({ method, path }) => `${method} ${path}`);
  return calls.map(({ from, method, path }) => ({
    from,
    to: unmatched.get(`${method} ${path}`)!.shift()!.answeredAt!,
  }));
}

/** The parts of `whole` that lie in none of `spans`. */
export function outside(whole: Span, spans: readonly Span[]): Span[] {
  const gaps: Span[] = [];
  let at = whole.from;
  for (const { from, to } of spans.toSorted((one, other) => one.from - other.from)) {
    if (from >= whole.to) break;
    if (to <= from) continue;
    if (from > at) gaps.push({ from: at, to: from });
    at = Math.max(at, to);
  }
  return at < whole.to ? [...gaps, { from: at, to: whole.to }] : gaps;
}
