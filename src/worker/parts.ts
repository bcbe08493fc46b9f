import type { Clock } from "../core/clock.ts";
import { prerequisitesOf } from "../director/stacking.ts";
import { ensureComment, keyOfPost, listComments } from "../github/comments.ts";
import { ensureBlockedBy, ensureSubIssues, type IssueRef, issueOpener } from "../github/issue-links.ts";
import { dispatch } from "../github/jobs.ts";
import { Noticeboard } from "../github/publish.ts";
import { Journal } from "../log/journal.ts";
import type { Origin } from "../run/events.ts";
import { latest, pathOf, pullOf } from "../run/history.ts";
import { LABEL } from "../run/identity.ts";
import { type Part, partsOf } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import { ALL_MERGED, familyComment, featureText, partBody } from "../view/family.ts";
import { defuse } from "../view/markdown.ts";
import { type Issues, runOf, unsplit } from "./prerequisites.ts";

const GRAPH_ATTEMPTS = 5;

/** Opens and links the sub-issues of a split. Safe to repeat. */
export async function openParts({ github }: Issues, state: RunState): Promise<number[]> {
  const { number: parent } = state.origin;
  const split = latest(state, "split");
  const features = split?.outcome.features ?? [];
  const open = await issueOpener(github);
  const opened: IssueRef[] = [];
  for (const [index, feature] of features.entries()) {
    const needs = feature.after.flatMap((place) => opened[place - 1] ?? []);
    const numbers = needs.map(({ number }) => number);
    const issue = await open(`part-${parent}-${split?.ended.at}-${index + 1}`, {
      title: defuse(feature.title),
      body: partBody(parent, featureText(feature, features), numbers),
      labels: [LABEL],
    });
    opened.push(issue);
    await ensureBlockedBy(github, issue.number, needs);
  }
  await ensureSubIssues(github, parent, opened);
  return opened.map(({ number }) => number);
}

/** Begins the parts' logs and jobs, and closes the parent's own draft. Safe to repeat. */
export async function startParts(issues: Issues, clock: Clock, parent: RunState): Promise<void> {
  const { github, store } = issues;
  // The comment comes first, so that parts which start together do not each write one.
  await showFamily(issues, parent);
  for (const part of partsOf(parent)) {
    const journal = new Journal(part.number, store, clock);
    await journal.reload();
    await journal.commit((draft) => {
      if (!draft.state) draft.add({ type: "run.started", origin: originOf(parent, part) });
    });
    if (journal.state?.last.seq === 0) await dispatch(github, "work", part.number);
  }
  const pull = pullOf(parent);
  if (pull && parent.pullState === "open")
    await github.octokit.pulls.update({ ...github.repo, pull_number: pull, state: "closed" });
}

/**
 * A part's authority and text come from the parent's log, never from its own issue or label. It keeps the parent's
 * author, so what an outsider asked for still waits for approval.
 */
function originOf(parent: RunState, part: Part): Origin {
  const request = parent.requests.find(({ key }) => key === latest(parent, "split")?.step.request);
  if (!request) throw new Error(`The log of ${parent.origin.number} does not say who split it.`);
  const after = [...prerequisitesOf(parent).map(({ number }) => number), ...part.needs];
  // A bug fix goes ahead on a product context that nobody has approved, so its parts get none from it.
  return {
    ...parent.origin,
    number: part.number,
    title: part.title,
    body: featureText(part, partsOf(parent)),
    labels: [],
    startedBy: request.by,
    parent: { number: parent.origin.number, head: pathOf(parent) === "fix" ? undefined : parent.head, after },
  };
}

/** Brings the graph up to date on each issue that this run is a part of. */
export async function showToParents(issues: Issues, { origin }: RunState): Promise<void> {
  const parent = origin.parent && (await runOf(issues, origin.parent.number));
  if (!parent) return;
  await showFamily(issues, parent);
  await showToParents(issues, parent);
}

/** Parts write the same comment from several jobs, so each looks again afterwards, in case it wrote old news last. */
async function showFamily(issues: Issues, parent: RunState): Promise<void> {
  const thread = parent.origin.number;
  const numbers = partsOf(parent).map(({ number }) => number);
  let shown: string | undefined;
  for (let attempt = 1; attempt <= GRAPH_ATTEMPTS; attempt += 1) {
    const runs = new Map<number, RunState | undefined>();
    for (const number of numbers) runs.set(number, await runOf(issues, number));
    const text = familyComment(parent, runs);
    if (text === shown) {
      const mayBeDone = [...runs.values()].every((run) => run && run.pullState !== "open");
      return mayBeDone ? closeIfDone(issues, thread, numbers) : undefined;
    }
    const posts = [{ key: "family", thread, body: () => text, live: true }];
    await new Noticeboard(issues.github).show({ posts, replies: [], resolved: [], issues: [] }, undefined);
    shown = text;
  }
}

/** Only once, so that an issue which a person reopens stays open. */
async function closeIfDone(issues: Issues, thread: number, parts: readonly number[]): Promise<void> {
  const { github } = issues;
  if (!(await unsplit(issues, parts)).every(({ pullState }) => pullState === "merged")) return;
  const comments = await listComments(github, thread);
  if (comments.some(({ author, body }) => keyOfPost(github, author, body) === "all-merged")) return;
  await github.octokit.issues.update({ ...github.repo, issue_number: thread, state: "closed" });
  await ensureComment(github, thread, "all-merged", ALL_MERGED);
}
