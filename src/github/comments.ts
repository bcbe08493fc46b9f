import { LIMITS } from "../core/limits.ts";
import { fitted } from "../view/markdown.ts";
import { type GitHub, isOwnAccount } from "./client.ts";

export interface IssueComment {
  id: number;
  thread: number;
  author: string | undefined;
  body: string;
  at: number;
}

export async function listComments({ octokit, repo }: GitHub, thread: number): Promise<IssueComment[]> {
  const comments = await octokit.paginate(octokit.issues.listComments, {
    ...repo,
    issue_number: thread,
    per_page: 100,
  });
  return comments.map(({ id, user, body = "", created_at }) => ({
    id,
    thread,
    author: user?.login,
    body,
    at: Date.parse(created_at),
  }));
}

/** A marker tells pdlc which of its own posts this is. It carries no state. */
export function marked(key: string, body: string): string {
  return `<!-- pdlc:${key} -->\n${fitted(body, LIMITS.commentCharacters)}`;
}

/** The key of one of pdlc's own posts. Anyone can copy a marker, so the author counts too. */
export function keyOfPost(
  github: GitHub,
  author: string | undefined,
  body: string | null | undefined,
): string | undefined {
  return isOwnAccount(github, author) ? /^<!-- pdlc:([\w-]+) -->/.exec(body ?? "")?.[1] : undefined;
}

export async function postComment(
  { octokit, repo }: GitHub,
  thread: number,
  key: string,
  body: string,
): Promise<number> {
  return (await octokit.issues.createComment({ ...repo, issue_number: thread, body: marked(key, body) })).data.id;
}

export async function ensureComment(github: GitHub, thread: number, key: string, body: string): Promise<void> {
  const comments = await listComments(github, thread);
  if (!comments.some((comment) => keyOfPost(github, comment.author, comment.body) === key))
    await postComment(github, thread, key, body);
}
