import { duration, usd } from "../../core/format.ts";
import { sum } from "../../core/lists.ts";
import { clip, plural } from "../../core/text.ts";
import { gateLine } from "../../gate/reading.ts";
import type { RunEvent } from "../../run/events.ts";
import { planOf, running } from "../../run/history.ts";
import type { RunState, StepRecord } from "../../run/state.ts";
import { activity, type BatchStatus, batchStatus } from "../phase.ts";
import { PATH_NAMES } from "../status.ts";
import { findingLine, patchText } from "./wait.ts";
import { columns, inTerminalWords, oneLine } from "./words.ts";

/** The present, which the log does not hold. */
export interface Moment {
  now: number;
  /** What each running step has spent so far. */
  spending: ReadonlyMap<string, number>;
}

interface BatchRow {
  id: string;
  title: string;
  status: BatchStatus | "unfinished";
  ms: number;
  costUsd: number;
}

export interface Line {
  tone: "good" | "bad" | "note" | "detail";
  text: string;
}

/** Steps that take no time and no money, and are worth a line only when they fail. */
const CHORES = ["branch", "pull", "integrate"];

export function tally(records: readonly StepRecord[], { now, spending }: Moment): { ms: number; costUsd: number } {
  return {
    ms: sum(records.map(({ started, ended }) => (ended?.at ?? now) - started.at)),
    costUsd: sum(records.map(({ id, ended, costUsd }) => (ended ? costUsd : (spending.get(id) ?? 0)))),
  };
}

/** Each batch, with the time and cost of building, reviewing and fixing it. */
export function batchRows(state: RunState, moment: Moment): BatchRow[] {
  return (planOf(state)?.batches ?? []).map(({ id, title }) => {
    const records = state.steps.filter((record) => subjectOf(state, record) === id);
    const status = batchStatus(state, id);
    const isIdle = running(state).length === 0 && status !== "waiting" && status !== "done";
    return { id, title, status: isIdle ? "unfinished" : status, ...tally(records, moment) };
  });
}

export function batchLines(rows: readonly BatchRow[], width: number): string[] {
  const cells = rows.map(({ id, title, status, ms, costUsd }) => [
    id,
    clip(oneLine(title), Math.max(12, Math.min(60, width - 40))),
    status,
    ...(status === "waiting" ? ["", ""] : [duration(ms), usd(costUsd)]),
  ]);
  return columns(cells, 3);
}

/** What is under way: the batches while they are built, and every other step. Finished batches go first when space is short. */
export function liveLines(state: RunState, moment: Moment, width: number, most: number): string[] {
  const rows = batchRows(state, moment);
  const isBatch = (record: StepRecord): boolean => rows.some(({ id }) => id === subjectOf(state, record));
  const others = running(state).filter((record) => !isBatch(record));
  const order: BatchRow["status"][] = ["building", "fixing", "in review", "waiting", "done"];
  const shown = new Set(rows.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status)).slice(0, most));
  const batches = batchLines(
    rows.filter((row) => shown.has(row)),
    width,
  );
  return [
    ...(running(state).some(isBatch)
      ? [...batches, ...(rows.length > most ? [`and ${rows.length - most} more`] : [])]
      : []),
    ...others.map((record) => `${labelOf(state, record)}  ${figures(record, moment)}`),
  ];
}

