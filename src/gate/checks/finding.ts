import { stripVTControlCharacters } from "node:util";
import { clip, clipMiddle } from "../../core/text.ts";
import { HOW_TO_APPROVE } from "../approvals.ts";
import type { Approval, Check, Problem } from "../report.ts";
import type { Fault } from "../runs.ts";

/** A check's result, with the approvals that it still lacks. */
export interface Finding extends Check {
  approvals?: Approval[];
}

const MAX_PROBLEMS = 50;
const MAX_DETAILS = 5;

export function finding(
  id: Check["id"],
  status: Check["status"],
  summary: string,
  rest: Partial<Finding> = {},
): Finding {
  return { id, status, summary: clip(summary, 600), ...rest, problems: bounded(rest.problems ?? []) };
}

export function unknown(id: Check["id"], { cause, fix, file }: Fault): Finding {
  return finding(id, "unknown", cause, { fix, problems: file ? [{ text: cause, file }] : [] });
}

/** A check that is red only for want of approvals. */
export function awaiting(
  id: Check["id"],
  summary: string,
  otherwise: string,
  approvals: Approval[],
  problems: Problem[],
): Finding {
  return finding(id, "fail", summary, {
    fix: `${otherwise}, or ${HOW_TO_APPROVE}.`,
    onlyApproval: true,
    approvals,
    problems,
  });
}

export function bounded(problems: readonly Problem[]): Problem[] {
  const shown = problems.slice(0, MAX_PROBLEMS).map(({ text, detail, ...place }, index) => ({
    ...place,
    text: clip(text, 500),
    ...(detail?.trim() && index < MAX_DETAILS
      ? { detail: clipMiddle(stripVTControlCharacters(detail).trim(), 3000) }
      : {}),
  }));
  const more = problems.length - shown.length;
  return more > 0 ? [...shown, { text: `And ${more} more.` }] : shown;
}

/** The first problem in full, and how many follow. */
export function headline(problems: readonly Problem[]): string {
  const [first, ...rest] = problems;
  return `${first?.text ?? ""}${rest.length > 0 ? ` (And ${rest.length} more.)` : ""}`;
}
