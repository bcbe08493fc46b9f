import { clip } from "../core/text.ts";
import { redChecks } from "../gate/reading.ts";
import type { GateReport, Problem } from "../gate/report.ts";
import type { ButtonName } from "../run/buttons.ts";
import type { Finding } from "../run/state.ts";
import { gateReport } from "./gate.ts";
import type { Setting } from "./links.ts";
import { blocks, inline } from "./markdown.ts";

/** A note on some lines of the commit. GitHub shows it as plain text. */
interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  annotation_level: "notice" | "warning" | "failure";
  title: string;
  message: string;
}

/** A label may have 20 characters and a description 40. */
interface Button {
  identifier: ButtonName;
  label: string;
  description: string;
}

/** What a check run can show and a commit status cannot. */
export interface CheckDetail {
  pull: number;
  summary: string;
  annotations: Annotation[];
  buttons: Button[];
}

export interface CheckCase {
  pull: { number: number; isOwn: boolean };
  isQueued: boolean;
  result: { state: string; description: string };
  report: GateReport | undefined;
  /** Those that still stand, at their lines in this commit. */
  findings: readonly Finding[];
}

const MESSAGE_LIMIT = 4000;

export function checkDetail(checked: CheckCase, setting: Setting): CheckDetail {
  const { pull, result, report, findings } = checked;
  // An override, or unfinished work, makes the check differ from the report.
  const isExplained = report && (report.verdict === "pass") === (result.state === "success");
  return {
    pull: pull.number,
    summary: blocks(!isExplained && `**${inline(result.description)}**`, report && gateReport(report, setting)),
    annotations: [...findings.map(findingNote), ...(report ? reportNotes(report) : [])],
    buttons: checked.isQueued ? [] : buttonsFor(checked),
  };
}

function findingNote({ id, role, status, file, start, end, title, why }: Finding): Annotation {
  return {
    path: file,
    start_line: start,
    end_line: end,
    annotation_level: status === "open" ? "failure" : "notice",
    title: clip(`${id}, ${role.toUpperCase()}: ${title}`, 255),
    message: clip(why.trim() || title, MESSAGE_LIMIT),
  };
}

function reportNotes(report: GateReport): Annotation[] {
  const notes = (problems: readonly Problem[], level: Annotation["annotation_level"], title: string): Annotation[] =>
    problems.flatMap(({ file, line, text }) => {
      const place = { start_line: line || 1, end_line: line || 1 };
      return file ? { path: file, ...place, annotation_level: level, title, message: clip(text, MESSAGE_LIMIT) } : [];
    });
  const red = redChecks(report);
  const levelOf = (check: string): "failure" | "warning" =>
    red.some(({ id }) => id === check) ? "failure" : "warning";
  return [
    ...red
      .filter(({ id }) => id !== "coverage" && id !== "mutation")
      .flatMap(({ id, problems }) => notes(problems, "failure", `The ${id} check`)),
    ...notes(report.uncovered, levelOf("coverage"), "Not covered"),
    ...notes(report.survivors, levelOf("mutation"), "Surviving mutant"),
  ];
}

/** GitHub shows at most three, beside its own Re-run. */
function buttonsFor({ pull, result, report, findings }: CheckCase): Button[] {
  const isGreen = result.state === "success";
  const needsWork = redChecks(report).some(({ onlyApproval }) => !onlyApproval);
  const offered: [boolean, ButtonName, string, string][] = [
    [!isGreen && Boolean(report?.approvals.length), "approve", "Approve", "Allow what the summary lists"],
    [pull.isOwn && needsWork, "resume", "Try again", "If pdlc has given up, have it go on"],
    [pull.isOwn && isGreen && findings.length > 0, "fix", "Fix minor findings", "Have pdlc fix the noted findings"],
    [isGreen || !pull.isOwn, "review", "Review", "Have both critics read the whole change"],
  ];
  return offered.flatMap(([applies, identifier, label, description]) =>
    applies ? { identifier, label, description } : [],
  );
}
