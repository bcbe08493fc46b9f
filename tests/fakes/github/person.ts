import type { Actions } from "../actions/actions.ts";
import { demand, issueToken } from "./access.ts";
import { pressCheck } from "./checks.ts";
import type { Hub } from "./hub.ts";
import * as issues from "./issues.ts";
import * as merging from "./merging.ts";
import { type Caller, type Files, isPull, type MergeMethod } from "./model.ts";
import * as pulls from "./pulls.ts";
import { change, enqueue } from "./queue.ts";
import { moveRef } from "./refs.ts";
import { found } from "./refusal.ts";
import { addReply, addReview, type ReviewRequest } from "./reviews.ts";
import { addStatus, type StatusRequest } from "./statuses.ts";

export interface CommitOptions {
  /** The parent. By default the branch's tip, or the default branch's for a new branch. */
  from?: string;
  message?: string;
  force?: boolean;
  /** Commit to this person's fork. */
  fork?: boolean;
}

export type Person = ReturnType<typeof person>;

/** What someone does on the website or with their own git. Each verb has sent its events when it returns. */
export function person(hub: Hub, actions: Actions, login: string) {
  const by: Caller = { account: hub.account(login) };
  const act = <T>(work: () => T | Promise<T>) => change(hub, work);
  // An installed bot, such as Dependabot, has no role and may write.
  const mustWrite = () => by.account.type === "Bot" || demand(hub, by, "contents", "write");
  const asWriter = <T>(work: () => T | Promise<T>) =>
    act(() => {
      mustWrite();
      return work();
    });
  const own = <T extends { user: unknown }>(thing: T | undefined) => {
    if (found(thing).user !== by.account) mustWrite();
    return thing!;
  };
  const setState = (number: number, state: "open" | "closed") =>
    act(() => {
      const issue = own(hub.issue(number));
      return isPull(issue) ? pulls.setPullState(hub, by, issue, state) : issues.setState(hub, by, issue, state);
    });
  const relabel = (number: number, edit: (labels: string[]) => string[]) =>
    act(() => {
      if (hub.roles[login] !== "triage") mustWrite();
      return issues.setLabels(hub, by, hub.issue(number), edit(hub.issue(number).labels));
    });
  const commentWith = (id: number) => own(hub.comments.find((comment) => comment.id === id));
  const inlineWith = (id: number) => found(hub.reviewComments.find((comment) => comment.id === id));

  async function commit(branch: string, files: Files, { from, message, force, fork }: CommitOptions): Promise<string> {
    if (!fork) mustWrite();
    const owner = fork ? login : undefined;
    const before = await hub.tip(branch, owner);
    const parent = from
      ? ((await hub.tip(from, owner)) ?? (await hub.bare.resolve(from)))
      : (before ?? (await hub.tip()));
    if (!parent) throw new Error(`There is no commit named ${from}.`);
    if (before && !force && !(await hub.bare.contains(parent, before))) throw new Error(`${branch}: non-fast-forward`);
    const subject = message ?? `Update ${Object.keys(files).join(", ")}`;
    const after = await hub.bare.commit(await hub.bare.editTree(parent, files), [parent], subject, login, login);
    await moveRef(hub, by, { ref: hub.branchRef(branch, owner), before, after });
    return after;
  }

  /** As the button does, this first retargets the pull requests that are stacked on a merged branch. */
  async function deleteBranch(branch: string): Promise<void> {
    const merged = hub.pulls.findLast((pull) => pull.head === branch && !pull.fork && pull.mergedBy);
    for (const pull of hub.pulls.filter(({ base, state }) => base === branch && state === "open")) {
      if (merged) await pulls.changeBase(hub, by, pull, merged.base);
    }
    await moveRef(hub, by, { ref: hub.branchRef(branch), before: found(await hub.tip(branch)) });
  }

  return {
    login,
    /** A personal token, for the API and for git. */
    token: issueToken(hub, by),

    /** Anyone may give labels here, as an issue template does. */
    openIssue: (issue: { title: string; body?: string; labels?: string[] }, { events }: { events?: string[] } = {}) =>
      act(async () => (await issues.openIssue(hub, by, issue, events)).number),
    label: (number: number, name: string) => relabel(number, (labels) => [...labels, name]),
    unlabel: (number: number, name: string) => relabel(number, (labels) => labels.filter((label) => label !== name)),
    editIssue: (number: number, text: issues.IssueText) =>
      act(() => issues.editIssue(hub, by, own(hub.issue(number)), text)),
    close: (number: number) => setState(number, "closed"),
    reopen: (number: number) => setState(number, "open"),
    /** Links start no workflow. */
    markBlocked: (number: number, blocker: number) =>
      asWriter(() => void hub.issue(number).blockedBy.push(hub.issue(blocker).number)),
    /** Gives the comment's id. */
    comment: (number: number, body: string) =>
      act(async () => (await issues.addComment(hub, by, hub.issue(number), body)).id),
    editComment: (id: number, body: string) => act(() => issues.editComment(hub, by, commentWith(id), body)),
    deleteComment: (id: number) => act(() => issues.deleteComment(hub, by, commentWith(id))),

    /** Writers may commit to the default branch whatever its rules, so that a test can move it. */
    commit: (branch: string, files: Files, options: CommitOptions = {}) => act(() => commit(branch, files, options)),
    deleteBranch: (branch: string) => asWriter(() => deleteBranch(branch)),
    /** With git or the API, which closes the pull requests that are stacked on the branch. */
    deleteRef: (branch: string) =>
      asWriter(async () => moveRef(hub, by, { ref: hub.branchRef(branch), before: found(await hub.tip(branch)) })),
    setStatus: (sha: string, status: StatusRequest) => asWriter(() => addStatus(hub, by, sha, status)),
    /** Presses a button of the App's check, by its label. */
    press: (sha: string, check: string, label: string) => act(() => pressCheck(hub, by, sha, check, label)),
    rerun: (sha: string, check: string) => asWriter(() => pressCheck(hub, by, sha, check)),

    openPull: (pull: { head: string; base?: string; title: string; body?: string; fork?: boolean; draft?: boolean }) =>
      act(async () => {
        const branches = { base: pull.base ?? hub.defaultBranch, fork: pull.fork ? login : undefined };
        return (await pulls.openPull(hub, by, { ...pull, ...branches })).number;
      }),
    changeBase: (number: number, base: string) => act(() => pulls.changeBase(hub, by, own(hub.pull(number)), base)),
    markReady: (number: number) => act(() => pulls.setDraft(hub, by, own(hub.pull(number)), false)),
    /** Gives the review's id. */
    review: (number: number, review: ReviewRequest) =>
      act(async () => (await addReview(hub, by, hub.pull(number), { event: "COMMENT", ...review })).id),
    reply: (commentId: number, body: string) =>
      act(async () => (await addReply(hub, by, inlineWith(commentId), body)).id),
    resolveThread: (commentId: number) => asWriter(() => void (inlineWith(commentId).resolved = true)),
    merge: (number: number, method: MergeMethod = "merge") =>
      asWriter(() => merging.merge(hub, by, hub.pull(number), method)),
    updateBranch: (number: number) => act(() => merging.updateBranch(hub, by, own(hub.pull(number)))),
    enqueue: (number: number) => asWriter(() => enqueue(hub, by, hub.pull(number))),
    /** Gives the number of the pull request that reverts. */
    revert: (number: number) => asWriter(async () => (await merging.revert(hub, by, hub.pull(number))).number),

    /** Gives the run's id. */
    dispatch: (workflow: string, inputs: Record<string, unknown> = {}, ref = hub.defaultBranch) =>
      asWriter(async () => (await actions.dispatch(by, workflow, ref, inputs)).id),
    /** Starts the runs on a pull request's head that wait for a writer's approval. */
    approveRuns: (number: number) => asWriter(() => actions.approve(hub.pull(number).headSha)),
  };
}
