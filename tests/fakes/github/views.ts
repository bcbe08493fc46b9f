// What a test reads: copies, in plain words, with people named by their login.
import { appCheck } from "./checks.ts";
import type { Hub } from "./hub.ts";
import { pageUrl } from "./json.ts";
import { latestStatuses } from "./merging.ts";
import { type Account, type Issue, isPull, type Status } from "./model.ts";

function shown<T extends { user: Account }>({ user, ...rest }: T) {
  return { ...structuredClone(rest), author: user.login };
}

export function views(hub: Hub) {
  const issueView = <T extends Issue>(issue: T) => ({ ...shown(issue), url: pageUrl(hub, issue.number) });
  const statusView = ({ creator, ...status }: Status) => ({ ...status, author: creator.login });
  const pull = (number: number) => ({
    ...issueView(hub.pull(number)),
    merged: hub.pull(number).mergedBy !== undefined,
  });

  const reactions = (number: number) => hub.reactions.filter((reaction) => reaction.number === number).map(shown);
  const comments = (number: number) =>
    hub.comments
      .filter((comment) => comment.number === number)
      .map((comment) => ({
        ...shown(comment),
        reactions: reactions(number).flatMap(({ commentId, content }) => (commentId === comment.id ? [content] : [])),
      }));

  const threadsOf = (reviewId: number) =>
    hub.reviewComments
      .filter((comment) => comment.reviewId === reviewId && !comment.inReplyTo)
      .map((first) => ({
        ...shown(first),
        replies: hub.reviewComments.filter(({ inReplyTo }) => inReplyTo === first.id).map(shown),
      }));
  const isReply = (id: number) => hub.reviewComments.some((comment) => comment.reviewId === id && comment.inReplyTo);
  const reviews = (number: number) =>
    hub.reviews
      .filter((review) => review.number === number && !isReply(review.id))
      .map((review) => ({ ...shown(review), comments: threadsOf(review.id) }));

  function timeline(number: number) {
    const issue = hub.issue(number);
    return [
      ...comments(number).map((comment) => ({ kind: "comment" as const, ...comment })),
      ...reviews(number).map((review) => ({ kind: "review" as const, ...review })),
      ...(isPull(issue) ? issue.commits : []).map((commit) => ({ kind: "commit" as const, ...commit })),
    ].sort((one, other) => one.id - other.id);
  }

  return {
    issue: (number: number) => issueView(hub.issue(number)),
    /** Issues that are not pull requests. */
    issues: () => hub.issues.filter((issue) => !isPull(issue)).map(issueView),
    pull,
    pulls: () => hub.pulls.map(({ number }) => pull(number)),
    comments,
    /** Replies are under their threads, not listed as reviews. */
    reviews,
    /** On the issue, and on its comments (those have a `commentId`). */
    reactions,
    timeline,
    /** The newest status of a context. */
    status: (sha: string, context: string) =>
      latestStatuses(hub, sha)
        .map(statusView)
        .find((status) => status.context === context),
    /** Every status of a commit, oldest first. */
    statuses: (sha: string) => hub.statuses.filter((status) => status.sha === sha).map(statusView),
    /** The App's newest check run of a name. */
    check: (sha: string, name: string) => structuredClone(appCheck(hub, sha, name)),
    /** All of them, oldest first. */
    checks: (sha: string, name: string) =>
      structuredClone(hub.checks.filter((one) => one.sha === sha && one.name === name)),
    isVerified: (sha: string) => hub.verified.has(sha),
    queue: () => hub.queue.map(({ pull: { number }, group }) => ({ number, ...group! })),
  };
}
