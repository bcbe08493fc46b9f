import { unique } from "../core/lists.ts";
import { plural } from "../core/text.ts";
import type { Request } from "../run/events.ts";
import {
  contextOf,
  done,
  isAfter,
  landings,
  latest,
  pathOf,
  pendingRequest,
  planning,
  planOf,
  reviewsOf,
} from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { CriticRole, Job } from "../run/steps.ts";
import { advanceJob, mendFindings } from "./jobs.ts";
import { ask, type Policy, run, type Stage } from "./move.ts";

const SAME_ERROR_LIMIT = 3;
const BOTH_CRITICS_FROM_CRITERIA = 3;
const PANEL: CriticRole[] = ["architecture", "security", "quality"];
const JOB_KINDS: Partial<Record<Request["kind"], Job["kind"]>> = {
  feedback: "feedback",
  ci: "feedback",
  docs: "docs",
  demo: "demo",
  sync: "sync",
};

/** What people and the repository's CI asked for, in order. */
export const requestedWork: Stage = (state, { config }) => {
  let ciFailures = 0;
  for (const { key, kind, text, seq } of state.requests) {
    const jobKind = JOB_KINDS[kind];
    // A failure of CI is about one commit, so a person's later push takes its place.
    if (!jobKind || (kind === "ci" && (state.personPushedSeq ?? -1) > seq)) continue;
    const exhausted =
      kind === "ci" &&
      ++ciFailures > config.limits.fixCycles &&
      ask(state, {
        key,
        reason: "qa",
        cause: `The repository's CI still fails after ${plural(ciFailures - 1, "fix", "fixes")}.`,
        output: text,
      });
    const move = exhausted || advanceJob(state, { key, kind: jobKind, subject: "final", files: [], text });
    if (move) return move;
  }
  return undefined;
};

/** Build, lint and test the whole change, and fix what fails. */
export const qa: Stage = (state, { config }) => {
  if (!config.lifecycle.qa) return undefined;
  const runs = done(state, "qa");
  const last = runs.at(-1);
  if (!last || last.outcome.digest !== state.digest || isAfter(planning(state), last)) return run({ kind: "qa" });
  const { failure } = last.outcome;
  if (!failure) return undefined;

  const key = `qa:${last.id}`;
  const streak = runs.slice(runs.findLastIndex((one) => !one.outcome.failure || isAfter(planning(state), one)) + 1);
  const recent = streak.slice(-SAME_ERROR_LIMIT);
  const repeated =
    recent.filter(({ outcome }) => outcome.failure?.signature === failure.signature).length === SAME_ERROR_LIMIT;
  const cause = repeated
    ? `The same error came ${SAME_ERROR_LIMIT} times running, which points to a fault in the design.`
    : `The checks still fail after ${plural(streak.length - 1, "QA cycle")}.`;
  const stop =
    (repeated || streak.length > config.limits.qaCycles) &&
    ask(state, { key, reason: "qa", cause, output: failure.report });
  return (
    stop ||
    (advanceJob(state, { key, kind: "qa", subject: "final", files: [], text: failure.report }) ?? run({ kind: "qa" }))
  );
};

/** The review of the whole change. It holds for one digest; a later change gets one review of what differs. */
export const finalReview: Stage = (state, policy) => {
  const roles = finalCritics(state);
  const reviews = reviewsOf(state, "final");
  const cycles = pathOf(state) === "fix" ? Math.min(1, policy.config.limits.fixCycles) : policy.config.limits.fixCycles;
  const mending = mendFindings(state, "final", { roles, cycles });
  if (mending) return mending;

  const request = pendingRequest(state, "review")?.key;
  const last = reviews.at(-1);
  // A revised spec has criteria and holdouts against which nobody has read the whole change.
  const lastWhole = reviews.findLast(({ step }) => step.ranges.length === 0);
  if (!last || request || isAfter(planning(state), lastWhole)) {
    return run({
      kind: "review",
      subject: "final",
      roles: request ? ["advocate", "skeptic"] : roles,
      ranges: [],
      recheck: [],
      request,
    });
  }
  if (last.outcome.digest === state.digest) return undefined;
  const since = landings(state).filter((landing) => isAfter(landing, last));
  const onlyDocs =
    since.length > 0 &&
    since.every(({ job }) => ["docs", "demo"].includes(job.kind)) &&
    (state.personPushedSeq ?? -1) < last.started.seq;
  const ranges = [{ from: last.outcome.commit, to: state.head ?? "" }];
  const asked = state.requests.flatMap(({ key, findings = [] }) =>
    since.some(({ job }) => job.key === key) ? findings : [],
  );
  const minor = state.findings.filter(({ id, status }) => status === "noted" && asked.includes(id));
  return run({
    kind: "review",
    subject: "final",
    roles: onlyDocs ? ["docs"] : unique([...roles, ...minor.map(({ role }) => role)]),
    ranges,
    recheck: minor.map(({ id }) => id),
  });
};

function finalCritics(state: RunState): CriticRole[] {
  const path = pathOf(state);
  const small = (planOf(state)?.criteria.length ?? 0) < BOTH_CRITICS_FROM_CRITERIA;
  return path === "fix" || (path === "tweak" && small) ? ["skeptic"] : ["advocate", "skeptic"];
}

/** Only those who rejected look again. */
export const panelRounds: Stage = (state, { config }) =>
  mendFindings(state, "panel", { roles: [], cycles: config.limits.panelRounds - 1 });

export const panel: Stage = (state, policy) =>
  hasPanel(state, policy) && reviewsOf(state, "panel").length === 0
    ? run({ kind: "review", subject: "panel", roles: PANEL, ranges: [], recheck: [] })
    : undefined;

function hasPanel(state: RunState, { config }: Policy): boolean {
  return config.lifecycle.panel && pathOf(state) === "full" && (contextOf(state)?.tier ?? 0) >= 1;
}

/** A model reflects once, on the full path. After later work or decisions, code brings the records up to date. */
export const retrospective: Stage = (state) => {
  const last = latest(state, "retro");
  const decided = [...state.approvals, ...state.findings.flatMap(({ dismissal }) => dismissal ?? [])];
  const isCurrent =
    last && !isAfter(latest(state, "review"), last) && decided.every(({ seq }) => seq < last.started.seq);
  if (isCurrent) return undefined;
  return run({ kind: "retro", reflect: !last && pathOf(state) === "full" });
};
