import { latest } from "./history.ts";
import type { RunState } from "./state.ts";

export const CONTEXT_PATH = ".pdlc/product-context.md";
export const HOUSE_RULES_PATH = ".pdlc/validation-criteria.md";

const SLUG_LENGTH = 40;

/** `<issue>-<slug>`. A title with no Latin letter or digit gives the slug `change`. */
function nameOf({ origin }: RunState): string {
  const words =
    origin.title
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words.join("-");
  const short = slug.length > SLUG_LENGTH ? slug.slice(0, SLUG_LENGTH + 1).replace(/-[^-]*$/, "") : slug;
  return `${origin.number}-${short || "change"}`;
}

export function branchOf(state: RunState): string {
  return `pdlc/${nameOf(state)}`;
}

/** The branch of one Actor's work, which is deleted once that work is in the pull request. */
export function workBranchOf(state: RunState, buildId: string): string {
  return `pdlc-work/${state.origin.number}-${buildId}`;
}

/** Holds a commit that a force-push took off the run's branch. */
export function keptRefOf(state: RunState, commit: string): string {
  return `refs/pdlc/kept/${state.origin.number}/${commit}`;
}

export function specFolderOf(state: RunState): string {
  return latest(state, "branch")?.outcome.spec?.folder ?? `.pdlc/specs/${nameOf(state)}`;
}

/** The name that ties the spec to its flows file. */
export function specNameOf(state: RunState): string {
  return specFolderOf(state).split("/").at(-1) ?? nameOf(state);
}

/** The run's own records. Reviews are not bound to them, since they are written after the last review. */
export function recordPathsOf(state: RunState): { retro: string; decisions: string } {
  return { retro: `${specFolderOf(state)}/retro.md`, decisions: `.pdlc/decisions/${nameOf(state)}.md` };
}
