import type { Config } from "../config/schema.ts";
import { duration, shortSha, usd } from "../core/format.ts";
import { clip, plural } from "../core/text.ts";
import { estimateUsd } from "../run/estimate.ts";
import {
  contextOf,
  isAfter,
  isGreen,
  landings,
  latest,
  pathOf,
  planning,
  planOf,
  spentUsd,
  verdictOf,
} from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { Path } from "../run/steps.ts";
import { SHAPE_NAMES, teamOf } from "../run/team.ts";
import { checksTable, gateProblems, gateReport, proofTable } from "./gate.ts";
import type { Setting } from "./links.ts";
import { blocks, bullets, code, details, fenced, inline, mermaidLabel, section } from "./markdown.ts";
import { batchStatus, phaseOf } from "./phase.ts";

export const PATH_NAMES: Record<Path, string> = { full: "Full path", fix: "Bug fix", tweak: "Iteration" };
const GRAPH_LIMIT = 40;

/** The phase, the next step and the figures: all that a phone's first screen holds. */
export function statusSummary(state: RunState, config: Config): string {
  const { title, next } = phaseOf(state);
  const why = state.pullState === "open" && !state.held && state.waiting?.cause.split("\n")[0];
  return blocks(
    `### pdlc: ${title}`,
    why && inline(why, 240),
    `**Next:** ${next ?? "nothing for you to do."}`,
    figures(state, config),
  );
}

/** The path, the time and the money. The estimate stands from planning until the plan's first work is in. */
export function figures(state: RunState, config: Config): string {
  const path = pathOf(state);
  const plan = planOf(state);
  const isAhead = plan && plan.batches.length > 0 && !isAfter(landings(state).at(-1), planning(state));
  const estimate = isAhead && path ? estimateUsd(plan, path, teamOf(state).shape, config) : undefined;
  const parts = [
    path && PATH_NAMES[path],
    duration(state.last.at - state.startedAt),
    `${usd(spentUsd(state))} of ${usd(state.budgetUsd ?? config.limits.budgetUsd)}`,
    estimate && `estimate for the rest: ${usd(estimate.low)} to ${usd(estimate.high)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function statusComment(state: RunState, config: Config, setting: Setting): string {
  const report = verdictOf(state)?.report;
  return blocks(
    statusSummary(state, config),
    bullets(notes(state)),
    state.finished ? details("Batches", graph(state)) : graph(state),
    section("Criteria", criteria(state)),
    report && !isGreen(state) && gateProblems(report, setting),
    report &&
      details(
        "The gate's evidence",
        blocks(proofTable(report.criteria), checksTable(report), isGreen(state) && gateProblems(report, setting)),
      ),
  );
}

/** The one comment on a person's pull request. */
export function verdictComment(state: RunState, setting: Setting): string | undefined {
  const verdict = state.verdicts.at(-1);
  if (!verdict) return undefined;
  const override = state.overrides.findLast(({ head }) => head === verdict.head);
  return blocks(
    override && `**Overridden** for ${shortSha(override.head)} by ${inline(override.by)}: ${inline(override.reason)}`,
    verdict.report
      ? gateReport(verdict.report, setting)
      : `### The gate could not judge ${shortSha(verdict.head)}\n\n${inline(verdict.error ?? "")}\n\n**Next:** read [the job's log](${verdict.url}), then comment \`/pdlc gate\`.`,
  );
}

function notes(state: RunState): string[] {
  const staleDays = contextOf(state)?.staleDays;
  return [
    staleDays !== undefined &&
      `The product context was last reviewed ${plural(staleDays, "day")} ago, which is stale for its tier.`,
    teamNote(state),
    ciNote(state),
    ...(latest(state, "branch")?.outcome.notes.map((note) => inline(note)) ?? []),
  ].filter((note) => typeof note === "string");
}

function teamNote(state: RunState): string | undefined {
  const { shape, reason } = teamOf(state);
  return planOf(state) && `**Team:** ${SHAPE_NAMES[shape]}, because ${inline(reason)}.`;
}

const CI_NOTES: Partial<Record<NonNullable<RunState["ci"]>["state"], string>> = {
  "needs-approval": "The repository's own CI waits for a maintainer to approve its run on this pull request.",
  none: "No CI of the repository's own has started on this commit. If it should have, close and reopen the pull request.",
  failed: "The repository's own CI fails on this commit.",
};

export function ciNote(state: RunState): string | undefined {
  const { ci, head } = state;
  if (!ci || ci.head !== head) return undefined;
  return ci.state === "none" && !latest(state, "branch")?.outcome.hasCi ? undefined : CI_NOTES[ci.state];
}

/** Top to bottom, which suits a narrow screen. */
function graph(state: RunState): string {
  const batches = planOf(state)?.batches ?? [];
  if (batches.length < 2) return "";
  if (batches.length > GRAPH_LIMIT)
    return bullets(batches.map(({ id, title }) => `${id} ${inline(title, 80)}: ${batchStatus(state, id)}`));
  const lines = batches.flatMap(({ id, title, after }) => [
    `  ${id}["${id} ${mermaidLabel(title)}<br/>${batchStatus(state, id)}"]`,
    ...after.map((earlier) => `  ${earlier} --> ${id}`),
  ]);
  return fenced(["graph TD", ...lines].join("\n"), "mermaid");
}

function criteria(state: RunState): string {
  const proofs = verdictOf(state)?.report?.criteria;
  const flows = landings(state).flatMap(({ work }) => work.flows);
  const lines = (planOf(state)?.criteria ?? []).map(({ id, text }) => {
    const judged = proofs?.find((proof) => proof.id === id)?.flows;
    const own = flows.filter(({ covers }) => covers.includes(id));
    const tests = judged ? judged.flatMap((flow) => flow.tests) : [];
    const isManual = judged ? judged.some(({ kind }) => kind === "manual") : own.some(({ manual }) => manual);
    const [name] = judged ? tests.map((test) => test.name) : own.flatMap((flow) => flow.tests);
    const passed = judged ? tests.every((test) => test.with === "passed") : true;
    const proof = name ? ` Test: ${code(clip(name, 80))}` : isManual ? " Manual, so unproven." : "";
    const mark = name && passed ? "✅" : isManual ? "👤" : judged ? "❌" : "⬜";
    return `${mark} **${inline(id)}** ${inline(text, 400)}${proof}`;
  });
  return bullets(lines, 60);
}
