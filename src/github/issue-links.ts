import { type GitHub, statusOf } from "./client.ts";
import { keyOfPost, marked } from "./comments.ts";

/** Links between issues take the id, which is never the number. */
export interface IssueRef {
  id: number;
  number: number;
}

/** A server without sub-issues or dependencies has no such route. */
async function ifSupported<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if ([404, 410].includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}

/** The issues of this repository that an issue is linked to; undefined where the server has no such links. */
export async function linked(
  { octokit, repo, url }: GitHub,
  number: number,
  link: "listSubIssues" | "listDependenciesBlockedBy" | "listDependenciesBlocking",
): Promise<number[] | undefined> {
  const issues = await ifSupported(
    octokit.paginate(octokit.issues[link] as typeof octokit.issues.listSubIssues, {
      ...repo,
      issue_number: number,
      per_page: 100,
    }),
  );
  const here = `${url}/issues/`.toLowerCase();
  return issues?.flatMap((issue) => (issue.html_url.toLowerCase().startsWith(here) ? issue.number : []));
}

export async function ensureSubIssues(github: GitHub, parent: number, issues: readonly IssueRef[]): Promise<void> {
  const present = await linked(github, parent, "listSubIssues");
  for (const { id } of issues.filter(({ number }) => present && !present.includes(number)))
    await github.octokit.issues.addSubIssue({ ...github.repo, issue_number: parent, sub_issue_id: id });
}

export async function ensureBlockedBy(github: GitHub, issue: number, blockers: readonly IssueRef[]): Promise<void> {
  const present = blockers.length > 0 && (await linked(github, issue, "listDependenciesBlockedBy"));
  for (const { id } of blockers.filter(({ number }) => present && !present.includes(number)))
    await github.octokit.issues.addBlockedByDependency({ ...github.repo, issue_number: issue, issue_id: id });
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
