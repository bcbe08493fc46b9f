import { type Hub, now } from "./hub.ts";
import { announce, draftIssue, type IssueText, recordEvent, setState } from "./issues.ts";
import type { Caller, Pull } from "./model.ts";
import { invalid, Refusal } from "./refusal.ts";

type Branches = Pick<Pull, "head" | "base" | "fork">;

/** The tips of two branches that a pull request may join. */
async function checkBranches(hub: Hub, { head, base, fork }: Branches): Promise<{ headSha: string; baseSha: string }> {
  const [headSha, baseSha] = await Promise.all([hub.tip(head, fork), hub.tip(base)]);
  if (!headSha || !baseSha) {
    const errors = [{ resource: "PullRequest", field: headSha ? "base" : "head", code: "invalid" }];
    throw new Refusal(422, "Validation Failed", { errors });
  }
  if (
    hub.pulls.some((pull) => pull.state === "open" && pull.head === head && pull.base === base && pull.fork === fork)
  ) {
    throw invalid("PullRequest", `A pull request already exists for ${fork ?? hub.owner}:${head}.`);
  }
  const common = await hub.bare.mergeBase(baseSha, headSha);
  if (!common) throw invalid("PullRequest", `The ${head} branch has no history in common with ${base}`);
  if (common === headSha) throw invalid("PullRequest", `No commits between ${base} and ${head}`);
  return { headSha, baseSha };
}

export async function refreshTestMerge(hub: Hub, pull: Pull, baseTip: string): Promise<void> {
  const tree = await hub.bare.mergeTree(baseTip, pull.headSha);
  const message = `Merge ${pull.headSha} into ${baseTip}`;
  pull.mergeSha = tree && (await hub.bare.commit(tree, [baseTip, pull.headSha], message, pull.user.login));
  await hub.bare.setRef(`refs/pull/${pull.number}/merge`, pull.mergeSha);
}

export async function movePull(hub: Hub, pull: Pull, tips: { headSha: string; baseSha: string }): Promise<void> {
  const known = new Map(pull.commits.map((commit) => [commit.sha, commit]));
  Object.assign(pull, tips, { updatedAt: now() });
  const [commits] = await Promise.all([
    hub.bare.log(tips.baseSha, tips.headSha),
    hub.bare.setRef(`refs/pull/${pull.number}/head`, tips.headSha),
    refreshTestMerge(hub, pull, tips.baseSha),
  ]);
  pull.commits = commits.map(
    ({ sha, author, message }) => known.get(sha) ?? { id: hub.nextId(), sha, author, message, createdAt: now() },
  );
}

export async function openPull(
  hub: Hub,
  by: Caller,
  wanted: Branches & IssueText & { draft?: boolean },
): Promise<Pull> {
  const { head, base, fork, draft = false } = wanted;
  if (by.job && !hub.settings.actionsMayOpenPulls) {
    throw new Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.");
  }
  if (draft && !hub.settings.drafts) {
    throw invalid("PullRequest", "Draft pull requests are not supported in this repository.");
  }
  const tips = await checkBranches(hub, wanted);
  const pull = { ...draftIssue(hub, by, wanted), pullId: hub.nextId(), head, base, fork, draft, commits: [], ...tips };
  await movePull(hub, pull, tips);
  hub.issues.push(pull);
  await announce(hub, by, pull, "opened");
  return pull;
}

export async function changeBase(hub: Hub, by: Caller, pull: Pull, base: string): Promise<void> {
  if (base === pull.base) return;
  if (pull.state === "closed") throw invalid("PullRequest", "Cannot change the base branch of a closed pull request.");
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
  await movePull(hub, pull, await checkBranches(hub, { ...pull, base }));
  pull.base = base;
  recordEvent(hub, by, pull, "base_ref_changed");
  await announce(hub, by, pull, "edited", { changes });
}

export async function setPullState(hub: Hub, by: Caller, pull: Pull, state: Pull["state"]): Promise<void> {
  if (state === pull.state) return;
  if (pull.mergedBy)
    throw invalid("PullRequest", "state cannot be changed. The pull request has been merged.", "state");
  if (state === "open") await movePull(hub, pull, await checkBranches(hub, pull));
  else await hub.bare.setRef(`refs/pull/${pull.number}/merge`, undefined);
  await setState(hub, by, pull, state);
}

export async function setDraft(hub: Hub, by: Caller, pull: Pull, draft: boolean): Promise<void> {
  if (pull.state === "closed") throw new Refusal(422, "Pull request is closed");
  if (hub.settings.draftsArePeoples && by.permissions) throw new Refusal(403, "Resource not accessible by integration");
  if (draft && !hub.settings.drafts)
    throw new Refusal(422, "Draft pull requests are not supported in this repository.");
  if (pull.draft === draft) return;
  pull.draft = draft;
  recordEvent(hub, by, pull, draft ? "convert_to_draft" : "ready_for_review");
  await announce(hub, by, pull, draft ? "converted_to_draft" : "ready_for_review");
}

export async function markMerged(hub: Hub, by: Caller, pull: Pull, onto: string, sha: string): Promise<void> {
  Object.assign(pull, { mergedBy: by.account, mergedOnto: onto, mergeSha: sha });
  recordEvent(hub, by, pull, "merged");
  await hub.bare.setRef(`refs/pull/${pull.number}/merge`, undefined);
  await setState(hub, by, pull, "closed");
  if (pull.base === hub.defaultBranch) await closeNamedIssues(hub, by, pull.body);
}

/** Obeys closing keywords, which are not live in code or in an HTML comment. */
export async function closeNamedIssues(hub: Hub, by: Caller, text: string): Promise<void> {
  const prose = text.replace(/```[^]*?```|`[^`\n]*`|<!--[^]*?-->/g, " … ");
  const target = `(?:#|GH-|${hub.fullName}#|${hub.htmlUrl}/issues/)(\\d+)`;
  for (const [, number] of prose.matchAll(
    new RegExp(`\\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +${target}`, "gi"),
  )) {
    const issue = hub.issues[Number(number) - 1];
    if (issue) await setState(hub, by, issue, "closed");
  }
}
