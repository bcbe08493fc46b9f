import type { Hub } from "../hub.ts";
import { issueJson } from "../json.ts";
import { type Issue, isPull } from "../model.ts";
import { found, invalid } from "../refusal.ts";
import { issueOf } from "./issues.ts";
import { type Call, created, page, type Reply, type Routes } from "./route.ts";

type Link = "subIssues" | "blockedBy";

function source(call: Call, level: "read" | "write"): Issue {
  return found(call.hub.settings.subIssues ? issueOf(call, level) : undefined);
}

function reaches(hub: Hub, from: Issue, to: Issue, link: Link): boolean {
  return from === to || from[link].some((number) => reaches(hub, hub.issue(number), to, link));
}

/** The issue with this id, which is never its number, if `issue` may link to it. */
function target({ hub }: Call, issue: Issue, id: number, link: Link): Issue {
  const other = found(hub.issues.find((candidate) => candidate.id === id));
  if (isPull(issue) || isPull(other)) throw invalid("Issue", "Only issues can be linked");
  if (issue[link].includes(other.number)) throw invalid("Issue", "Target issue has already been taken");
  if (reaches(hub, other, issue, link)) throw invalid("Issue", "The link would make a cycle");
  return other;
}

function list(call: Call, link: Link): Reply {
  const issues = source(call, "read")[link].map((number) => issueJson(call.hub, call.hub.issue(number)));
  return page(call, issues);
}

export const issueLinkRoutes: Routes = {
  "issues.listSubIssues": (call) => list(call, "subIssues"),
  "issues.listDependenciesBlockedBy": (call) => list(call, "blockedBy"),
  "issues.listDependenciesBlocking"(call) {
    const { number } = source(call, "read");
    const blocked = call.hub.issues.filter(({ blockedBy }) => blockedBy.includes(number));
    return page(call, blocked, (slice) => slice.map((issue) => issueJson(call.hub, issue)));
  },

  "issues.addSubIssue"(call) {
    const parent = source(call, "write");
    const { number } = target(call, parent, call.body.sub_issue_id, "subIssues");
    const earlier = call.hub.issues.find((issue) => issue.subIssues.includes(number));
    if (earlier && !call.body.replace_parent) throw invalid("Issue", "Sub issue may only have one parent");
    if (parent.subIssues.length >= 100) throw invalid("Issue", "Parent cannot have more than 100 sub-issues");
    earlier?.subIssues.splice(earlier.subIssues.indexOf(number), 1);
    parent.subIssues.push(number);
    return created(issueJson(call.hub, parent));
  },

  "issues.addBlockedByDependency"(call) {
    const issue = source(call, "write");
    issue.blockedBy.push(target(call, issue, call.body.issue_id, "blockedBy").number);
    return created(issueJson(call.hub, issue));
  },
};
