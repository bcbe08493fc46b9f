import { may, scopeOf } from "../access.ts";
import { inMediaType } from "../body-html.ts";
import { addComment, editComment, editIssue, openIssue, react, setLabels, setState } from "../issues.ts";
import { commentJson, issueJson, labelJson, nodeId, userJson } from "../json.ts";
import { type Comment, type Issue, isPull } from "../model.ts";
import { setPullState } from "../pulls.ts";
import { found } from "../refusal.ts";
import { type Call, created, listed, ok, page, type Reply, type Routes } from "./route.ts";

export function issueOf({ hub, params, need }: Call, level: "read" | "write"): Issue {
  const issue = hub.issue(params.issue_number);
  need(scopeOf(issue), level);
  return issue;
}

function commentOf({ hub, params, need }: Call, level: "read" | "write"): Comment {
  const comment = found(hub.comments.find(({ id }) => id === params.comment_id));
  need(scopeOf(hub.issue(comment.number)), level);
  return comment;
}

function labelNames(labels: (string | { name: string })[] = []): string[] {
  return labels.map((label) => (typeof label === "string" ? label : label.name));
}

function reacted({ hub, by, body }: Call, number: number, commentId?: number): Reply {
  const result = react(hub, by, { number, commentId, content: body.content });
  const { id, user, content, createdAt } = result.reaction;
  const json = { id, node_id: nodeId("REA", id), user: userJson(hub, user), content, created_at: createdAt };
  return result.created ? created(json) : ok(json);
}

const showComment = ({ hub, accept }: Call, comment: Comment) => inMediaType(hub, accept, commentJson(hub, comment));
const showIssue = ({ hub, accept }: Call, issue: Issue) => inMediaType(hub, accept, issueJson(hub, issue));

export const issueRoutes: Routes = {
  "issues.get": (call) => ok(showIssue(call, issueOf(call, "read"))),

  async "issues.create"({ hub, by, body, need }) {
    need("issues", "write");
    const wanted = { title: String(body.title), body: body.body, labels: labelNames(body.labels) };
    return created(issueJson(hub, await openIssue(hub, by, wanted)));
  },

  async "issues.update"(call) {
    const { hub, by, body } = call;
    const issue = issueOf(call, "write");
    await editIssue(hub, by, issue, { title: body.title?.toString(), body: body.body === null ? "" : body.body });
    if (body.labels) await setLabels(hub, by, issue, labelNames(body.labels));
    if (body.state && isPull(issue)) await setPullState(hub, by, issue, body.state);
    else if (body.state) await setState(hub, by, issue, body.state, body.state_reason);
    return ok(issueJson(hub, issue));
  },

  "issues.listForRepo"(call) {
    const { hub, by, params } = call;
    call.need("issues", "read");
    const wanted: string[] = params.labels?.toLowerCase().split(",").filter(Boolean) ?? [];
    const issues = listed(call, hub.issues).filter(
      (issue) =>
        may(hub, by, scopeOf(issue), "read") &&
        (!params.creator || issue.user.login === params.creator) &&
        wanted.every((name) => issue.labels.some((label) => label.toLowerCase() === name.trim())),
    );
    return page(call, issues, (slice) => slice.map((issue) => showIssue(call, issue)));
  },

  "issues.listEvents"(call) {
    const events = issueOf(call, "read").events.map(({ id, event, actor, createdAt, label }) => ({
      id,
      node_id: nodeId("LE", id),
      event,
      actor: userJson(call.hub, actor),
      created_at: createdAt,
      label: label && labelJson(label),
    }));
    return page(call, events);
  },

  "issues.listComments"(call) {
    const { number } = issueOf(call, "read");
    const comments = listed(call, call.hub.comments).filter((comment) => comment.number === number);
    return page(call, comments, (slice) => slice.map((comment) => showComment(call, comment)));
  },

  "issues.getComment": (call) => ok(showComment(call, commentOf(call, "read"))),

  async "issues.createComment"(call) {
    return created(showComment(call, await addComment(call.hub, call.by, issueOf(call, "write"), call.body.body)));
  },

  async "issues.updateComment"(call) {
    const comment = commentOf(call, "write");
    await editComment(call.hub, call.by, comment, call.body.body);
    return ok(showComment(call, comment));
  },

  "reactions.createForIssue": (call) => reacted(call, issueOf(call, "write").number),

  "reactions.createForIssueComment"(call) {
    const { number, id } = commentOf(call, "write");
    return reacted(call, number, id);
  },
};
