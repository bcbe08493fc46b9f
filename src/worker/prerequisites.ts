import { isDeepStrictEqual } from "node:util";
import { unique } from "../core/lists.ts";
import type { GitHub } from "../github/client.ts";
import { isGone, linked } from "../github/issue-links.ts";
import { dispatch } from "../github/jobs.ts";
import { getPull } from "../github/pulls.ts";
import type { RunStore } from "../log/store.ts";
import type { RunEvent } from "../run/events.ts";
import type { Prerequisite } from "../run/family.ts";
import { latest, pullOf } from "../run/history.ts";
import { runOfBranch } from "../run/identity.ts";
import { specFolderOf } from "../run/names.ts";
import { inheritedEquipment, partsOf } from "../run/stack.ts";
import { fold, type RunState } from "../run/state.ts";

/** The repository's issues, and the logs of their runs. */
export interface Issues {
  github: GitHub;
  store: RunStore;
}

export async function runOf({ store }: Issues, number: number): Promise<RunState | undefined> {
  return fold((await store.load(number)).entries);
}

/** Rereads how far the issues have come that a split, or a person's blocked-by link, put before this one. */
export async function prerequisiteNews(issues: Issues, state: RunState): Promise<RunEvent[]> {
  const { kind, number, parent } = state.origin;
  if (kind !== "issue" || state.pullState !== "open" || partsOf(state).length > 0) return [];
  const blockers = (await linked(issues.github, number, "listDependenciesBlockedBy")) ?? [];
  const found = await standings(issues, [...(parent?.after ?? []), ...blockers], new Set([number]));
  const prerequisites = found.sort((one, other) => one.number - other.number);
  return isDeepStrictEqual(prerequisites, state.prerequisites) ? [] : [{ type: "prerequisites.seen", prerequisites }];
}

async function standings(issues: Issues, numbers: readonly number[], seen: Set<number>): Promise<Prerequisite[]> {
  const found: Prerequisite[] = [];
  for (const number of numbers) {
    if (seen.has(number)) continue;
    seen.add(number);
    const standing = await standingOf(issues, number, await runOf(issues, number));
    found.push(...(Array.isArray(standing) ? await standings(issues, standing, seen) : [standing]));
  }
  return found;
}

/** How far an issue has come, or the issues that now hold its work. */
async function standingOf(
  { github }: Issues,
  number: number,
  run: RunState | undefined,
): Promise<Prerequisite | number[]> {
  const parts = run ? partsOf(run) : [];
  if (parts.length > 0) return parts.map((part) => part.number);
  // A merge closes the issue, so the pull request is read second.
  const issue = await github.octokit.issues.get({ ...github.repo, issue_number: number }).then(
    ({ data }) => data,
    (error: unknown) => {
      if (!isGone(error)) throw error;
      return { state: "closed", state_reason: "deleted" };
    },
  );
  const pullNumber = run && pullOf(run);
  if (!run || !pullNumber) {
    if (issue.state === "closed") return { number, standing: issue.state_reason === "completed" ? "merged" : "closed" };
    return { number, standing: run?.waiting?.reason === "orphaned" ? "closed" : "working" };
  }
  const { state, base, branch, head } = await getPull(github, pullNumber);
  const own = latest(run, "equip")?.outcome.commit;
  const work = { branch, head, spec: specFolderOf(run), equipped: [...inheritedEquipment(run), ...(own ? [own] : [])] };
  if (state === "merged") {
    const holder = runOfBranch(base);
    if (holder) return [holder];
    return base === run.origin.base ? { number, standing: "merged", work } : { number, standing: "closed" };
  }
  if (state === "closed" || issue.state === "closed" || run.waiting?.reason === "orphaned")
    return { number, standing: "closed" };
  // The log names the commit that was reviewed. The pull request may be behind it, or ahead.
  return run.finished && run.head
    ? { number, standing: "converged", work: { ...work, head: run.head } }
    : { number, standing: "working" };
}

/** No job waits for a prerequisite. Instead it starts those that build on it, whenever they have something to learn. */
export async function wakeDependants(issues: Issues, state: RunState): Promise<void> {
  const { number } = state.origin;
  const dependants = await unsplit(issues, await dependantsOf(issues, state));
  if (dependants.length === 0) return;
  const now = await standingOf(issues, number, state);
  for (const { origin, prerequisites } of dependants.filter(({ pullState }) => pullState === "open")) {
    const known = prerequisites.find((one) => one.number === number);
    const isIdle = !Array.isArray(now) && now.standing === "working" && known?.standing !== "closed";
    if (!isIdle && !isDeepStrictEqual(known, now)) await dispatch(issues.github, "work", origin.number);
  }
}

/** Whatever waits for an issue that was split waits for each of its parts. */
async function dependantsOf(issues: Issues, { origin }: RunState): Promise<number[]> {
  const blocked = (await linked(issues.github, origin.number, "listDependenciesBlocking")) ?? [];
  const parent = origin.parent && (await runOf(issues, origin.parent.number));
  if (!parent) return blocked;
  const siblings = partsOf(parent).flatMap(({ number, needs }) => (needs.includes(origin.number) ? number : []));
  return unique([...blocked, ...siblings, ...(await dependantsOf(issues, parent))]);
}

/** The runs of these issues, with its parts in place of each that was split. */
export async function unsplit(issues: Issues, numbers: readonly number[]): Promise<RunState[]> {
  const runs = new Map<number, RunState>();
  for (const number of numbers) {
    const run = await runOf(issues, number);
    const parts = run ? partsOf(run).map((part) => part.number) : [];
    for (const one of parts.length > 0 ? await unsplit(issues, parts) : run ? [run] : [])
      runs.set(one.origin.number, one);
  }
  return [...runs.values()];
}
