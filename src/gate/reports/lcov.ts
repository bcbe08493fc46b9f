import { clip } from "../../core/text.ts";
import { type FileCoverage, markLine, mergeCoverage, withTotals } from "./file-coverage.ts";
import { badReport, eachLine } from "./input.ts";

const END = "end_of_record";
// Some tools print large counts as floats, and V8 can go below zero.
const LINE_DATA = /^DA: *(\d{1,9}) *, *(-?\d+(?:\.\d+)?(?:e\+?\d+)?) *(?:,[^,]*)?$/;

export function readLcov(file: string, body: string): FileCoverage[] {
  const files: FileCoverage[] = [];
  let record: Pick<FileCoverage, "path" | "lines"> | undefined;
  if (!body.endsWith(END)) throw badReport(file, `is cut short: its last line is not ${END}`);

  eachLine(body, (whole, number) => {
    let line = whole;
    if (line.startsWith(END)) {
      if (record) files.push(withTotals(record));
      record = undefined;
      // Files joined by cat, the first with no final line break.
      line = line.slice(END.length);
    }
    if (line.startsWith("SF:")) {
      if (record) throw badReport(file, `is cut short: ${clip(record.path, 200)} has no ${END} before line ${number}`);
      record = { path: line.slice("SF:".length).trim(), lines: new Map() };
      return;
    }
    const data = LINE_DATA.exec(line);
    if (data && record) markLine(record.lines, Number(data[1]), Number(data[2]) > 0);
    else if (!/^(?:(?!DA:)[A-Z]+:|#|$)/.test(line)) {
      throw badReport(file, `is not valid lcov at line ${number}: ${JSON.stringify(clip(line, 80))}`);
    }
  });
  if (record) throw badReport(file, `is cut short: its last line is not ${END}`);
  return mergeCoverage(files);
}
