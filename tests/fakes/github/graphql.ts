import { buildSchema, graphql } from "graphql";
import { demand } from "./access.ts";
import type { Hub } from "./hub.ts";
import { nodeId } from "./json.ts";
import type { Caller, Pull, ReviewComment } from "./model.ts";
import { setDraft } from "./pulls.ts";
import { found, Refusal } from "./refusal.ts";

/** A part of GitHub's schema, with its names and its nullability. */
const SCHEMA = `
  scalar BigInt
  type Query { repository(owner: String!, name: String!): Repository }
  type Repository { pullRequest(number: Int!): PullRequest, defaultBranchRef: Ref }
  type Ref { refUpdateRule: RefUpdateRule }
  type RefUpdateRule { requiresSignatures: Boolean! }
  type PullRequest {
    id: ID!, number: Int!, isDraft: Boolean!
    reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection!
  }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type PullRequestReviewThreadConnection { nodes: [PullRequestReviewThread], pageInfo: PageInfo!, totalCount: Int! }
  type PullRequestReviewThread {
    id: ID!, isResolved: Boolean!, path: String!, line: Int
    comments(first: Int, after: String): PullRequestReviewCommentConnection!
  }
  type PullRequestReviewCommentConnection { nodes: [PullRequestReviewComment], pageInfo: PageInfo!, totalCount: Int! }
  type PullRequestReviewComment { id: ID!, databaseId: WideInt, fullDatabaseId: BigInt, body: String! }
  "GitHub declares an Int, and sends numbers beyond its 32 bits."
  scalar WideInt

  input MarkPullRequestReadyForReviewInput { pullRequestId: ID!, clientMutationId: String }
  input ConvertPullRequestToDraftInput { pullRequestId: ID!, clientMutationId: String }
  input ResolveReviewThreadInput { threadId: ID!, clientMutationId: String }
  type PullRequestPayload { pullRequest: PullRequest, clientMutationId: String }
  type ResolveReviewThreadPayload { thread: PullRequestReviewThread, clientMutationId: String }
  type Mutation {
    markPullRequestReadyForReview(input: MarkPullRequestReadyForReviewInput!): PullRequestPayload
    convertPullRequestToDraft(input: ConvertPullRequestToDraftInput!): PullRequestPayload
    resolveReviewThread(input: ResolveReviewThreadInput!): ResolveReviewThreadPayload
  }`;
const ERROR_TYPES: Record<number, string> = { 403: "FORBIDDEN", 404: "NOT_FOUND", 422: "UNPROCESSABLE" };

function connection<T>(items: T[]) {
  return ({ first, after }: { first?: number; after?: string }) => {
    if (!first || first > 100)
      throw new Refusal(422, "You must provide a `first` value of 1 to 100 to paginate a connection.");
    const start = after ? Number(atob(after)) : 0;
    const nodes = items.slice(start, start + first);
    const end = start + nodes.length;
    const pageInfo = { hasNextPage: end < items.length, endCursor: nodes.length > 0 ? btoa(String(end)) : null };
    return { nodes, pageInfo, totalCount: items.length };
  };
}

function resolvers(hub: Hub, by: Caller) {
  const threads = hub.reviewComments.filter((comment) => !comment.inReplyTo);
  const threadNode = (first: ReviewComment) => {
    const comments = hub.reviewComments
      .filter((comment) => comment === first || comment.inReplyTo === first.id)
      .map(({ id, body }) => ({ id: nodeId("PRRC", id), databaseId: id, fullDatabaseId: String(id), body }));
    return { ...first, id: nodeId("PRRT", first.id), isResolved: first.resolved, comments: connection(comments) };
  };
  const pullNode = ({ pullId, number, draft }: Pull) => ({
    id: nodeId("PR", pullId),
    number,
    isDraft: draft,
    reviewThreads: connection(threads.filter((thread) => thread.number === number).map(threadNode)),
  });
  const mutation =
    (work: (input: any) => object) =>
    ({ input }: any) => {
      demand(hub, by, "pull-requests", "write");
      demand(hub, by, "contents", "write");
      return work(input);
    };
  const drafting = (draft: boolean) =>
    mutation(async ({ pullRequestId }) => {
      const pull = found(hub.pulls.find(({ pullId }) => nodeId("PR", pullId) === pullRequestId));
      await setDraft(hub, by, pull, draft);
      return { pullRequest: pullNode(pull) };
    });
  const pullRequest = ({ number }: any) => {
    demand(hub, by, "pull-requests", "read");
    return pullNode(hub.pull(number));
  };
  const defaultBranchRef = {
    refUpdateRule: hub.settings.requiredSignatures === "classic" ? { requiresSignatures: true } : null,
  };
  return {
    repository: ({ owner, name }: any) =>
      found(`${owner}/${name}` === hub.fullName ? { pullRequest, defaultBranchRef } : undefined),
    markPullRequestReadyForReview: drafting(false),
    convertPullRequestToDraft: drafting(true),
    resolveReviewThread: mutation(({ threadId }) => {
      const thread = found(threads.find(({ id }) => nodeId("PRRT", id) === threadId));
      thread.resolved = true;
      return { thread: threadNode(thread) };
    }),
  };
}

/** Errors come with status 200, as GitHub sends them. */
export async function answerGraphql(hub: Hub, by: Caller, body: any): Promise<object> {
  if (typeof body?.query !== "string")
    throw new Refusal(400, "A query attribute must be specified and must be a string.");
  const request = { source: body.query, variableValues: body.variables, operationName: body.operationName };
  const { data, errors } = await graphql({ ...request, schema: buildSchema(SCHEMA), rootValue: resolvers(hub, by) });
  const shown = errors?.map(({ message, path, originalError }) => {
    const refusal = originalError instanceof Refusal ? originalError : undefined;
    hub.refusals.push({ route: "graphql", status: refusal?.status ?? 400, message, job: by.job });
    return { type: refusal && ERROR_TYPES[refusal.status], path, message };
  });
  return { data, errors: shown };
}
