import { afterEach, expect, test } from "vitest";
import type { GitHubOptions } from "./github/index.ts";
import { cleanUp, client, repo, start } from "./github/testing.ts";

afterEach(cleanUp);
const lines = (changed: number[]) =>
  Array.from({ length: 40 }, (_, at) => `${changed.includes(at + 1) ? "new" : "line"} ${at + 1}\n`).join("");
const proposal = { ...repo, head: "topic", base: "main", title: "Topic" };
const first = { ...repo, pull_number: 1 };
const green = { context: "gate", state: "success" } as const;

async function withBranch(options: GitHubOptions = {}) {
  const world = await start({ files: { "a.txt": lines([]), "other.txt": "x\n" }, ...options });
  return { ...world, sha: await world.maya.commit("topic", { "a.txt": lines([5, 30]) }) };
}

test("refuses the pull requests that GitHub refuses", async () => {
  const { github, bot } = await withBranch({ actionsMayOpenPulls: false, drafts: false });
  await expect(bot.pulls.create(proposal)).rejects.toThrow(/not permitted to create or approve/);
  github.settings.actionsMayOpenPulls = true;
  await expect(bot.pulls.create({ ...proposal, draft: true })).rejects.toThrow(/Draft pull requests are not supported/);
  await expect(bot.pulls.create({ ...proposal, head: "main", base: "topic" })).rejects.toThrow(/No commits between/);
  await expect(bot.pulls.create({ ...proposal, head: "absent" })).rejects.toThrow(/"field":"head"/);
  await bot.pulls.create(proposal);
  await expect(bot.pulls.create(proposal)).rejects.toThrow(/already exists/);

  expect((await bot.pulls.list({ ...repo, head: "acme:absent" })).data).toHaveLength(0);
  expect((await bot.pulls.list({ ...repo, head: "absent" })).data).toHaveLength(1);
  await bot.pulls.update({ ...first, state: "closed", body: "Later" });
  expect((await bot.pulls.get(first)).data).toMatchObject({ state: "closed", merged: false, body: "Later" });
});

test("one comment outside the commit's diff refuses the whole review", async () => {
  const { github, maya, bot, sha } = await withBranch();
  await bot.pulls.create(proposal);
  const elsewhere = await maya.commit("main", { "other.txt": "y\n" });
  await maya.commit("topic", { "a.txt": lines([5, 18, 30]) });
  const good = { path: "a.txt", line: 8, start_line: 2, body: "Here" };
  const review = (comment: object, more = {}) =>
    bot.pulls.createReview({
      ...first,
      event: "COMMENT",
      commit_id: sha,
      comments: [good, { path: "a.txt", body: "And", ...comment }],
      ...more,
    });

  await expect(review({ line: 9 })).rejects.toThrow(/Line could not be resolved/);
  await expect(review({ line: 18 })).rejects.toThrow(/Line could not be resolved/);
  await expect(review({ line: 30, start_line: 5 })).rejects.toThrow(/same hunk/);
  await expect(review({ line: 5, start_line: 5 })).rejects.toThrow(/must precede/);
  await expect(review({ path: "other.txt", line: 1 })).rejects.toThrow(/Path could not be resolved/);
  await expect(review({ line: 5 }, { commit_id: elsewhere })).rejects.toThrow(/not part of the pull request/);
  await expect(review({ line: 5 }, { event: "APPROVE" })).rejects.toThrow(/your own pull request/);
  expect(github.reviews(1)).toEqual([]);

  await review({ line: 18 }, { commit_id: undefined });
  expect(github.timeline(1).map(({ kind }) => kind)).toEqual(["commit", "commit", "review"]);
});

test.each(["", "/api/v3"])("threads take replies, and GraphQL resolves them (prefix '%s')", async (apiPrefix) => {
  const { github, maya, bot } = await withBranch({ apiPrefix });
  const { node_id } = (await bot.pulls.create({ ...proposal, draft: true })).data;
  const review_id = await maya.review(1, { comments: [{ path: "a.txt", line: 5, body: "Why?" }] });
  const [comment] = (await bot.pulls.listCommentsForReview({ ...first, review_id })).data;
  await bot.pulls.createReplyForReviewComment({ ...first, comment_id: comment!.id, body: "Because" });
  expect((await bot.pulls.listReviews(first)).data).toHaveLength(2);
  expect((await bot.pulls.listReviewComments(first)).data).toMatchObject([
    { line: 5 },
    { in_reply_to_id: comment!.id },
  ]);

  const threads = (fields: string) =>
    bot.graphql<any>(
      `{ repository(owner: "acme", name: "shop") { pullRequest(number: 1) { reviewThreads(first: 100) { nodes { ${fields} } } } } }`,
    );
  await expect(threads("resolved")).rejects.toThrow(/Cannot query field/);
  const found = await threads("id comments(first: 1) { nodes { databaseId fullDatabaseId } }");
  const [thread] = found.repository.pullRequest.reviewThreads.nodes;
  expect(thread.comments.nodes).toEqual([{ databaseId: comment!.id, fullDatabaseId: String(comment!.id) }]);

  const resolve = "mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { isResolved } } }";
  const weak = client(github, github.jobToken({ "pull-requests": "write" }));
  await expect(weak.graphql(resolve, { id: thread.id })).rejects.toMatchObject({ errors: [{ type: "FORBIDDEN" }] });
  await bot.graphql(resolve, { id: thread.id });
  expect(github.reviews(1)).toMatchObject([{ comments: [{ resolved: true, replies: [{ body: "Because" }] }] }]);

  for (const [mutation, draft] of [
    ["markPullRequestReadyForReview", false],
    ["convertPullRequestToDraft", true],
  ]) {
    await bot.graphql(`mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`, {
      id: node_id,
    });
    expect(github.pull(1).draft).toBe(draft);
  }
});

