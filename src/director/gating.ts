import { plural } from "../core/text.ts";
import type { GateReport, Problem } from "../gate/report.ts";
import { placeOf, redChecks } from "../gate/reading.ts";
import type { Verdict } from "../run/events.ts";
import { landings, verdictOf } from "../run/history.ts";
import type { RunState, Stamp } from "../run/state.ts";
import { advanceJob } from "./jobs.ts";
import { ask, type Stage } from "./move.ts";

const JUDGE_ATTEMPTS = 3;

/** The fix for a red gate is the work, and pdlc does it before it asks anyone. */
export const redGate: Stage = (state, { config }) => {
  const verdict = standingVerdict(state);
  if (!verdict || verdict.green) return undefined;
  const key = keyOf(verdict);
  const { report } = verdict;
  const red = redChecks(report);
  if (!report || red.length === 0) {
    const tries = state.verdicts.filter(
      (one) => one.head === state.head && !one.green && redChecks(one.report).length === 0,
    );
    if (tries.length < JUDGE_ATTEMPTS) return undefined;
    const cause = verdict.error ?? "The gate gave no verdict on the finished work.";
    return ask(state, { key, reason: "fault", cause, fix: `The job's log says why: ${verdict.url}` });
  }
  if (report.approvals.length > 0 && red.every(({ onlyApproval }) => onlyApproval)) {
    return ask(state, { key, reason: "approval", cause: "The gate lacks only a maintainer's approval." });
  }
  const lastGreen = state.verdicts.findLast(({ green }) => green)?.seq ?? -1;
  const used = landings(state).filter(({ job, ended }) => job.kind === "gate" && ended.seq > lastGreen).length;
  const cause = `The gate is still red after ${plural(used, "attempt")} to mend it.`;
  const stop = used >= config.limits.gateCycles && ask(state, { key, reason: "gate", cause });
  return stop || advanceJob(state, { key, kind: "gate", subject: "final", files: [], text: describe(report) });
};

/** Whether the finished work still has to be judged. */
export function needsJudging(state: RunState): boolean {
  if (state.gateRequest?.head === state.head) return false;
  const verdict = standingVerdict(state);
  return !verdict?.green;
}

/** The verdict on the finished work as it now is, unless another has been asked for. */
function standingVerdict(state: RunState): (Verdict & Stamp) | undefined {
  const verdict = verdictOf(state);
  if (!verdict || state.gateRequest?.head === state.head) return undefined;
  const mending = state.steps.some(({ step }) => step.kind === "build" && step.job.key === keyOf(verdict));
  const mended = landings(state).some(({ job }) => job.key === keyOf(verdict));
  if (mending) return mended ? undefined : verdict;
  return state.finished && state.finished.seq < verdict.seq ? verdict : undefined;
}

function keyOf(verdict: Stamp): string {
  return `gate:${verdict.seq}`;
}

function describe(report: GateReport): string {
  const listed = (problem: Problem): string => `${placeOf(problem)} ${problem.text}\n${problem.detail ?? ""}`.trim();
  return [
    ...redChecks(report)
      .filter(({ onlyApproval }) => !onlyApproval)
      .flatMap(({ id, summary, fix, problems }) => [
        `${id}: ${summary} ${fix ?? ""}`,
        ...problems.map((one) => `- ${listed(one)}`),
      ]),
    ...report.uncovered.map((problem) => `Uncovered: ${listed(problem)}`),
    ...report.survivors.map((problem) => `No test noticed this planted fault: ${listed(problem)}`),
  ].join("\n");
}