/** What a new entry of the log means to the person who watches. */
export function newsLines(state: RunState, event: RunEvent, moment: Moment): Line[] {
  const record = "id" in event && state.steps.find(({ id }) => id === event.id);
  if (event.type === "gate.judged") {
    const { report, error, green } = event.verdict;
    if (!green && report?.verdict === "pass")
      return [{ tone: "note", text: "The gate's checks pass, but the run has not finished its work and reviews." }];
    const text = oneLine(`The gate is ${green ? "green" : "red"}: ${report ? gateLine(report) : error}`);
    return [{ tone: green ? "good" : "bad", text }];
  }
  if (!record || (event.type !== "step.finished" && event.type !== "step.failed")) return [];
  const heading = `${labelOf(state, record)} (${figures(record, moment)})`;
  if (record.failure) {
    const cause = clip(oneLine(inTerminalWords(record.failure.cause)), 200);
    return [{ tone: record.failure.kind === "aborted" ? "note" : "bad", text: `${heading}: ${cause}` }];
  }
  const { isBad, result, details = [] } = resultOf(state, record);
  if (CHORES.includes(record.step.kind) && !isBad) return [];
  return [
    { tone: isBad ? "bad" : "good", text: result ? `${heading}: ${clip(oneLine(result), 200)}` : heading },
    ...details.map((text): Line => ({ tone: "detail", text })),
  ];
}

export function labelOf(state: RunState, record: StepRecord): string {
  const { step } = record;
  const subject = subjectOf(state, record);
  const batch = planOf(state)?.batches.find(({ id }) => id === subject);
  if (step.kind === "requirements") return "Writing the requirements";
  if (step.kind === "design") return "Writing the design and the tasks";
  if (step.kind === "product") return "Product Skeptic";
  if (step.kind === "rule") return "Ruling on a split verdict";
  if (step.kind === "integrate") return batch ? `Bringing ${batch.id} in` : "Bringing the work in";
  if (!batch) return activity(state, step);
  const verb = step.kind !== "build" ? "Reviewing" : step.job.kind === "batch" ? "Building" : "Fixing";
  return `${verb} ${batch.id}, ${clip(oneLine(batch.title), 40)}`;
}

function resultOf(
  state: RunState,
  { id, outcome }: StepRecord,
): { isBad?: boolean; result?: string; details?: string[] } {
  switch (outcome?.kind) {
    case "triage":
      return { result: outcome.question ? "unclear" : `${PATH_NAMES[outcome.path]}. ${outcome.reason}` };
    case "adopt":
    case "design":
    case "cut": {
      const { criteria, batches } = outcome.plan;
      return {
        result: `${plural(criteria.length, "criterion", "criteria")}, ${plural(batches.length, "batch", "batches")}`,
      };
    }
    case "product":
      return { isBad: outcome.verdict === "KILL", result: `${outcome.verdict}. ${outcome.reason}` };
    case "build": {
      const patch = outcome.work?.workflowPatch;
      return {
        isBad: !outcome.work,
        result: outcome.work?.summary ?? "blocked",
        details: patch ? [patchText(patch)] : [],
      };
    }
    case "integrate":
      return { isBad: !outcome.landed, result: outcome.problem };
    case "review": {
      const found = state.findings.filter(({ review }) => review === id);
      const blocking = found.filter(({ severity }) => severity === "blocking").length;
      const open = blocking + sum(outcome.critiques.map(({ stillOpen }) => stillOpen.length));
      const result =
        open > 0
          ? plural(open, "blocking finding")
          : found.length > 0
            ? plural(found.length, "minor finding")
            : "no findings";
      return { isBad: open > 0, result, details: found.map(findingLine) };
    }
    case "rule":
      return { result: outcome.upheld.length > 0 ? `upheld ${outcome.upheld.join(", ")}` : "overruled" };
    case "qa":
      return { isBad: outcome.failure !== undefined, result: outcome.failure?.report };
    default:
      return {};
  }
}

function figures(record: StepRecord, moment: Moment): string {
  const { ms, costUsd } = tally([record], moment);
  return costUsd > 0 ? `${duration(ms)}, ${usd(costUsd)}` : duration(ms);
}

function subjectOf(state: RunState, { step }: StepRecord): string | undefined {
  if (step.kind === "build") return step.job.subject;
  if (step.kind !== "integrate") return "subject" in step ? step.subject : undefined;
  const build = state.steps.find(({ id }) => id === step.build);
  return build && subjectOf(state, build);
}
