// Objects as the REST API and event payloads show them.
import type { Hub } from "./hub.ts";
import type * as Model from "./model.ts";
import { isPull } from "./model.ts";

export function nodeId(prefix: string, id: number): string {
  return `${prefix}_kwDO${Buffer.from(String(id)).toString("base64url")}`;
}

export function userJson(hub: Hub, { id, login, type }: Model.Account) {
  return { login, id, node_id: nodeId("U", id), type, html_url: `${hub.url}/${login}`, site_admin: false };
}

export function repositoryJson(hub: Hub, fork?: string) {
  const owner = hub.account(fork ?? hub.owner);
  const fullName = `${owner.login}/${hub.repo}`;
  return {
    id: 700_000 + owner.id,
    node_id: nodeId("R", 700_000 + owner.id),
    name: hub.repo,
    full_name: fullName,
    owner: userJson(hub, owner),
    private: hub.settings.private,
    visibility: hub.settings.private ? "private" : "public",
    fork: fork !== undefined,
    archived: false,
    default_branch: hub.defaultBranch,
    url: `${hub.apiUrl}/repos/${fullName}`,
    html_url: `${hub.url}/${fullName}`,
    clone_url: `${hub.url}/${fullName}.git`,
  };
}

export function labelJson(name: string) {
  return { name, color: "ededed", default: false, description: null };
}

export function pageUrl(hub: Hub, number: number): string {
  return `${hub.htmlUrl}/${isPull(hub.issue(number)) ? "pull" : "issues"}/${number}`;
}

function authoredJson(hub: Hub, prefix: string, thing: Model.Authored) {
  return {
    id: thing.id,
    node_id: nodeId(prefix, thing.id),
    user: userJson(hub, thing.user),
    // Private members look like this too, so nobody can take authority from it.
    author_association: hub.roles[thing.user.login] ? "CONTRIBUTOR" : "NONE",
    body: thing.body,
    created_at: thing.createdAt,
    updated_at: thing.updatedAt,
  };
}

function threadJson(hub: Hub, issue: Model.Issue) {
  return {
    ...authoredJson(hub, "I", issue),
    ...(isPull(issue) && { node_id: nodeId("PR", issue.pullId), draft: issue.draft }),
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    locked: false,
    labels: issue.labels.map(labelJson),
    assignees: [],
    closed_at: issue.closedAt ?? null,
    html_url: pageUrl(hub, issue.number),
  };
}

export function issueJson(hub: Hub, issue: Model.Issue) {
  const asPull = isPull(issue) && {
    url: `${hub.repoApiUrl}/pulls/${issue.number}`,
    html_url: pageUrl(hub, issue.number),
    merged_at: issue.mergedBy ? issue.closedAt : null,
  };
  return {
    ...threadJson(hub, issue),
    url: `${hub.repoApiUrl}/issues/${issue.number}`,
    state_reason: issue.stateReason ?? null,
    comments: hub.comments.filter((comment) => comment.number === issue.number).length,
    ...(asPull && { pull_request: asPull }),
    ...(!asPull && hub.settings.subIssues && { issue_dependencies_summary: dependencySummary(hub, issue) }),
  };
}

function dependencySummary(hub: Hub, issue: Model.Issue) {
  const blockers = issue.blockedBy.map((number) => hub.issue(number));
  const blocked = hub.issues.filter(({ blockedBy }) => blockedBy.includes(issue.number));
  const open = (issues: Model.Issue[]) => issues.filter(({ state }) => state === "open").length;
  return {
    blocked_by: open(blockers),
    blocking: open(blocked),
    total_blocked_by: blockers.length,
    total_blocking: blocked.length,
  };
}

/** A pull request as lists show it: with no `merged` and no `mergeable`. */
export function pullSummaryJson(hub: Hub, pull: Model.Pull) {
  const side = (ref: string, sha: string, fork?: string) => {
    const repo = repositoryJson(hub, fork);
    return { label: `${repo.owner.login}:${ref}`, ref, sha, user: repo.owner, repo };
  };
  return {
    ...threadJson(hub, pull),
    id: pull.pullId,
    url: `${hub.repoApiUrl}/pulls/${pull.number}`,
    head: side(pull.head, pull.headSha, pull.fork),
    base: side(pull.base, pull.baseSha),
    merged_at: pull.mergedBy ? pull.closedAt : null,
    merge_commit_sha: pull.mergeSha ?? null,
  };
}

export function pullJson(hub: Hub, pull: Model.Pull) {
  return {
    ...pullSummaryJson(hub, pull),
    merged: pull.mergedBy !== undefined,
    merged_by: pull.mergedBy ? userJson(hub, pull.mergedBy) : null,
    mergeable: pull.state === "open" ? pull.mergeSha !== undefined : null,
    commits: pull.commits.length,
  };
}

export function commentJson(hub: Hub, comment: Model.Comment) {
  return {
    ...authoredJson(hub, "IC", comment),
    url: `${hub.repoApiUrl}/issues/comments/${comment.id}`,
    issue_url: `${hub.repoApiUrl}/issues/${comment.number}`,
    html_url: `${pageUrl(hub, comment.number)}#issuecomment-${comment.id}`,
  };
}

export function reviewJson(hub: Hub, review: Model.Review) {
  const { created_at, updated_at: _, ...rest } = authoredJson(hub, "PRR", review);
  return {
    ...rest,
    state: review.state,
    commit_id: review.commitId,
    html_url: `${pageUrl(hub, review.number)}#pullrequestreview-${review.id}`,
    ...(review.state !== "PENDING" && { submitted_at: created_at }),
  };
}

/** The fields that the description promises for the comments of one review: a position, and no line. */
export function legacyReviewCommentJson(hub: Hub, comment: Model.ReviewComment) {
  return {
    ...authoredJson(hub, "PRRC", comment),
    pull_request_review_id: comment.reviewId,
    path: comment.path,
    diff_hunk: comment.diffHunk,
    position: comment.position,
    original_position: comment.position,
    commit_id: comment.commitId,
    original_commit_id: comment.commitId,
    in_reply_to_id: comment.inReplyTo,
    html_url: `${pageUrl(hub, comment.number)}#discussion_r${comment.id}`,
  };
}

export function reviewCommentJson(hub: Hub, comment: Model.ReviewComment) {
  const { line, side, startLine = null } = comment;
  return {
    ...legacyReviewCommentJson(hub, comment),
    line,
    original_line: line,
    side,
    start_line: startLine,
    original_start_line: startLine,
    subject_type: "line",
  };
}
