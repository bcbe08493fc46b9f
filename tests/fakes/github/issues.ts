import { type Hub, now } from "./hub.ts";
import { commentJson, issueJson, labelJson, pullJson } from "./json.ts";
import { type Caller, type Comment, type Issue, isPull, type Reaction } from "./model.ts";
import { checkText } from "./refusal.ts";

export interface IssueText {
  title?: string;
  body?: string;
}

function checkIssueText({ title, body }: IssueText): void {
  if (title !== undefined) checkText("Issue", "title", title, { max: 256, blank: false });
  if (body !== undefined) checkText("Issue", "body", body);
}

/** An issue that is not stored yet. */
export function draftIssue(hub: Hub, by: Caller, { title = "", body = "" }: IssueText): Issue {
  checkIssueText({ title, body });
  const lists = { labels: [], events: [], subIssues: [], blockedBy: [] };
  return { ...hub.authored(by, body), number: hub.issues.length + 1, title, state: "open", ...lists };
}

export function recordEvent(hub: Hub, by: Caller, issue: Issue, event: string, label?: string): void {
  issue.events.push({ id: hub.nextId(), event, actor: by.account, createdAt: now(), label });
  issue.updatedAt = now();
}

/** Sends `issues`, or `pull_request` for a pull request, with `more` added to the payload. */
export async function announce(hub: Hub, by: Caller, issue: Issue, action: string, more = {}): Promise<void> {
  if (!isPull(issue))
    return hub.emit({ name: "issues", by, payload: { action, issue: issueJson(hub, issue), ...more } });
  return hub.emit({
    name: "pull_request",
    by,
    payload: { action, number: issue.number, pull_request: pullJson(hub, issue), ...more },
    pull: issue,
    ref: issue.mergedBy ? hub.branchRef(issue.base) : `refs/pull/${issue.number}/merge`,
    sha: issue.mergeSha ?? issue.headSha,
    changedFiles: () => hub.bare.lines(["diff", "--name-only", `${issue.baseSha}...${issue.headSha}`]),
  });
}

export async function openIssue(
  hub: Hub,
  by: Caller,
  { labels = [], ...text }: IssueText & { labels?: string[] },
  events: string[] = ["opened", "labeled"],
): Promise<Issue> {
  const issue = { ...draftIssue(hub, by, text), labels: [...labels] };
  hub.issues.push(issue);
  for (const label of labels) recordEvent(hub, by, issue, "labeled", label);
  for (const action of events) {
    const extras = action === "labeled" ? labels.map((label) => ({ label: labelJson(label) })) : [{}];
    for (const more of extras) await announce(hub, by, issue, action, more);
  }
  return issue;
}

export async function editIssue(hub: Hub, by: Caller, issue: Issue, text: IssueText): Promise<void> {
  checkIssueText(text);
  const changes: Record<string, { from: string }> = {};
  for (const field of ["title", "body"] as const) {
    const value = text[field];
    if (value === undefined || value === issue[field]) continue;
    changes[field] = { from: issue[field] };
    issue[field] = value;
    issue.updatedAt = now();
  }
  if (Object.keys(changes).length > 0) await announce(hub, by, issue, "edited", { changes });
}

export async function setLabels(hub: Hub, by: Caller, issue: Issue, labels: string[]): Promise<void> {
  const before = issue.labels;
  issue.labels = [...new Set(labels)];
  for (const label of new Set([...before, ...labels])) {
    if (before.includes(label) && labels.includes(label)) continue;
    const action = labels.includes(label) ? "labeled" : "unlabeled";
    recordEvent(hub, by, issue, action, label);
    await announce(hub, by, issue, action, { label: labelJson(label) });
  }
}

export async function setState(
  hub: Hub,
  by: Caller,
  issue: Issue,
  state: Issue["state"],
  reason?: string,
): Promise<void> {
  if (issue.state === state) return;
  const action = state === "closed" ? "closed" : "reopened";
  issue.state = state;
  issue.closedAt = state === "closed" ? now() : undefined;
  if (!isPull(issue)) issue.stateReason = reason ?? (state === "closed" ? "completed" : "reopened");
  recordEvent(hub, by, issue, action);
  await announce(hub, by, issue, action);
}

function announceComment(hub: Hub, by: Caller, comment: Comment, action: string): Promise<void> {
  const payload = { action, issue: issueJson(hub, hub.issue(comment.number)), comment: commentJson(hub, comment) };
  return hub.emit({ name: "issue_comment", by, payload });
}

export async function addComment(hub: Hub, by: Caller, issue: Issue, body: string): Promise<Comment> {
  checkText("IssueComment", "body", body, { blank: false });
  const comment = { ...hub.authored(by, body), number: issue.number, edits: [] };
  hub.comments.push(comment);
  issue.updatedAt = now();
  await announceComment(hub, by, comment, "created");
  return comment;
}

export async function editComment(hub: Hub, by: Caller, comment: Comment, body: string): Promise<void> {
  checkText("IssueComment", "body", body, { blank: false });
  comment.edits.push(comment.body);
  Object.assign(comment, { body, updatedAt: now() });
  await announceComment(hub, by, comment, "edited");
}

export async function deleteComment(hub: Hub, by: Caller, comment: Comment): Promise<void> {
  hub.comments.splice(hub.comments.indexOf(comment), 1);
  await announceComment(hub, by, comment, "deleted");
}

export function react(
  hub: Hub,
  by: Caller,
  wanted: Pick<Reaction, "number" | "commentId" | "content">,
): { reaction: Reaction; created: boolean } {
  const earlier = hub.reactions.find(
    ({ user, number, commentId, content }) =>
      user === by.account && number === wanted.number && commentId === wanted.commentId && content === wanted.content,
  );
  const reaction = earlier ?? { ...wanted, id: hub.nextId(), user: by.account, createdAt: now() };
  if (!earlier) hub.reactions.push(reaction);
  return { reaction, created: !earlier };
}
