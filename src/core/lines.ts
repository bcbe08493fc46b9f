import { clip } from "./text.ts";

/** Only LF ends a line, as in git, so that a line has the same number in a listing, a diff and a citation. */
export function linesOf(text: string): string[] {
  return text.replace(/\n$/, "").split("\n");
}

/** A line as a model is shown it: after its number, with no byte order mark or CR, and cut to `width`. */
export function numberedLine(line: string, number: number, width: number = Number.POSITIVE_INFINITY): string {
  return `${number}\t${clip(line.replace(/^\uFEFF|\r$/g, ""), width)}`;
}

/** A whole file with its lines numbered. */
export function listing(text: string): string {
  return linesOf(text)
    .map((line, index) => numberedLine(line, index + 1))
    .join("\n");
}
