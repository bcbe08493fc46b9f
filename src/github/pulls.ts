import { messageOf, PdlcError } from "../core/errors.ts";
import { isUnmergedWork, runOfBranch } from "../run/identity.ts";
import { type GitHub, isForbidden, statusOf } from "./client.ts";

export interface Pull {
  number: number;
  nodeId: string;
  title: string;
  body: string;
  author: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  head: string;
  branch: string;
  base: string;
  fork: boolean;
  updatedAt: number;
  /** The run whose log it has: the issue's for one of pdlc's, else its own number. */
  run: number;
  isOwn: boolean;
}

interface PullData {
  number: number;
  node_id: string;
  title: string;
  body: string | null;
  user: { login: string } | null;
  state: string;
  draft?: boolean;
  merged_at: string | null;
  updated_at: string;
  head: { sha: string; ref: string; repo: { id: number } | null };
  base: { ref: string; repo: { id: number } };
}

function pullFrom(data: PullData): Pull {
  const { number, node_id, title, body, user, state, draft = false, merged_at, updated_at, head, base } = data;
  const fork = head.repo?.id !== base.repo.id;
  const issue = fork ? undefined : runOfBranch(head.ref);
  return {
    number,
    nodeId: node_id,
    title,
    body: body ?? "",
    author: user?.login ?? "",
    state: merged_at ? "merged" : state === "open" ? "open" : "closed",
    draft,
    head: head.sha,
    branch: head.ref,
    base: base.ref,
    fork,
    updatedAt: Date.parse(updated_at),
    run: issue ?? number,
    isOwn: issue !== undefined,
  };
}

export async function getPull({ octokit, repo }: GitHub, number: number): Promise<Pull> {
  return pullFrom((await octokit.pulls.get({ ...repo, pull_number: number })).data);
}

/** GitHub's own look-up by commit misses pull requests from forks. */
export async function openPulls({ octokit, repo }: GitHub, branch?: string): Promise<Pull[]> {
  const head = branch === undefined ? {} : { head: `${repo.owner}:${branch}` };
  return (await octokit.paginate(octokit.pulls.list, { ...repo, ...head, state: "open", per_page: 100 })).map(pullFrom);
}

/** The closed and merged pull requests that have changed since a time, up to a hundred. */
export async function closedPulls({ octokit, repo }: GitHub, since: number): Promise<Pull[]> {
  const { data } = await octokit.pulls.list({
    ...repo,
    state: "closed",
    sort: "updated",
    direction: "desc",
    per_page: 100,
  });
  return data.map(pullFrom).filter(({ updatedAt }) => updatedAt >= since);
}

/** The branch's pull request. A person may have closed it at once, but one that was closed before `since` is another run's. */
export async function findPull({ octokit, repo }: GitHub, branch: string, since: number): Promise<number | undefined> {
  const { data } = await octokit.pulls.list({ ...repo, head: `${repo.owner}:${branch}`, state: "all" });
  return data.find(({ closed_at }) => !closed_at || Date.parse(closed_at) >= since)?.number;
}

/** Opens a draft pull request, unless the branch already has one. */
export async function ensurePull(
  github: GitHub,
  pull: { branch: string; base: string; title: string; body: string },
  since: number,
): Promise<number> {
  const { branch: head, ...rest } = pull;
  const create = async (draft: boolean): Promise<number> =>
    (await github.octokit.pulls.create({ ...github.repo, ...rest, head, draft })).data.number;
  const existing = await findPull(github, head, since);
  try {
    return existing ?? (await create(true));
  } catch (error) {
    if (statusOf(error) === 422 && /draft/i.test(messageOf(error))) return create(false);
    if (!/not permitted to create or approve/i.test(messageOf(error))) throw error;
    throw new PdlcError(
      "This repository does not let GitHub Actions open pull requests.",
      'An admin turns on "Allow GitHub Actions to create and approve pull requests", under Settings, Actions, General. An organization may have to allow it first.',
    );
  }
}

/** What the pull request that this one says it reverts brought to the base: one commit, or as many as were rebased. */
export async function revertedBy(
  { octokit, repo }: GitHub,
  { body }: Pull,
): Promise<{ before: string; after: string }[]> {
  const [, number] = /^\s*reverts\s+(?:[\w./-]{3,200})?#(\d{1,9})\b/im.exec(body) ?? [];
  if (!number) return [];
  try {
    const {
      merged,
      merge_commit_sha: after,
      commits,
    } = (await octokit.pulls.get({ ...repo, pull_number: Number(number) })).data;
    return merged && after ? [1, commits].map((count) => ({ before: `${after}~${count}`, after })) : [];
  } catch (error) {
    if (statusOf(error) === 404) return [];
    throw error;
  }
}

export async function markReady({ octokit }: GitHub, { nodeId }: Pull): Promise<"ready" | "refused"> {
  try {
    await octokit.graphql(
      "mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }",
      { id: nodeId },
    );
    return "ready";
  } catch (error) {
    if (isForbidden(error)) return "refused";
    throw error;
  }
}

/** Whether a base is work that has not merged yet, given the open pull requests. */
export function isStackedOn({ defaultBranch }: GitHub, base: string, pulls: readonly Pull[]): boolean {
  return base !== defaultBranch && (isUnmergedWork(base) || pulls.some(({ branch, fork }) => !fork && branch === base));
}

/** A pull request that a commit is judged for. */
export interface Candidate {
  pull: Pull;
  /** In a merge queue: the commit that its entry is built on. */
  queuedOn?: string;
  /** Whether its base is the branch of another open pull request. */
  isStacked: boolean;
}

/** The open pull requests on a commit; or, for a merge queue's commit, its entry and then those ahead of it. */
export async function candidatesOn(github: GitHub, commit: string): Promise<Candidate[]> {
  const pulls = await openPulls(github);
  const isStacked = ({ base }: Pull): boolean => isStackedOn(github, base, pulls);
  const direct = pulls.filter(({ head }) => head === commit).map((pull) => ({ pull, isStacked: isStacked(pull) }));
  if (direct.length > 0) return direct;

  // A pull request's record follows its branch late: mostly by seconds, at times by hours.
  const tips = pulls.some(({ isOwn }) => isOwn) ? await ownBranches(github) : undefined;
  const late = pulls.find(({ isOwn, branch }) => isOwn && tips?.get(`refs/heads/${branch}`) === commit);
  if (late) return [{ pull: { ...late, head: commit }, isStacked: isStacked(late) }];

  const { data: refs } = await github.octokit.git.listMatchingRefs({ ...github.repo, ref: "heads/gh-readonly-queue/" });
  const entries = new Map(refs.map(({ ref, object }) => [object.sha, /\/pr-(\d+)-([0-9a-f]+)$/.exec(ref)]));
  const group: Candidate[] = [];
  for (let entry = entries.get(commit); entry && group.length < entries.size; entry = entries.get(entry[2] ?? "")) {
    const [, number, queuedOn] = entry;
    const pull = pulls.find((one) => one.number === Number(number));
    if (!pull) break;
    group.push({ pull, queuedOn, isStacked: false });
  }
  return group;
}

async function ownBranches({ octokit, repo }: GitHub): Promise<Map<string, string>> {
  const { data } = await octokit.git.listMatchingRefs({ ...repo, ref: "heads/pdlc/" });
  return new Map(data.map(({ ref, object }) => [ref, object.sha]));
}
