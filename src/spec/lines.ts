import { PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { normalise, requireText } from "../core/text.ts";

/** A line of Markdown that is neither blank nor in a comment. */
export interface Line {
  /** Counted from 1. */
  number: number;
  indent: number;
  /** Without the space around it. */
  text: string;
  /** In a fenced block, its fences included. */
  code: boolean;
  afterBlank: boolean;
}

export interface Heading {
  level: number;
  title: string;
}

export const RULE = /^(?:-{3,}|\*{3,}|_{3,}|={3,})$/;
export const LIST_MARKER = /^(?:[-*+•]|\d{1,9}[.)])(?:\s+|$)/;
const FENCE = /^(?:(?:[-*+]|\d{1,9}[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,}(?!~))/;

export function cutShort(file: string, line: number, cause: string): PdlcError {
  return new PdlcError(
    `${file}:${line} ${cause}, so the file looks cut short.`,
    "Restore the rest, or remove that line.",
  );
}

/** Specs are read line by line: a tick must find its byte, and real files break CommonMark's rules of indentation. */
export function readLines(file: string, text: string): Line[] {
  if (text.length > LIMITS.specFileBytes) {
    throw new PdlcError(`${file} is larger than ${LIMITS.specFileBytes} bytes.`, "Split the spec.");
  }
  requireText(file, text);
  const kept: Line[] = [];
  let fence: { mark: string; number: number } | undefined;
  let comment: number | undefined;
  for (const line of unwrapped(split(text))) {
    if (fence) {
      kept.push({ ...line, code: true });
      if (line.text.startsWith(fence.mark) && /^(?:`+|~+)$/.test(line.text)) fence = undefined;
    } else if (comment !== undefined || line.text.startsWith("<!--")) {
      comment = line.text.includes("-->") ? undefined : (comment ?? line.number);
    } else if (line.indent === 0 && line.text.startsWith("<<<<<<< ")) {
      throw new PdlcError(`${file}:${line.number} has a merge conflict.`, "Resolve it.");
    } else if (line.text.startsWith("\u001b")) {
      throw new PdlcError(`${file}:${line.number} starts with a terminal colour code.`, "Remove the codes.");
    } else {
      const mark = FENCE.exec(line.text)?.[1];
      if (mark) fence = { mark, number: line.number };
      kept.push(mark ? { ...line, code: true } : line);
    }
  }
  if (fence) throw cutShort(file, fence.number, "opens a code block that never closes");
  if (comment !== undefined) throw cutShort(file, comment, "opens a comment that never closes");
  return kept;
}

function split(text: string): Line[] {
  // Text copied from a web page has no-break and zero-width spaces.
  const plain = normalise(text)
    .replace(/[\u00A0\u202F]/g, " ")
    .replaceAll("\u200B", "");
  const lines: Line[] = [];
  for (const [index, raw] of plain.split("\n").entries()) {
    const trimmed = raw.trim();
    if (trimmed === "") continue;
    const indent = raw
      .slice(0, raw.length - raw.trimStart().length)
      .replaceAll("\t", "    ")
      .replaceAll("\u3000", "  ").length;
    lines.push({ number: index + 1, indent, text: trimmed, code: false, afterBlank: lines.at(-1)?.number !== index });
  }
  return lines;
}

/** Chat tools often save a whole document inside one code fence. */
function unwrapped(lines: Line[]): Line[] {
  const [first, second] = lines;
  const opening = /^(?:`{3,}|~{3,})\s*(markdown|md)?$/i.exec(first?.text ?? "");
  const isDocument = opening && (opening[1] !== undefined || second?.text.startsWith("#"));
  return isDocument && lines.length > 1 && /^(?:`{3,}|~{3,})$/.test(lines.at(-1)?.text ?? "")
    ? lines.slice(1, -1)
    : lines;
}

export function headingOf(line: Line): Heading | undefined {
  const marks = line.code ? undefined : /^#{1,6}(?=\s|\p{L}|$)/u.exec(line.text)?.[0];
  return marks ? { level: marks.length, title: line.text.slice(marks.length).trim() } : undefined;
}
