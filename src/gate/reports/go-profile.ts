import { posix } from "node:path";
import { LIMITS } from "../../core/limits.ts";
import { unique } from "../../core/lists.ts";
import { clip } from "../../core/text.ts";
import { type Block, type FileCoverage, markBlock, markLine, withTotals } from "./file-coverage.ts";
import { badReport, eachLine } from "./input.ts";

const MODE = /^mode: *(set|count|atomic)$/;
const BLOCK = /^((\d{1,9})\.\d+,(\d{1,9})\.(\d+))[ \t]+(\d{1,9})[ \t]+(\d+)$/;

/** With -coverpkg each block is listed once for every test binary, and joined profiles repeat the mode. */
export function readGoProfile(file: string, body: string): FileCoverage[] {
  const files = new Map<string, { lines: Map<number, boolean>; blocks: Map<string, Block> }>();
  let spanned = 0;

  eachLine(body, (line, number) => {
    if (MODE.test(line)) return;
    const colon = line.lastIndexOf(":");
    const [, position, from, to, endColumn, statements, count] = BLOCK.exec(line.slice(colon + 1)) ?? [];
    if (colon < 1 || position === undefined) {
      throw badReport(file, `is cut short or not a Go profile at line ${number}: ${JSON.stringify(clip(line, 120))}`);
    }
    const path = line.slice(0, colon);
    const entry = files.get(path) ?? { lines: new Map<number, boolean>(), blocks: new Map<string, Block>() };
    files.set(path, entry);

    const block = { statements: Number(statements), ran: Number(count) > 0 };
    const known = entry.blocks.get(position);
    if (known && (known.ran || !block.ran)) return;
    markBlock(entry.blocks, position, block);
    if (block.statements === 0) return;

    const first = Number(from);
    // The end is exclusive, so column 1 holds nothing of its line.
    const last = Math.max(first, Number(to) - (endColumn === "1" ? 1 : 0));
    spanned += last - first + 1;
    if (spanned > LIMITS.coverageLines) {
      throw badReport(file, `spans more than ${LIMITS.coverageLines} lines`, "Write one profile for each module.");
    }
    for (let at = first; at <= last; at += 1) markLine(entry.lines, at, block.ran);
  });

  const roots = unique([...files.keys()].map((path) => posix.dirname(path)));
  return [...files].map(([path, entry]) => withTotals({ path, roots, ...entry }));
}
