import type { Hub } from "./hub.ts";
import { pullSummaryJson, reviewCommentJson, reviewJson } from "./json.ts";
import type { Caller, Pull, Review, ReviewComment } from "./model.ts";
import { checkText, Refusal } from "./refusal.ts";

const STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" } as const;

interface InlineComment {
  path: string;
  body: string;
  line?: number;
  side?: string;
  start_line?: number;
  start_side?: string;
}

export interface ReviewRequest {
  event?: keyof typeof STATES;
  body?: string;
  commit_id?: string;
  comments?: InlineComment[];
}

interface DiffLine {
  text: string;
  hunk: number;
  LEFT?: number;
  RIGHT?: number;
}

function unprocessable(reason: string): Refusal {
  return new Refusal(422, "Unprocessable Entity", { errors: [reason] });
}

/** The lines of one file's diff, hunk headers included, so that an index is the API's `position`. */
async function diffLines(hub: Hub, from: string, to: string, file: string): Promise<DiffLine[]> {
  const changes = await hub.bare.text(["diff-tree", "-r", "-M", "-z", "--name-status", from, to]);
  const paths = [...changes.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0|\w\0([^\0]+)\0/g)]
    .map((match) => match.slice(1).filter(Boolean))
    .find((names) => names.at(-1) === file);
  if (!paths) throw unprocessable("Path could not be resolved");
  const diff = await hub.bare.lines(["--literal-pathspecs", "diff-tree", "-p", "-M", from, to, "--", ...paths]);
  const lines: DiffLine[] = [];
  let [hunk, left, right] = [0, 0, 0];
  for (const text of diff) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (header) [hunk, left, right] = [hunk + 1, Number(header[1]), Number(header[2])];
    if (hunk === 0) continue;
    lines.push({
      text,
      hunk,
      LEFT: /^[ -]/.test(text) ? left++ : undefined,
      RIGHT: /^[ +]/.test(text) ? right++ : undefined,
    });
  }
  return lines;
}

function place(lines: DiffLine[], { path, line, side = "RIGHT", start_line, start_side = side }: InlineComment) {
  const indexOf = (number: number | undefined, onSide: string) => {
    if (onSide !== "LEFT" && onSide !== "RIGHT") throw unprocessable(`"${onSide}" is not a side: use LEFT or RIGHT`);
    const index = lines.findIndex((candidate) => number !== undefined && candidate[onSide] === number);
    if (index < 0) throw unprocessable("Line could not be resolved");
    return index;
  };
  const position = indexOf(line, side);
  const { hunk } = lines[position]!;
  if (start_line !== undefined) {
    const start = indexOf(start_line, start_side);
    if (start >= position) throw unprocessable("Pull request review thread start line must precede the end line.");
    if (lines[start]!.hunk !== hunk) {
      throw unprocessable("Pull request review thread start line must be part of the same hunk as the line.");
    }
  }
  const shown = lines.slice(0, position + 1).filter((candidate) => candidate.hunk === hunk);
  return {
    path,
    line: line!,
    side,
    startLine: start_line,
    position,
    diffHunk: shown.map(({ text }) => text).join("\n"),
  };
}

function checkVerdict(hub: Hub, by: Caller, pull: Pull, { event, body = "", comments = [] }: ReviewRequest): void {
  checkText("PullRequestReview", "body", body);
  if (
    hub.reviews.some(({ number, user, state }) => number === pull.number && user === by.account && state === "PENDING")
  ) {
    throw unprocessable("User can only have one pending review per pull request");
  }
  if (by.account === pull.user && (event === "APPROVE" || event === "REQUEST_CHANGES")) {
    throw unprocessable(
      `Review Can not ${event === "APPROVE" ? "approve" : "request changes on"} your own pull request`,
    );
  }
  if (event === "APPROVE" && by.job && !hub.settings.actionsMayOpenPulls) {
    throw unprocessable("GitHub Actions is not permitted to approve pull requests.");
  }
  if (event && event !== "APPROVE" && body.trim() === "" && comments.length === 0) {
    throw unprocessable("Review body is required unless the review approves or has comments");
  }
}

async function submit(hub: Hub, by: Caller, pull: Pull, review: Review, comments: ReviewComment[]): Promise<void> {
  hub.reviews.push(review);
  hub.reviewComments.push(...comments);
  if (review.state === "PENDING") return;
  const send = (name: string, more: object) => {
    const payload = { pull_request: pullSummaryJson(hub, pull), ...more };
    return hub.emit({
      name,
      by,
      pull,
      payload,
      ref: `refs/pull/${pull.number}/merge`,
      sha: pull.mergeSha ?? pull.headSha,
    });
  };
  const shown = { ...reviewJson(hub, review), state: review.state.toLowerCase(), body: review.body || null };
  await send("pull_request_review", { action: "submitted", review: shown });
  for (const comment of comments) {
    await send("pull_request_review_comment", { action: "created", comment: reviewCommentJson(hub, comment) });
  }
}

export async function addReview(hub: Hub, by: Caller, pull: Pull, wanted: ReviewRequest): Promise<Review> {
  checkVerdict(hub, by, pull, wanted);
  const { event, body = "", commit_id: commitId = pull.headSha } = wanted;
  if (!pull.commits.some(({ sha }) => sha === commitId))
    throw unprocessable("The commitOID is not part of the pull request");
  const common = { number: pull.number, commitId };
  const review: Review = { ...hub.authored(by, body), ...common, state: event ? STATES[event] : "PENDING" };
  const comments: ReviewComment[] = [];
  for (const comment of wanted.comments ?? []) {
    checkText("PullRequestReviewComment", "body", comment.body, { blank: false });
    const from = (await hub.bare.mergeBase(pull.baseSha, commitId))!;
    const where = place(await diffLines(hub, from, commitId, comment.path), comment);
    comments.push({ ...hub.authored(by, comment.body), ...common, ...where, reviewId: review.id, resolved: false });
  }
  await submit(hub, by, pull, review, comments);
  return review;
}

/** As on GitHub, a reply arrives inside a review of its own, which has no body. */
export async function addReply(hub: Hub, by: Caller, parent: ReviewComment, body: string): Promise<ReviewComment> {
  checkText("PullRequestReviewComment", "body", body, { blank: false });
  if (parent.inReplyTo) throw unprocessable("Replies to replies are not supported");
  const pull = hub.pull(parent.number);
  const review: Review = { ...hub.authored(by, ""), number: pull.number, commitId: pull.headSha, state: "COMMENTED" };
  const reply = { ...parent, ...hub.authored(by, body), reviewId: review.id, inReplyTo: parent.id, resolved: false };
  await submit(hub, by, pull, review, [reply]);
  return reply;
}
