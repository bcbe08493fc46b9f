import { clip } from "../../core/text.ts";
import { readCoverageXml } from "./coverage-xml.ts";
import type { FileCoverage } from "./file-coverage.ts";
import { readGoProfile } from "./go-profile.ts";
import { badReport, COVERAGE_FORMATS, reportBody } from "./input.ts";
import { readLcov } from "./lcov.ts";

export { type FileCoverage, mergeCoverage } from "./file-coverage.ts";

/** Reads lcov, Cobertura, JaCoCo or a Go profile, whatever the file is called. */
export function readCoverage(file: string, text: string): FileCoverage[] {
  const body = reportBody(file, text);
  if (body.startsWith("<")) return readCoverageXml(file, body);
  if (body.startsWith("mode:")) return readGoProfile(file, body);
  if (/^(TN:|SF:|#)/.test(body)) return readLcov(file, body);
  throw badReport(file, `is in no known format: it starts with ${JSON.stringify(clip(body, 40))}`, COVERAGE_FORMATS);
}
