import { type GitHub, statusOf } from "./client.ts";
import { keyOfPost, marked } from "./comments.ts";

/** Links between issues take the id, which is never the number. */
export interface IssueRef {
  id: number;
  number: number;
}

type Link = "listSubIssues" | "listDependenciesBlockedBy" | "listDependenciesBlocking";

/** A 404 counts against the hourly limit, and a worker asks every few seconds. */
const notFound = new WeakMap<GitHub, Set<string>>();

/** The issues of this repository that an issue is linked to; undefined where the server has no such links. */
export async function linked(github: GitHub, number: number, link: Link): Promise<number[] | undefined> {
  const { octokit, repo, url } = github;
  const key = `${link} ${number}`;
  if (notFound.get(github)?.has(key)) return undefined;
  try {
    const list = octokit.issues[link] as typeof octokit.issues.listSubIssues;
    const issues = await octokit.paginate(list, { ...repo, issue_number: number, per_page: 100 });
    const here = `${url}/issues/`.toLowerCase();
    return issues.flatMap((issue) => (issue.html_url.toLowerCase().startsWith(here) ? issue.number : []));
  } catch (error) {
    if (!isGone(error)) throw error;
    notFound.set(github, new Set(notFound.get(github)).add(key));
    return undefined;
  }
}

export function isGone(error: unknown): boolean {
  return [404, 410].includes(statusOf(error) ?? 0);
}

/** The parent's log holds the graph, so a link that GitHub's own limits forbid is no loss. */
function unlessRefused(error: unknown): void {
  if (statusOf(error) !== 422) throw error;
}

export async function ensureSubIssues(github: GitHub, parent: number, issues: readonly IssueRef[]): Promise<void> {
  const { octokit, repo } = github;
  const present = await linked(github, parent, "listSubIssues");
  for (const { id } of issues.filter(({ number }) => present && !present.includes(number)))
    await octokit.issues.addSubIssue({ ...repo, issue_number: parent, sub_issue_id: id }).catch(unlessRefused);
}

export async function ensureBlockedBy(github: GitHub, issue: number, blockers: readonly IssueRef[]): Promise<void> {
  const { octokit, repo } = github;
  const present = blockers.length > 0 && (await linked(github, issue, "listDependenciesBlockedBy"));
  for (const { id } of blockers.filter(({ number }) => present && !present.includes(number)))
    await octokit.issues.addBlockedByDependency({ ...repo, issue_number: issue, issue_id: id }).catch(unlessRefused);
}

/** Opens issues, except those that an earlier attempt has opened: their markers tell. */
export async function issueOpener(
  github: GitHub,
): Promise<(key: string, issue: { title: string; body: string; labels: string[] }) => Promise<IssueRef>> {
  const { octokit, repo, login } = github;
  const own = await octokit.paginate(octokit.issues.listForRepo, {
    ...repo,
    creator: login,
    state: "all",
    per_page: 100,
  });
  return async (key, issue) =>
    own.find(({ user, body }) => keyOfPost(github, user?.login, body) === key) ??
    (await octokit.issues.create({ ...repo, ...issue, body: marked(key, issue.body) })).data;
}
