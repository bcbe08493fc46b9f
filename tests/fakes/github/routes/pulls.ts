import { may } from "../access.ts";
import { editIssue } from "../issues.ts";
import { legacyReviewCommentJson, pullJson, pullSummaryJson, reviewCommentJson, reviewJson } from "../json.ts";
import type { Pull } from "../model.ts";
import { changeBase, openPull, setPullState } from "../pulls.ts";
import { found, invalid } from "../refusal.ts";
import { addReply, addReview } from "../reviews.ts";
import { type Call, created, listed, ok, page, type Routes } from "./route.ts";

function pullOf({ hub, params, need }: Call, level: "read" | "write"): Pull {
  need("pull-requests", level);
  return hub.pull(params.pull_number);
}

/** A pending review is its author's alone. */
function visibleReviews(call: Call) {
  const { number } = pullOf(call, "read");
  return call.hub.reviews.filter(
    (review) => review.number === number && (review.state !== "PENDING" || review.user === call.by.account),
  );
}

export const pullRoutes: Routes = {
  async "pulls.create"({ hub, by, body, need }) {
    need("pull-requests", "write");
    if (!may(hub, by, "contents", "read")) throw invalid("PullRequest", "not all refs are readable");
    const [head, owner = hub.owner] = body.head.split(":").reverse();
    return created(
      pullJson(hub, await openPull(hub, by, { ...body, head, fork: owner === hub.owner ? undefined : owner })),
    );
  },

  "pulls.get"({ hub, by, params, need }) {
    if (!may(hub, by, "contents", "read")) need("pull-requests", "read");
    return ok(pullJson(hub, hub.pull(params.pull_number)));
  },

  "pulls.list"(call) {
    const { hub, params } = call;
    call.need("pull-requests", "read");
    // GitHub ignores a `head` that does not name its owner.
    const head = params.head?.includes(":") ? params.head : undefined;
    const pulls = listed(call, hub.pulls, params.sort === "created" ? "desc" : "asc").map((pull) =>
      pullSummaryJson(hub, pull),
    );
    return page(
      call,
      pulls.filter((pull) => (!head || pull.head.label === head) && (!params.base || pull.base.ref === params.base)),
    );
  },

  async "pulls.update"(call) {
    const { hub, by, body } = call;
    const pull = pullOf(call, "write");
    await editIssue(hub, by, pull, body);
    if (body.base) await changeBase(hub, by, pull, body.base);
    if (body.state) await setPullState(hub, by, pull, body.state);
    return ok(pullJson(hub, pull));
  },

  async "pulls.createReview"(call) {
    return ok(reviewJson(call.hub, await addReview(call.hub, call.by, pullOf(call, "write"), call.body)));
  },

  "pulls.listReviews": (call) =>
    page(
      call,
      visibleReviews(call).map((review) => reviewJson(call.hub, review)),
    ),

  "pulls.listReviewComments"(call) {
    const submitted = new Set(visibleReviews(call).flatMap(({ id, state }) => (state === "PENDING" ? [] : [id])));
    const comments = listed(call, call.hub.reviewComments).filter(({ reviewId }) => submitted.has(reviewId));
    return page(
      call,
      comments.map((comment) => reviewCommentJson(call.hub, comment)),
    );
  },

  "pulls.listCommentsForReview"(call) {
    const review = found(visibleReviews(call).find(({ id }) => id === call.params.review_id));
    const comments = call.hub.reviewComments.filter(({ reviewId }) => reviewId === review.id);
    return page(
      call,
      comments.map((comment) => legacyReviewCommentJson(call.hub, comment)),
    );
  },

  async "pulls.createReplyForReviewComment"(call) {
    const { hub, by, params, body } = call;
    const pull = pullOf(call, "write");
    const parent = found(
      hub.reviewComments.find(({ id, number }) => id === params.comment_id && number === pull.number),
    );
    return created(reviewCommentJson(hub, await addReply(hub, by, parent, body.body)));
  },
};
