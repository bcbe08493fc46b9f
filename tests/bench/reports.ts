import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readCoverage } from "../../src/gate/reports/coverage.ts";
import { countTests, readJunit } from "../../src/gate/reports/junit.ts";
import { pathResolver } from "../../src/gate/reports/paths.ts";
import { COVERAGE_WRITERS, writeJunit } from "../reports/writers.ts";

export interface ReportFigures {
  format: string;
  tests: number;
  lines: number;
  /** From the first byte read to the last path resolved. */
  seconds: number;
  /** The whole process's peak, Node and its TypeScript loader included. */
  peakMiB: number;
}

const SELF = fileURLToPath(import.meta.url);
const LINES_PER_FILE = 100;
const sourcePath = (index: number) => `src/area${index % 50}/file${index}.go`;

/** Reads a JUnit report and a coverage report in a fresh process, for each format and two sizes. */
export async function benchReports(): Promise<ReportFigures[]> {
  const folder = mkdtempSync(join(tmpdir(), "pdlc-bench-reports-"));
  try {
    return [5_000, 50_000].flatMap((tests) => measure(folder, tests, tests * 10));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function measure(folder: string, tests: number, lines: number): ReportFigures[] {
  const cases = Array.from({ length: tests }, (_, index) => ({
    name: `an order of ${index} items > is priced with tax and shipping`,
    classname: `tests/area/file${Math.floor(index / 25)}.test.ts`,
    suites: [`tests/area/file${Math.floor(index / 25)}.test.ts`],
    status: "passed" as const,
  }));
  const ran = new Map(Array.from({ length: LINES_PER_FILE }, (_, index) => [index + 1, true]));
  const files = Array.from({ length: lines / LINES_PER_FILE }, (_, index) => ({ path: sourcePath(index), lines: ran }));
  writeFileSync(join(folder, "junit"), writeJunit(cases));

  return Object.entries(COVERAGE_WRITERS).map(([format, write]) => {
    const prefix = format === "go" ? "example.com/shop/" : "";
    writeFileSync(join(folder, "coverage"), write(files.map((file) => ({ ...file, path: prefix + file.path }))));
    const args = ["--import", import.meta.resolve("tsx"), SELF, folder, String(files.length)];
    const { passed, covered, ...cost } = JSON.parse(
      execFileSync(process.execPath, args, { env: {}, encoding: "utf8" }),
    );
    if (passed !== tests || covered !== lines) throw new Error(`${format}: read ${passed} tests and ${covered} lines`);
    return { format, tests, lines, ...cost };
  });
}

function readOnce(folder: string, fileCount: number) {
  const repoFiles = Array.from({ length: fileCount }, (_, index) => sourcePath(index));
  const start = performance.now();
  const cases = readJunit("junit", readFileSync(join(folder, "junit"), "utf8"));
  const resolve = pathResolver(repoFiles, folder);
  const covered = readCoverage("coverage", readFileSync(join(folder, "coverage"), "utf8"))
    .filter(({ path, roots }) => resolve(path, { reportFile: "coverage", roots }))
    .reduce((total, file) => total + file.covered, 0);
  const seconds = (performance.now() - start) / 1000;
  return { passed: countTests(cases).passed, covered, seconds, peakMiB: process.resourceUsage().maxRSS / 1024 };
}

if (process.argv[1] === SELF) console.log(JSON.stringify(readOnce(process.argv[2], Number(process.argv[3]))));
