import { saysSomething } from "./lines.ts";
import type { Range } from "./tests/inline.ts";

/** A mark that takes lines out of a coverage report. */
export interface Pragma {
  line: number;
  range: Range;
}

const TOOL = String.raw`\b(?:istanbul|c8|v8|node:coverage)\s{1,9}`;
const WHOLE_FILE = new RegExp(String.raw`${TOOL}ignore\s+file|coverage:\s?ignore-file|#!\[coverage\(off`, "i");
const START = new RegExp(
  String.raw`${TOOL}(?:ignore\s+start|disable)|(?:LCOV|GCOVR|GRCOV)_EXCL_START|@codeCoverageIgnoreStart|coverage:\s?ignore-start|no cover:\s?start|\$COVERAGE-OFF|:nocov:`,
  "i",
);
const STOP = new RegExp(
  String.raw`${TOOL}(?:ignore\s+(?:stop|end)|enable)|(?:LCOV|GCOVR|GRCOV)_EXCL_STOP|@codeCoverageIgnoreEnd|coverage:\s?ignore-end|no cover:\s?stop|\$COVERAGE-ON|:nocov:`,
  "i",
);
const NEXT = new RegExp(
  String.raw`${TOOL}ignore\s+(?:next|if|else)(?:\s+(\d+))?|@codeCoverageIgnore\b|^\s*@[\w.]*Generated(?:Report|Code)?\b|ExcludeFromCodeCoverage|coverage\(off\)|no_coverage|tarpaulin(?:_include|::skip)`,
);
const THIS = /#\s{0,9}pragma[:\s]?\s{0,9}no\s{0,9}cover|(?:LCOV|GCOVR|GRCOV)_EXCL_LINE|\/\/\s?coverage[:-]\s?ignore/i;
const GENERATED =
  /^\s*(?:\/\/|\/?\*|#|""").{0,200}(?:@generated\b|\bgenerated\b.{0,200}\bdo not (?:edit|modify)|\bauto-?generated (?:by|file|code))/i;

export function findPragmas(text: string): Pragma[] {
  const lines = text.split("\n");
  const pragmas: Pragma[] = [];
  let open: number[] = [];
  const close = (last: number): void => {
    for (const line of open) pragmas.push({ line, range: [line, last] });
    open = [];
  };
  lines.forEach((row, index) => {
    const line = index + 1;
    const next = NEXT.exec(row);
    if (open.length > 0 && STOP.test(row)) close(line);
    else if (WHOLE_FILE.test(row)) pragmas.push({ line, range: [1, lines.length] });
    else if (START.test(row)) open.push(line);
    else if (next?.[1]) pragmas.push({ line, range: [line, line + Number(next[1])] });
    else if (next || THIS.test(row)) pragmas.push({ line, range: [line, endOfBlock(lines, index)] });
  });
  close(lines.length);
  return pragmas;
}

/** The line of the header by which a file says that a tool wrote it. */
export function generatedMark(text: string): number | undefined {
  const index = text.split("\n", 20).findIndex((row) => GENERATED.test(row));
  return index < 0 ? undefined : index + 1;
}

/** The last line of the statement at or after `from`, by its indentation. */
function endOfBlock(lines: readonly string[], from: number): number {
  const row = (index: number): string => lines[index] ?? "";
  const depth = (index: number): number => row(index).search(/\S/);
  let start = from;
  while (start < lines.length - 1 && (!saysSomething(row(start)) || /^\s*(@|#\[|\[\w)/.test(row(start)))) start++;
  let end = start + 1;
  const continues = (index: number): boolean => depth(index) === depth(start) && /^\s*[{})\]]/.test(row(index));
  while (end < lines.length && (depth(end) < 0 || depth(end) > depth(start) || continues(end))) end++;
  return end;
}