test("a merge waits for the required status on the newest commit", async () => {
  const { maya, sha } = await withBranch({ requiredChecks: ["gate"] });
  await maya.openPull({ head: "topic", title: "Topic" });
  await maya.setStatus(sha, green);
  await maya.commit("main", { "other.txt": "y\n" });
  const updated = await maya.updateBranch(1);

  expect(await maya.merge(1)).toEqual({ merged: false, message: 'Required status check "gate" is expected.' });
  await maya.setStatus(updated, { ...green, state: "error" });
  expect((await maya.merge(1)).message).toContain("is failing");
  await maya.setStatus(updated, green);
  expect((await maya.merge(1)).merged).toBe(true);
});

test.each([
  ["merge", 5],
  ["squash", 3],
  ["rebase", 4],
] as const)("%s lands the change, closes its issue and can be reverted", async (method, commits) => {
  const { github, maya, bot } = await withBranch();
  await maya.commit("topic", { "b.txt": "b\n" });
  await maya.commit("main", { "other.txt": "y\n" });
  await maya.openPull({ head: "topic", title: "Topic", body: "Closes #2, but not `fixes #3`" });
  for (const title of ["Two", "Three"]) await maya.openIssue({ title });

  const { sha } = await maya.merge(1, method);
  expect(await github.git("rev-list", "--count", "main")).toBe(String(commits));
  expect(await github.readFile("main", "a.txt")).toBe(lines([5, 30]));
  expect(github.issues().map(({ state }) => state)).toEqual(["closed", "open"]);
  const associated = await bot.repos.listPullRequestsAssociatedWithCommit({ ...repo, commit_sha: sha! });
  expect(associated.data).toMatchObject([{ number: 1, merge_commit_sha: sha }]);

  await maya.commit("main", { "c.txt": "c\n" });
  await maya.merge(await maya.revert(1));
  expect(await github.git("ls-tree", "--name-only", "main")).toBe("a.txt\nc.txt\nother.txt");
  expect(await github.readFile("main", "a.txt")).toBe(lines([]));
});

test("deleting a merged branch retargets what is stacked on it", async () => {
  const { github, maya } = await withBranch();
  await maya.commit("upper", { "b.txt": "b\n" }, { from: "topic" });
  await maya.openPull({ head: "topic", title: "Lower" });
  await maya.openPull({ head: "upper", base: "topic", title: "Upper" });
  await maya.merge(1);
  await maya.deleteBranch("topic");
  expect(github.pull(2)).toMatchObject({ base: "main", state: "open" });
  await maya.deleteBranch("upper");
  expect(github.pull(2)).toMatchObject({ state: "closed", merged: false });
});

test("the queue stacks its entries, drops a red one and rebuilds the rest", async () => {
  const { github, maya } = await start({ requiredChecks: ["gate"], mergeQueue: true });
  for (const head of ["a", "b", "c"]) {
    const sha = await maya.commit(head, { [head]: "x\n" });
    const number = await maya.openPull({ head, title: head });
    expect((await maya.enqueue(number)).queued).toBe(false);
    await maya.setStatus(sha, green);
    expect((await maya.merge(number)).message).toContain("merge queue");
    await maya.enqueue(number);
  }
  const [a, b, c] = github.queue();
  expect(c!.ref).toBe(`refs/heads/gh-readonly-queue/main/pr-3-${b!.sha}`);
  expect(await github.git("ls-tree", "--name-only", c!.ref)).toBe("a\nb\nc");

  await maya.setStatus(c!.sha, green);
  await maya.setStatus(b!.sha, { ...green, state: "failure" });
  await maya.setStatus(a!.sha, green);
  expect(github.queue()).toMatchObject([{ number: 3, parent: a!.sha }]);
  await maya.setStatus(github.queue()[0]!.sha, green);
  expect(github.pulls().map(({ merged }) => merged)).toEqual([true, false, true]);
  expect(await github.git("ls-tree", "--name-only", "main")).toBe("a\nc");
  expect(await github.git("for-each-ref", "refs/heads/gh-readonly-queue")).toBe("");
});
