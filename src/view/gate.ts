import { shortSha } from "../core/format.ts";
import { clipMiddle } from "../core/text.ts";
import { gateLine, redChecks } from "../gate/reading.ts";
import type { Check, CriterionProof, GateReport, Problem } from "../gate/report.ts";
import { permalink, type Setting } from "./links.ts";
import { blocks, bullets, code, details, fenced, inline, section, table } from "./markdown.ts";

const MARKS: Record<Check["status"], string> = {
  pass: "✅ pass",
  fail: "❌ fail",
  unknown: "❓ unknown",
  warn: "⚠️ warn",
  off: "➖ off",
};
const SHOWN_PROBLEMS = 10;

/** The verdict and the next step first, then the proof, then the particulars. */
export function gateReport(report: GateReport, setting: Setting): string {
  const red = redChecks(report);
  const headline = { pass: "is green", fail: "is red", unknown: "could not judge" }[report.verdict];
  return blocks(
    `### The gate ${headline} on ${shortSha(report.head)}`,
    red.length === 0 ? `${inline(gateLine(report))}.` : `**Next:** ${nextStep(report)}`,
    proofTable(report.criteria),
    gateProblems(report, setting),
    details("All checks", checksTable(report)),
  );
}

function nextStep(report: GateReport): string {
  const work = redChecks(report).find(({ onlyApproval }) => !onlyApproval);
  if (!work) return "a maintainer reads what is listed below, and comments `/pdlc approve`.";
  return work.fix?.includes("\n") ? `see ${code(work.id)} below.` : inline(work.fix ?? work.summary);
}

export function checksTable({ checks }: GateReport): string {
  return table(
    ["Check", "Result", ""],
    checks.map(({ id, status, summary }) => [code(id), MARKS[status], inline(summary)]),
  );
}

export function proofTable(criteria: readonly CriterionProof[]): string {
  const rows = criteria.flatMap(({ id, text, flows }) => {
    const tests = flows.flatMap((flow) =>
      flow.tests.length === 0
        ? [[code(flow.id), flow.kind === "manual" ? "manual: no test proves it" : "none", "", ""]]
        : flow.tests.map((test) => [
            code(flow.id),
            inline(test.name, 120),
            test.without.replace("-", " "),
            test.with.replace("-", " "),
          ]),
    );
    const shown = tests.length > 0 ? tests : [["**none**", "", "", ""]];
    return shown.map((cells, index) => [index === 0 ? `**${inline(id)}** ${inline(text, 160)}` : "", ...cells]);
  });
  return table(["Criterion", "Flow", "Test", "Without the change", "With it"], rows);
}

export function gateProblems(report: GateReport, setting: Setting): string {
  const list = (problems: readonly Problem[], most: number = SHOWN_PROBLEMS): string =>
    bullets(
      problems.map(
        ({ file, line, text }) =>
          `${file ? `${permalink(setting, report.head, { file, line })} ` : ""}${inline(text, 300)}`,
      ),
      most,
    );
  const explained = [...redChecks(report), ...report.checks.filter(({ status }) => status === "warn")].map((check) => {
    const output = check.problems.find(({ detail }) => detail)?.detail;
    return blocks(
      `**${MARKS[check.status]}: ${code(check.id)}.** ${inline(check.summary)}`,
      list(check.problems),
      output && details("Output", fenced(clipMiddle(output, 2000))),
      check.fix && (check.fix.includes("\n") ? fenced(check.fix) : inline(check.fix)),
    );
  });
  return blocks(
    ...explained,
    section("Needs a maintainer's approval", bullets(report.approvals.map(({ text }) => inline(text)))),
    details("Changed lines that no test ran", list(report.uncovered, 30)),
    details("Planted faults that no test noticed", list(report.survivors, 30)),
  );
}
