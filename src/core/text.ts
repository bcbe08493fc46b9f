import { createHash } from "node:crypto";
import { distance } from "fastest-levenshtein";
import { PdlcError } from "./errors.ts";

/** Text as a clean editor would have saved it: no byte order mark, and LF line ends. */
export function normalise(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** UTF-16, as Windows PowerShell writes it, would otherwise be read as nonsense. */
export function requireText(file: string, text: string): string {
  if (text.includes("\0")) throw new PdlcError(`${file} is not UTF-8 text.`, "Save it as UTF-8.");
  return text;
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
  const typed = word.toLowerCase();
  const letters = (text: string): string => text.split("").sort().join("");
  let best: { choice: string; score: number } | undefined;
  for (const choice of choices) {
    const meant = choice.toLowerCase();
    const edits = distance(typed, meant);
    if (edits > Math.max(2, meant.length / 3)) continue;
    // Swapped letters count as two edits, but are the likelier slip.
    const score = edits - (letters(typed) === letters(meant) ? 0.5 : 0);
    if (!best || score < best.score) best = { choice, score };
  }
  return best?.choice;
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}
