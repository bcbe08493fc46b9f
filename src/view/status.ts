import type { Config } from "../config/schema.ts";
import { duration, shortSha, usd } from "../core/format.ts";
import { clip, plural } from "../core/text.ts";
import { estimateUsd } from "../run/estimate.ts";
import { contextOf, isGreen, landings, latest, pathOf, planOf, spentUsd, verdictOf } from "../run/history.ts";
import { CONTEXT_PATH } from "../run/names.ts";
import type { RunState } from "../run/state.ts";
import type { Path } from "../run/steps.ts";
import { checksTable, gateProblems, gateReport, proofTable } from "./gate.ts";
import type { Setting } from "./links.ts";
import { blocks, bullets, code, details, fenced, inline, section } from "./markdown.ts";
import { batchStatus, phaseOf } from "./phase.ts";

export const PATH_NAMES: Record<Path, string> = { full: "Full path", fix: "Bug fix", tweak: "Iteration" };
const GRAPH_LIMIT = 40;

/** The phase, the next step and the figures: all that a phone's first screen holds. */
export function statusSummary(state: RunState, config: Config): string {
  const { title, next } = phaseOf(state);
  const path = pathOf(state);
  const plan = planOf(state);
  const estimate = plan && path && landings(state).length === 0 ? estimateUsd(plan, path, config) : undefined;
  const figures = [
    path && PATH_NAMES[path],
    duration(state.last.at - state.startedAt),
    `${usd(spentUsd(state))} of ${usd(state.budgetUsd ?? config.limits.budgetUsd)}`,
    estimate && `estimate for the rest: ${usd(estimate.low)} to ${usd(estimate.high)}`,
  ];
  return blocks(
    `### pdlc: ${title}`,
    `**Next:** ${next ?? "nothing for you to do."}`,
    figures.filter(Boolean).join(" · "),
  );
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
  const ci = state.ci?.head === state.head ? state.ci?.state : undefined;
  return [
    staleDays !== undefined &&
      `${code(CONTEXT_PATH)} was last reviewed ${plural(staleDays, "day")} ago, which is stale for its tier.`,
    ci === "needs-approval" &&
      "The repository's own CI waits for a maintainer to approve its run on this pull request.",
    ci === "none" &&
      "No CI of the repository's own has started on this commit. If it should have, close and reopen the pull request.",
    ...(latest(state, "branch")?.outcome.notes.map((note) => inline(note)) ?? []),
  ].filter((note) => note !== false);
}

/** Top to bottom, which suits a narrow screen. */
function graph(state: RunState): string {
  const batches = planOf(state)?.batches ?? [];
  if (batches.length < 2) return "";
  if (batches.length > GRAPH_LIMIT)
    return bullets(batches.map(({ id, title }) => `${id} ${inline(title, 80)}: ${batchStatus(state, id)}`));
  const label = (text: string): string => clip(text, 36).replace(/[^\p{L}\p{N} .,…-]/gu, " ");
  const lines = batches.flatMap(({ id, title, after }) => [
    `  ${id}["${id} ${label(title)}<br/>${batchStatus(state, id)}"]`,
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
    const proof = name ? ` (${code(clip(name, 80))})` : isManual ? " (manual, unproven)" : "";
    const mark = name && passed ? "✅" : isManual ? "👤" : judged ? "❌" : "⬜";
    return `${mark} **${inline(id)}** ${inline(text, 160)}${proof}`;
  });
  return bullets(lines, 60);
}
