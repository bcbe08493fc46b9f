import type { Citation } from "../agents/roles/critics.ts";
import { linesOf } from "../core/lines.ts";
import { normalise } from "../core/text.ts";

const LONGEST_RANGE = 60;

/** Why a citation does not match the file's text, if it does not. Only white space may differ. */
export function citationFault({ file, start, end, quote }: Citation, text: string | undefined): string | undefined {
  if (text === undefined) return `${file} is not in the commit.`;
  // A range may end on the empty line that editors show after the last line end.
  const lines = linesOf(`${text}\n`);
  if (start < 1 || end < start || end > lines.length) return `${file} has no lines ${start} to ${end}.`;
  if (end - start >= LONGEST_RANGE) return `Cite at most ${LONGEST_RANGE} lines of ${file}.`;
  const wanted = squeezed(quote);
  if (wanted === "") return `The quote from ${file} is empty.`;
  if (squeezed(lines.slice(start - 1, end).join("\n")).includes(wanted)) return undefined;
  const elsewhere = lineOf(quote, text);
  return `The quote is not at ${file}:${start}-${end}. ${elsewhere > 0 ? `It starts at line ${elsewhere}.` : "It is nowhere in that file."}`;
}

/** The citation at its lines in a later text of the file, if the quote is still there. */
export function relocated<T extends Citation>(citation: T, text: string | undefined): T | undefined {
  if (text === undefined) return undefined;
  if (!citationFault(citation, text)) return citation;
  const line = lineOf(citation.quote, text);
  return line > 0 ? { ...citation, start: line, end: line } : undefined;
}

/** Where a quote starts in a text, or 0. */
function lineOf(quote: string, text: string): number {
  if (squeezed(quote) === "" || !holdsQuote(text, quote)) return 0;
  const opening = squeezed(normalise(quote).trim().split("\n")[0] ?? "");
  return linesOf(text).findIndex((line) => squeezed(line).includes(opening)) + 1;
}

/** Whether two citations are of the same code, wherever it has moved in its file. */
export function citesSame(one: Pick<Citation, "file" | "quote">, other: Pick<Citation, "file" | "quote">): boolean {
  const [first, second] = [squeezed(one.quote), squeezed(other.quote)];
  return one.file === other.file && (first.includes(second) || second.includes(first));
}

/** Whether a file's text still holds a quote, wherever it has moved. */
export function holdsQuote(text: string | undefined, quote: string): boolean {
  return squeezed(text ?? "").includes(squeezed(quote));
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
