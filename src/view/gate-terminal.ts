import { printable } from "../core/terminal.ts";
import { clip } from "../core/text.ts";
import { placeOf, redChecks } from "../gate/reading.ts";
import type { Check, CriterionProof, GateReport, Problem } from "../gate/report.ts";

interface TerminalStyle {
  /** The name of the base. */
  base: string;
  /** Said last, on how the commands ran. */
  notes: readonly string[];
  colour: boolean;
  width: number;
}

const COLOURS: Record<Check["status"], number> = { pass: 32, fail: 31, unknown: 35, warn: 33, off: 2 };
const HEADLINES = { pass: "The gate passes", fail: "The gate fails", unknown: "The gate cannot judge, so it blocks" };
const MAX_DETAIL_LINES = 30;

/** The verdict and the next step, then the checks, the criteria, and the places to look at. */
export function renderGateTerminal(report: GateReport, { base, notes, colour, width }: TerminalStyle): string {
  const paint = (code: number, text: string): string => (colour ? `\u001B[${code}m${text}\u001B[0m` : text);
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[paint(1, title), ...lines].join("\n")] : [];
  const red = redChecks(report);
  const next = red.find(({ status }) => status === "fail") ?? red[0];
  const verdict = [
    `${paint(COLOURS[report.verdict], HEADLINES[report.verdict])}: commit ${report.head.slice(0, 7)} against ${line(base)}.`,
    ...(next ? [line(next.summary), ...(next.fix ? [`Next: ${line(next.fix)}`] : [])] : []),
  ];
  const checks = report.checks.map(
    ({ id, status, summary }) => `  ${paint(COLOURS[status], status.padEnd(7))}  ${id.padEnd(14)}  ${line(summary)}`,
  );
  const details = report.checks.flatMap((check) => {
    if (check.status === "pass" || check.status === "off") return [];
    const isListedBelow = check.id === "coverage" || check.id === "mutation";
    const problems = isListedBelow ? [] : check.problems.flatMap(problemLines);
    return section(check.id, [...problems, ...(check.fix && check !== next ? [`  Next: ${line(check.fix)}`] : [])]);
  });
  const blocks = [
    verdict.join("\n"),
    checks.join("\n"),
    ...section("Criteria", criterionLines(report.criteria, width)),
    ...details,
    ...section("Uncovered lines", report.uncovered.flatMap(problemLines)),
    ...section("Faults that no test noticed", report.survivors.flatMap(problemLines)),
    ...(notes.length > 0 ? [paint(2, notes.map(line).join("\n"))] : []),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function criterionLines(criteria: readonly CriterionProof[], width: number): string[] {
  if (criteria.length === 0) return [];
  const hasSeveral = criteria.some(({ spec }) => spec !== criteria[0]?.spec);
  const rows = criteria.flatMap(({ spec, id, flows }) => {
    const cells = flows.flatMap(({ id: flow, kind, tests }) => {
      const label = kind === "new" ? flow : `${flow} (${kind})`;
      if (tests.length === 0) return [[label, kind === "manual" ? "unproven" : "no test", "", ""]];
      return tests.map((test, index) => [
        index === 0 ? label : "",
        test.name,
        test.without === "not-run" ? "-" : test.without,
        test.with,
      ]);
    });
    const name = hasSeveral ? `${spec} ${id}` : id;
    return (cells.length > 0 ? cells : [["no flow", "", "", ""]]).map((row, index) => [
      index === 0 ? name : "",
      ...row,
    ]);
  });
  const longest = Math.max(24, Math.floor((width - 34) * 0.6));
  const table = [["id", "flow", "test", "without", "with"], ...rows].map((row) =>
    row.map((cell) => clip(line(cell), longest)),
  );
  const widths = [0, 1, 2, 3].map((column) => table.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return table.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd());
}

function problemLines(problem: Problem): string[] {
  const detail = printable(problem.detail ?? "")
    .split("\n")
    .filter((row) => row.trim() !== "");
  const heading = [placeOf(problem), problem.text].filter(Boolean).map(line).join("  ");
  return [`  ${heading}`, ...detail.slice(-MAX_DETAIL_LINES).map((row) => `    | ${row}`)];
}

function line(text: string): string {
  return printable(text).replace(/\s+/g, " ");
}
