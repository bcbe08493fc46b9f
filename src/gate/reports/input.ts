import { PdlcError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";

const RERUN = "Check that the test command runs to its end, and that only one tool writes this file.";
export const COVERAGE_FORMATS = "Point reports.coverage at an lcov, Cobertura, JaCoCo XML or Go profile file.";

export function badReport(file: string, cause: string, fix: string = RERUN): PdlcError {
  return new PdlcError(`The report ${file} ${cause}.`, fix);
}

/** The report's text without a byte order mark or blank edges. Refuses an empty or oversized one. */
export function reportBody(file: string, text: string): string {
  if (Buffer.byteLength(text) > LIMITS.reportBytes) {
    const fix = "Leave captured output out of it, or write several smaller reports.";
    throw badReport(file, `is larger than ${LIMITS.reportBytes / 2 ** 20} MiB`, fix);
  }
  const body = text.trim();
  if (body === "") throw badReport(file, "is empty");
  if (body.slice(0, 8).includes("\0")) throw badReport(file, "is not UTF-8 text", "Have the tool write it as UTF-8.");
  return body;
}

/** Visits each line that is not blank, trimmed, without holding them all at once. */
export function eachLine(text: string, visit: (line: string, number: number) => void): void {
  const ends = /\r\n?|\n/g;
  for (let start = 0, number = 1; start < text.length; number += 1) {
    const end = ends.test(text) ? ends.lastIndex : text.length;
    const line = text.slice(start, end).trim();
    if (line !== "") visit(line, number);
    start = end;
  }
}
