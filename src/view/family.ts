import { issueList } from "../core/format.ts";
import { plural } from "../core/text.ts";
import type { Feature } from "../run/family.ts";
import { isGreen, latest, planOf, pullOf } from "../run/history.ts";
import { type Part, partsOf, stackedOn } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import { ancestry, sharedFiles } from "../spec/features.ts";
import { blocks, bullets, code, fenced, inline, mermaidLabel, section } from "./markdown.ts";
import { prose } from "./prose.ts";

/** The runs of an issue's parts, by issue. A part that has not started has none. */
type PartRuns = ReadonlyMap<number, RunState | undefined>;

/** Where a run is that was split, or that can only wait for a merge. */
export function familyPhase(state: RunState): { title: string; next: string } | undefined {
  const parts = partsOf(state).map(({ number }) => number);
  if (parts.length > 0) {
    return {
      title: `Split into ${plural(parts.length, "issue")}`,
      next: `The work goes on in ${issueList(parts)}, and #${state.origin.number} shows how far it is.`,
    };
  }
  const below = stackedOn(state).map(({ number }) => number);
  if (below.length === 0 || !state.finished || state.held || state.pullState !== "open") return undefined;
  return {
    title: "Finished, and stacked",
    next: `Merge the work on ${issueList(below)} first. pdlc then moves this pull request to ${code(state.origin.base)} and has it judged.`,
  };
}

/** Coarser than the run's own status, since each change is an edit of the parent's comment. */
export function progressOf(state: RunState | undefined): string {
  if (!state) return "starting";
  if (partsOf(state).length > 0) return "split";
  if (state.pullState !== "open") return state.pullState;
  if (state.held) return state.held.how;
  if (state.waiting?.reason === "prerequisite") return "waiting";
  if (state.waiting) return state.waiting.reason === "orphaned" ? "stopped" : "needs a person";
  if (isGreen(state)) return "ready to merge";
  return familyPhase(state) ? "finished and stacked" : "under way";
}

export function plannedFiles(state: RunState | undefined): string[] {
  return (state && planOf(state)?.batches.flatMap(({ files }) => files)) ?? [];
}

/** What a feature's own run is asked to build. */
export function featureText(feature: Feature, all: readonly Feature[]): string {
  const others = all.filter(({ title }) => title !== feature.title).map(({ title }) => title);
  return blocks(
    feature.description,
    section("Criteria", bullets(feature.criteria, Number.POSITIVE_INFINITY)),
    section("Built in other issues", bullets(others)),
  );
}

export function partBody(parent: number, text: string, needs: readonly number[]): string {
  const after = needs.length > 0 ? ` It builds on ${issueList(needs)}.` : "";
  return blocks(`Part of #${parent}.${after}`, prose(text, 50_000));
}

/** The parent issue's one comment. */
export function familyComment(parent: RunState, runs: PartRuns): string {
  const parts = partsOf(parent);
  const progress = ({ number }: Part): string => progressOf(runs.get(number));
  const lines = parts.flatMap((part) => [
    `  i${part.number}["${part.number}: ${mermaidLabel(part.title)}<br/>${progress(part)}"]`,
    ...part.after.map((place) => {
      const arrow = part.shares.some((share) => share.place === place) ? "-. shared file .->" : "-->";
      return `  i${parts[place - 1]?.number} ${arrow} i${part.number}`;
    }),
  ]);
  const listed = parts.map((part) => {
    const run = runs.get(part.number);
    const pull = run && pullOf(run);
    return `#${part.number} ${inline(part.title)}: ${progress(part)}${pull ? ` (pull request #${pull})` : ""}`;
  });
  const merged = parts.filter((part) => progress(part) === "merged").length;
  return blocks(
    `### pdlc: Split into ${plural(parts.length, "issue")}, ${merged} merged`,
    inline(latest(parent, "split")?.outcome.reason ?? "", 1000),
    fenced(["graph TD", ...lines].join("\n"), "mermaid"),
    bullets(listed),
    section("Shared files", bullets(sharing(parts, runs))),
    `Merge each pull request once it is ready. Each issue has a budget of its own, and takes its own commands. The draft #${pullOf(parent)} is closed, and this issue closes when all have merged.`,
  );
}

/** What was put in order beforehand, and what only the parts' own plans have shown. */
function sharing(parts: readonly Part[], runs: PartRuns): string[] {
  const before = ancestry(parts);
  const named = (files: readonly string[]): string => files.slice(0, 5).map(code).join(", ");
  return parts.flatMap((part, index) =>
    parts.slice(0, index).flatMap((earlier, at) => {
      const ordered = part.shares.find(({ place }) => place === at + 1);
      if (ordered) return `#${part.number} comes after #${earlier.number}, since both change ${named(ordered.files)}.`;
      const files = sharedFiles(plannedFiles(runs.get(part.number)), plannedFiles(runs.get(earlier.number)));
      return files.length > 0 && !before[index]?.has(at + 1)
        ? `⚠️ #${earlier.number} and #${part.number} run side by side, and both plan to change ${named(files)}. If they conflict, merge one and comment \`/pdlc sync\` on the other.`
        : [];
    }),
  );
}

/** What a split calls for on the parent's own pull request. */
export function splitNotice(state: RunState): string {
  const issues = issueList(partsOf(state).map(({ number }) => number));
  return `**Split into ${issues}.** Each gets a pull request of its own, so this draft is closed. Its branch stays, with whatever was written for the whole.`;
}

export function leftWholeNotice(reason: string): string {
  return `**Not split.** ${inline(reason, 1000)} \`/pdlc split <text>\` tries again with your advice.`;
}

export const ALL_MERGED = "**Every part has merged,** so this issue is done.";
