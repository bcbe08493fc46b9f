import { createHash } from "node:crypto";
import { closest, distance } from "fastest-levenshtein";

/** Text as a clean editor would have saved it: no byte order mark, and LF line ends. */
export function normalise(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** At most `limit` characters, ending in an ellipsis if any were cut. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** About `limit` characters from the start and the end, where tools print what matters. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = Math.floor(limit / 3);
  const cut = `${text.slice(0, start)}\n[${text.length - limit} characters left out]\n${text.slice(start - limit)}`;
  return Buffer.from(cut).toString();
}

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** The choice that `word` is most likely a misspelling of, if any is near enough. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  if (choices.length === 0) return undefined;
  const lower = choices.map((choice) => choice.toLowerCase());
  const best = closest(word.toLowerCase(), lower);
  return distance(word.toLowerCase(), best) <= Math.max(2, best.length / 3) ? choices[lower.indexOf(best)] : undefined;
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}
