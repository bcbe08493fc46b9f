import { normalise } from "../core/text.ts";
import { fitted } from "../view/markdown.ts";
import type { Comment, Publication } from "../view/publication.ts";
import type { Review } from "../view/reviews.ts";
import { type GitHub, isForbidden, quietly, statusOf } from "./client.ts";
import { keyOfPost, listComments, marked, postComment } from "./comments.ts";
import { getPull } from "./pulls.ts";

const START = "<!-- pdlc:description -->";
const END = "<!-- /pdlc:description -->";
const DESCRIPTION_LIMIT = 40_000;

const THREADS = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`;

interface ThreadPage {
  nodes: { id: string; isResolved: boolean; comments: { nodes: { fullDatabaseId: string }[] } }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

type Posted = Map<string, { id: number; body: string }>;

/** pdlc's part of a description. What people write around it stays. */
export function withDescription(body: string, description: string): string {
  const own = `${START}\n${fitted(description, DESCRIPTION_LIMIT)}\n${END}`;
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  return start >= 0 && end > start
    ? body.slice(0, start) + own + body.slice(end + END.length)
    : `${body}\n\n${own}`.trim();
}

/** Writes what a publication has and GitHub lacks. It remembers what it has seen until a write fails. */
export class Noticeboard {
  readonly #github: GitHub;
  readonly #posted = new Map<string, Posted>();
  readonly #resolved = new Set<string>();
  #description: string | undefined;

  constructor(github: GitHub) {
    this.#github = github;
  }

  async show(publication: Publication, pull: number | undefined): Promise<void> {
    try {
      for (const post of publication.posts) {
        if ("thread" in post) await this.#comment(post);
        else if (pull) await this.#review(post, pull);
      }
      for (const issue of publication.issues) await this.#issue(issue);
      if (!pull) return;
      for (const reply of publication.replies) await this.#reply(reply, pull);
      await this.#resolve(publication.resolved, pull);
      if (publication.description !== undefined) await this.#describe(publication.description, pull);
    } catch (error) {
      // The write may have gone through, so only GitHub knows what is there now.
      this.#posted.clear();
      throw error;
    }
  }

  async #known(
    name: string,
    list: () => Promise<{ id: number; body?: string | null; user: { login?: string } | null }[]>,
  ): Promise<Posted> {
    const known = this.#posted.get(name);
    if (known) return known;
    const posted: Posted = new Map();
    for (const { id, body, user } of await list()) {
      const key = keyOfPost(this.#github, user?.login, body);
      if (key && !posted.has(key)) posted.set(key, { id, body: normalise(body ?? "") });
    }
    this.#posted.set(name, posted);
    return posted;
  }

  async #comment({ key, thread, body, live }: Comment): Promise<void> {
    const github = this.#github;
    const posted = await this.#known(`comments ${thread}`, async () =>
      (await listComments(github, thread)).map((one) => ({ ...one, user: { login: one.author } })),
    );
    const existing = posted.get(key);
    if (existing && !live) return;
    const text = body();
    if (existing?.body === marked(key, text)) return;
    if (existing)
      await github.octokit.issues.updateComment({ ...github.repo, comment_id: existing.id, body: marked(key, text) });
    posted.set(key, { id: existing?.id ?? (await postComment(github, thread, key, text)), body: marked(key, text) });
  }

  async #review(review: Review, pull: number): Promise<void> {
    const { octokit, repo } = this.#github;
    const where = { ...repo, pull_number: pull };
    const posted = await this.#known("reviews", () =>
      octokit.paginate(octokit.pulls.listReviews, { ...where, per_page: 100 }),
    );
    if (posted.has(review.key)) return;
    const comments = review.comments.map(({ key, file, start, end, body }) => ({
      path: file,
      body: marked(key, body),
      line: end,
      side: "RIGHT",
      ...(start < end && { start_line: start, start_side: "RIGHT" }),
    }));
    // An author cannot request changes on its own pull request, so the gate does the blocking.
    const create = (body: string, rest: object): Promise<{ data: { id: number } }> =>
      octokit.pulls.createReview({ ...where, event: "COMMENT", body: marked(review.key, body), ...rest });
    const { data } = await create(review.body, { commit_id: review.commit, comments }).catch((error: unknown) => {
      if (statusOf(error) !== 422) throw error;
      return create(review.plainBody, {});
    });
    posted.set(review.key, { id: data.id, body: "" });
    if (comments.length > 0) this.#posted.delete("inline");
  }

  #inline(pull: number): Promise<Posted> {
    const { octokit, repo } = this.#github;
    return this.#known("inline", () =>
      octokit.paginate(octokit.pulls.listReviewComments, { ...repo, pull_number: pull, per_page: 100 }),
    );
  }

  async #reply({ key, to, body }: Publication["replies"][number], pull: number): Promise<void> {
    const { octokit, repo } = this.#github;
    const posted = await this.#inline(pull);
    if (posted.has(key)) return;
    await octokit.pulls
      .createReplyForReviewComment({ ...repo, pull_number: pull, comment_id: to, body: marked(key, body) })
      .catch((error: unknown) => {
        // The comment was deleted, and nobody is left to answer.
        if (![404, 422].includes(statusOf(error) ?? 0)) throw error;
      });
    posted.set(key, { id: 0, body });
  }

  async #resolve(findings: readonly string[], pull: number): Promise<void> {
    const { octokit, repo } = this.#github;
    const due = findings.filter((id) => !this.#resolved.has(id));
    if (due.length === 0) return;
    const posted = await this.#inline(pull);
    const commentIds = new Set(due.map((id) => String(posted.get(id)?.id)));
    for (let after: string | null = null, more = true; more; ) {
      const data: { repository: { pullRequest: { reviewThreads: ThreadPage } } } = await octokit.graphql(THREADS, {
        ...repo,
        number: pull,
        after,
      });
      const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads;
      for (const { id } of nodes.filter(
        ({ isResolved, comments }) => !isResolved && commentIds.has(String(comments.nodes[0]?.fullDatabaseId)),
      )) {
        await octokit
          .graphql("mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }", { id })
          .catch((error: unknown) => {
            // GITHUB_TOKEN may lack the right, and the review that follows says what was fixed.
            if (!isForbidden(error)) throw error;
          });
      }
      ({ endCursor: after, hasNextPage: more } = pageInfo);
    }
    for (const id of due) this.#resolved.add(id);
  }

  async #describe(description: string, pull: number): Promise<void> {
    if (description === this.#description) return;
    const { body: before } = await getPull(this.#github, pull);
    const body = withDescription(before, description);
    if (normalise(body) !== normalise(before))
      await quietly(this.#github).octokit.pulls.update({ ...this.#github.repo, pull_number: pull, body });
    this.#description = description;
  }

  async #issue({ key, title, body }: Publication["issues"][number]): Promise<void> {
    const { octokit, repo, login } = this.#github;
    const posted = await this.#known("issues", () =>
      octokit.paginate(octokit.issues.listForRepo, { ...repo, creator: login, state: "all", per_page: 100 }),
    );
    if (!posted.has(key))
      posted.set(key, { id: (await octokit.issues.create({ ...repo, title, body: marked(key, body) })).data.id, body });
  }
}
