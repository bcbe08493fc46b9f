import { plural } from "../core/text.ts";
import type { Check, GateReport, Problem } from "./report.ts";

/** The checks that block. */
export function redChecks(report: GateReport | undefined): Check[] {
  return report?.checks.filter(({ status }) => status === "fail" || status === "unknown") ?? [];
}

/** `file:line`, or as much of it as is known. */
export function placeOf({ file, line }: Pick<Problem, "file" | "line">): string {
  return file ? `${file}${line ? `:${line}` : ""}` : "";
}

/** One plain line, short enough for a commit status. */
export function gateLine(report: GateReport): string {
  const [first, ...others] = redChecks(report);
  if (first) return `${[first, ...others].map(({ id }) => id).join(", ")}: ${first.summary}`;
  const criteria = report.criteria.length > 0 ? `${plural(report.criteria.length, "criterion", "criteria")} met, ` : "";
  return report.tests.passed > 0 ? `${criteria}${plural(report.tests.passed, "test")} passed` : "Every command passed";
}
