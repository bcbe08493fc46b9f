import type { Config } from "../../config/schema.ts";
import { sum } from "../../core/lists.ts";
import { plural } from "../../core/text.ts";
import { approvalOf, type IsApproved } from "../approvals.ts";
import { saysSomething, stretches } from "../lines.ts";
import { findPragmas, generatedMark, type Pragma } from "../pragmas.ts";
import type { Approval, Problem } from "../report.ts";
import type { FileCoverage } from "../reports/coverage.ts";
import type { Fault } from "../runs.ts";
import { within } from "../tests/inline.ts";
import { awaiting, type Finding, finding, unknown } from "./finding.ts";

/** A source file that the change adds lines to. */
export interface ChangedSource {
  path: string;
  text: string;
  /** The changed lines, less any of tests that live in the file. */
  lines: number[];
  /** Which lines can run, where a parser was asked. */
  executable?: ReadonlySet<number>;
}

export interface Share {
  total: number;
  covered: number;
}

interface ChangedCoverage extends Share {
  uncovered: Problem[];
  /** New pragmas that are not approved, and how many of the uncovered lines they hide. */
  pragmas: Approval[];
  hidden: number;
}

export interface CoverageFacts {
  gate: Config["gate"];
  carriesSpec: boolean;
  /** Of all source lines. Undefined where no report is configured or `fault` is set. */
  overall: Share | undefined;
  fault: Fault | undefined;
  changed: ChangedCoverage;
  /** What to add to the configuration to get a report. */
  advice: string;
}

/** The pragmas that the change adds to a file, each with the approval that it needs. */
export function newPragmas({ path, text, lines }: ChangedSource): (Pragma & { approval: Approval })[] {
  const rows = text.split("\n");
  const changed = new Set(lines);
  const mark = generatedMark(text);
  const marked: Pragma[] = mark ? [{ line: mark, range: [1, rows.length] }] : [];
  return [...findPragmas(text), ...marked]
    .filter(({ line }) => changed.has(line))
    .map((pragma) => {
      const hidden = rows.slice(pragma.range[0] - 1, pragma.range[1]).join("\n");
      return {
        ...pragma,
        approval: approvalOf("pragma", `${path}:${pragma.line} takes lines out of coverage.`, [path, hidden]),
      };
    });
}

export function measureChanged(
  sources: readonly ChangedSource[],
  report: readonly FileCoverage[],
  isApproved: IsApproved,
): ChangedCoverage {
  const reported = new Map(report.map(({ path, lines }) => [path, lines]));
  const result: ChangedCoverage = { total: 0, covered: 0, uncovered: [], pragmas: [], hidden: 0 };
  for (const source of sources) {
    const rows = source.text.split("\n");
    const hits = reported.get(source.path);
    const pragmas = newPragmas(source);
    const allowed = pragmas.filter(({ approval }) => isApproved(approval)).map(({ range }) => range);
    const refused = pragmas.filter(({ approval }) => !isApproved(approval));
    const hiding = refused.map(({ range }) => range);
    const missed: number[] = [];
    for (const line of source.lines) {
      if (!saysSomething(rows[line - 1] ?? "") || within(allowed, line)) continue;
      const isHidden = within(hiding, line);
      const counts = hits && !isHidden ? hits.has(line) : (source.executable?.has(line) ?? true);
      if (!counts) continue;
      result.total++;
      if (isHidden) result.hidden++;
      if (hits?.get(line) && !isHidden) result.covered++;
      else missed.push(line);
    }
    result.pragmas.push(...refused.map(({ approval }) => approval));
    for (const [first, last] of stretches(missed)) {
      const which = first === last ? `line ${first}` : `lines ${first} to ${last}`;
      const text = within(hiding, first)
        ? `A new pragma hides ${which}.`
        : hits
          ? `No test runs ${which}.`
          : `The report omits this file, so no test is seen to run ${which}.`;
      result.uncovered.push({ text, file: source.path, line: first });
    }
  }
  return result;
}

export function overallShare(report: readonly FileCoverage[], isTest: (path: string) => boolean): Share {
  const files = report.filter(({ path }) => !isTest(path));
  return { total: sum(files.map(({ total }) => total)), covered: sum(files.map(({ covered }) => covered)) };
}

export function checkCoverage({ gate, carriesSpec, overall, fault, changed, advice }: CoverageFacts): Finding {
  const blocks = carriesSpec || gate.strict;
  const floor = gate.coverage ?? 0;
  if (fault) return unknown("coverage", fault);
  if (!overall) {
    const isNeeded = floor > 0 || (blocks && changed.total > 0 && gate.changedCoverage > 0);
    const cause = "No coverage report is configured.";
    return isNeeded ? unknown("coverage", { cause, fix: advice }) : finding("coverage", "off", cause);
  }
  if (floor > 0 && overall.total === 0) {
    return unknown("coverage", { cause: "The coverage report lists no source line.", fix: advice });
  }
  const ofAll = `${percent(overall)} of all source lines`;
  const ofChanged = `${percent(changed)} of ${plural(changed.total, "changed line")}`;
  const rest = { problems: changed.uncovered, fix: "Add tests that run the uncovered lines." };
  if (!reaches(overall, floor)) return finding("coverage", "fail", `Tests run ${ofAll}; the floor is ${floor}%.`, rest);
  if (reaches(changed, gate.changedCoverage)) {
    return finding("coverage", "pass", `Tests run ${changed.total > 0 ? `${ofChanged} and ` : ""}${ofAll}.`);
  }
  const summary = `Tests run ${ofChanged}; ${gate.changedCoverage}% is required.`;
  if (!blocks) return finding("coverage", "warn", summary, rest);
  if (reaches({ ...changed, total: changed.total - changed.hidden }, gate.changedCoverage)) {
    return awaiting(
      "coverage",
      summary,
      "Remove the new pragmas and test those lines",
      changed.pragmas,
      changed.uncovered,
    );
  }
  return finding("coverage", "fail", summary, rest);
}

function reaches({ total, covered }: Share, threshold: number): boolean {
  return covered * 100 >= threshold * total - 1e-9;
}

/** Rounded down, so that a share under a threshold never prints as the threshold. */
function percent({ total, covered }: Share): string {
  return `${total === 0 ? 100 : Math.floor((covered * 1000) / total) / 10}%`;
}
