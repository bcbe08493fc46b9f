import { duration, shortSha, usd } from "../../core/format.ts";
import { clip, plural } from "../../core/text.ts";
import { gateLine } from "../../gate/reading.ts";
import { isGreen, latest, pathOf, spentUsd, verdictOf } from "../../run/history.ts";
import { branchOf } from "../../run/names.ts";
import type { RunState } from "../../run/state.ts";
import { blocks } from "../markdown.ts";
import { phaseOf, WAITS } from "../phase.ts";
import { PATH_NAMES } from "../status.ts";
import { batchLines, batchRows, type Moment } from "./progress.ts";
import { choicesFor, waitText } from "./wait.ts";
import { columns, FLAGS, indented, inTerminalWords, oneLine } from "./words.ts";

/** A run's state, and what only the repository and the machine know of it. */
export interface Standing {
  state: RunState;
  budgetUsd: number;
  /** Whether a process works on it now. */
  isWorking: boolean;
  /** The ref that holds commits which the checked-out branch lacks. */
  ahead: string | undefined;
  /** Whether the branch has commits that the run has not seen. */
  hasMoved: boolean;
  /** Whether `pdlc resume` needs the run's number to find it. */
  needsNumber: boolean;
  now: number;
}

type Status = "working" | "waiting" | "stopped" | "ready" | "merged" | "closed";

export function statusOf({ state, isWorking, hasMoved }: Standing): Status {
  if (state.pullState !== "open") return state.pullState;
  if (state.waiting) return "waiting";
  if (isWorking) return "working";
  return isGreen(state) && !hasMoved && !state.gateRequest ? "ready" : "stopped";
}

export function headlineOf(standing: Standing): string {
  const status = statusOf(standing);
  if (status === "closed") return "Its branch is deleted";
  if (status === "stopped") return standing.hasMoved ? "The branch has commits that pdlc has not checked" : "Stopped";
  const { title } = phaseOf(standing.state);
  return title === "Waiting for a runner" ? "Starting" : title;
}

/** What a person can do next, as commands. */
export function nextOf(standing: Standing): { command: string; does: string }[] {
  const { state, ahead, needsNumber } = standing;
  const branch = branchOf(state);
  const resume = (flag: string): string =>
    ["pdlc resume", needsNumber && state.origin.number, flag].filter(Boolean).join(" ");
  const catchUp = ahead
    ? [{ command: `git merge ${ahead}`, does: `On the run's branch: bring pdlc's newer commits in` }]
    : [];
  switch (statusOf(standing)) {
    case "waiting": {
      const choices = state.waiting ? choicesFor(state.waiting) : [];
      const byHand = state.waiting && WAITS[state.waiting.reason].next.includes("a fix yourself");
      return [
        ...catchUp,
        ...choices.map(({ verb, label }) => ({ command: resume(FLAGS[verb][0]), does: label })),
        ...(byHand ? [{ command: resume(""), does: "Go on, once you have committed a fix to the branch" }] : []),
        ...(state.waiting?.reason === "kill"
          ? [{ command: `git branch -D ${branch}`, does: "Agree, and drop it" }]
          : []),
      ];
    }
    case "stopped":
      return [...catchUp, { command: resume(""), does: "Go on from the work that is finished" }];
    case "ready":
      return [
        ...catchUp,
        { command: `git diff ${state.base}...${ahead ?? branch}`, does: "Read the change" },
        { command: `git merge ${ahead ?? branch}`, does: `On ${state.base}: take it` },
        { command: resume("--fix <text>"), does: "Ask for more" },
      ];
    case "closed":
      return [{ command: `git branch ${branch} ${shortSha(state.head ?? "")}`, does: "Bring it back" }];
    default:
      return [];
  }
}

export function nextText(standing: Standing): string {
  const next = nextOf(standing).map(({ command, does }) => [command, does]);
  return next.length > 0 ? `Next:\n${indented(columns(next))}` : "";
}

/** Where the run is, what it has cost, and why it waits. */
export function standingText(standing: Standing, width: number): string {
  const { state, budgetUsd } = standing;
  const path = pathOf(state);
  const report = statusOf(standing) === "ready" && verdictOf(state)?.report;
  const minor = state.findings.filter(({ status, subject }) => status === "noted" && subject !== "spec").length;
  const lesson = latest(state, "retro")?.outcome.reflection?.lesson;
  const figures = [
    state.head && branchOf(state),
    path && PATH_NAMES[path],
    duration(momentOf(standing).now - state.startedAt),
    `${usd(spentUsd(state))} of ${usd(budgetUsd)}`,
  ];
  return blocks(
    figures.filter(Boolean).join(" · "),
    indented(batchLines(batchRows(state, momentOf(standing)), width)),
    state.pullState === "open" && state.waiting && waitText(state, state.waiting, width),
    report && `The gate is green: ${oneLine(gateLine(report))}.`,
    report &&
      minor > 0 &&
      `${plural(minor, "minor finding is", "minor findings are")} left, which \`pdlc resume --fix\` would take on.`,
    report && lesson && oneLine(`A lesson for ${lesson.file} is on the branch ${lesson.branch}: ${lesson.text}`),
  );
}

export function runLines(standings: readonly Standing[]): string[] {
  return columns(
    standings.map((standing) => {
      const { origin } = standing.state;
      return [
        String(origin.number),
        clip(oneLine(origin.title), 48),
        statusOf(standing),
        usd(spentUsd(standing.state)),
      ];
    }),
    3,
  );
}

export function standingJson(standing: Standing): object {
  const { state, budgetUsd } = standing;
  const { origin, waiting } = state;
  const report = verdictOf(state)?.report;
  return {
    run: origin.number,
    title: origin.title,
    status: statusOf(standing),
    phase: headlineOf(standing),
    path: pathOf(state) ?? null,
    base: state.base,
    branch: branchOf(state),
    head: state.head ?? null,
    ms: momentOf(standing).now - state.startedAt,
    costUsd: spentUsd(state),
    budgetUsd,
    batches: batchRows(state, momentOf(standing)),
    waiting: waiting
      ? {
          reason: waiting.reason,
          cause: inTerminalWords(waiting.cause),
          fix: waiting.fix ? inTerminalWords(waiting.fix) : null,
          questions: waiting.questions ?? [],
          findings: waiting.findings ?? [],
        }
      : null,
    gate: report
      ? { verdict: report.verdict, checks: report.checks.map(({ id, status, summary }) => ({ id, status, summary })) }
      : null,
    next: nextOf(standing),
  };
}

/** The clock of a run that nobody works on stopped with its last entry. */
function momentOf({ state, isWorking, now }: Standing): Moment {
  return { now: isWorking ? now : state.last.at, spending: new Map() };
}
