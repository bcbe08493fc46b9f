import { afterEach, expect, test } from "vitest";
import { cleanUp, client, repo, start } from "./github/testing.ts";

afterEach(cleanUp);
const first = { ...repo, issue_number: 1 };

test("refuses what the description does not allow, and lists each refusal", async () => {
  const { github, maya, bot } = await start();
  await maya.openIssue({ title: "One" });
  const comment = (fields: object) => bot.issues.createComment({ ...first, body: "Hi", ...fields });

  await expect(comment({ bdoy: "x" })).rejects.toThrow(/additional properties.*bdoy/);
  await expect(comment({ body: 7 })).rejects.toThrow(/must be string/);
  await expect(comment({ body: "x".repeat(65_537) })).rejects.toThrow(/maximum is 65536/);
  await expect(comment({ headers: { "x-github-api-version": "1999-01-01" } })).rejects.toMatchObject({ status: 400 });
  await expect(bot.issues.listForRepo({ ...repo, state: "shut" as any })).rejects.toMatchObject({ status: 422 });
  await expect(bot.issues.listComments({ ...first, since: "yesterday" })).rejects.toThrow(/ISO 8601/);
  await expect(bot.repos.listTags(repo)).rejects.toThrow(/no such route/);
  await expect(client(github, "wrong").repos.get(repo)).rejects.toThrow(/Bad credentials/);
  const unversioned = await fetch(`${github.apiUrl}/repos/acme/shop`, {
    headers: { authorization: `token ${maya.token}` },
  });
  expect(unversioned.status).toBe(400);
  expect(github.refusals).toHaveLength(9);

  await comment({ body: "x".repeat(65_536) });
  await expect(bot.issues.get({ ...repo, issue_number: 9 })).rejects.toMatchObject({ status: 404 });
  expect(github.refusals).toHaveLength(9);
  expect(github.comments(1)).toMatchObject([{ author: "github-actions[bot]" }]);
});

test("a comment on a pull request needs the pull request permission", async () => {
  const { github, maya } = await start();
  await maya.openIssue({ title: "One" });
  await maya.commit("topic", { a: "1" });
  const pull = await maya.openPull({ head: "topic", title: "Two" });
  const { issues } = client(github, github.jobToken({ issues: "write", "pull-requests": "read" }));

  await issues.createComment({ ...first, body: "Hi" });
  await expect(issues.createComment({ ...repo, issue_number: pull, body: "Hi" })).rejects.toThrow(/not accessible/);
});

test("pages with Link, answers 304 for free, and runs out of requests", async () => {
  const { github, maya, bot } = await start({ apiPrefix: "/api/v3" });
  await maya.openIssue({ title: "One" });
  for (let count = 0; count < 101; count++) await maya.comment(1, `Comment ${count}`);

  expect((await bot.issues.listComments(first)).data).toHaveLength(30);
  expect((await bot.issues.listComments({ ...first, per_page: 500 })).data).toHaveLength(100);
  expect(await bot.paginate(bot.issues.listComments, first)).toHaveLength(101);
  expect((await bot.issues.listComments({ ...first, since: "2999-01-01T00:00:00Z" })).data).toEqual([]);

  const { headers } = await bot.issues.get(first);
  github.settings.hourlyRequests = 1001 - Number(headers["x-ratelimit-remaining"]);
  const again = () => bot.issues.get({ ...first, headers: { "if-none-match": headers.etag } });
  await expect(again()).rejects.toMatchObject({ status: 304 });
  await maya.editIssue(1, { body: "New" });
  expect((await again()).data.body).toBe("New");
  await expect(again()).rejects.toThrow(/rate limit/);
});

test("tells roles apart, and knows no user named Copilot", async () => {
  const { github, bot } = await start({ users: { maya: "admin", mo: "maintain", tia: "triage" } });
  const level = async (username: string) =>
    (await bot.repos.getCollaboratorPermissionLevel({ ...repo, username })).data.permission;
  github.as("stranger");
  github.as("Copilot");

  expect(await Promise.all(["maya", "mo", "tia", "stranger"].map(level))).toEqual(["admin", "write", "read", "read"]);
  await expect(level("Copilot")).rejects.toMatchObject({ status: 404 });
});

test("labels name who set them, and a reaction counts once", async () => {
  const { github, maya, bot } = await start();
  await github.as("stranger").openIssue({ title: "One", labels: ["bug"] });
  await maya.openIssue({ title: "Two" });
  await expect(github.as("stranger").label(1, "pdlc")).rejects.toThrow(/push access/);
  await maya.label(1, "pdlc");

  expect((await bot.issues.listEvents(first)).data).toMatchObject([
    { event: "labeled", actor: { login: "stranger" }, label: { name: "bug" } },
    { event: "labeled", actor: { login: "maya" }, label: { name: "pdlc" } },
  ]);
  expect((await bot.issues.listForRepo({ ...repo, labels: "pdlc" })).data).toMatchObject([{ number: 1 }]);
  await bot.issues.update({ ...first, state: "closed" });
  expect((await bot.issues.listForRepo(repo)).data).toMatchObject([{ number: 2 }]);

  const eyes = { ...repo, comment_id: await maya.comment(1, "Hi"), content: "eyes" } as const;
  expect((await bot.reactions.createForIssueComment(eyes)).status).toBe(201);
  expect((await bot.reactions.createForIssueComment(eyes)).status).toBe(200);
  expect(github.comments(1)[0]!.reactions).toEqual(["eyes"]);
});

test("links between issues take ids, not numbers", async () => {
  const { github, maya, bot } = await start();
  await maya.openIssue({ title: "Parent" });
  const { id } = (await bot.issues.create({ ...repo, title: "Child" })).data;
  const blockedBy = "/repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by";

  await expect(bot.issues.addSubIssue({ ...first, sub_issue_id: 2 })).rejects.toMatchObject({ status: 404 });
  await bot.issues.addSubIssue({ ...first, sub_issue_id: id });
  await expect(bot.issues.addSubIssue({ ...first, sub_issue_id: id })).rejects.toMatchObject({ status: 422 });
  await bot.request(`POST ${blockedBy}`, { ...first, issue_id: id });
  expect((await bot.issues.listSubIssues(first)).data).toMatchObject([{ number: 2 }]);
  expect((await bot.request(`GET ${blockedBy}`, first)).data).toMatchObject([{ number: 2 }]);
  await expect(
    bot.request(`POST ${blockedBy}`, { ...repo, issue_number: 2, issue_id: github.issue(1).id }),
  ).rejects.toThrow(/cycle/);
});

test("an uploaded image is served only at the signed address in body_html", async () => {
  const { github, maya, bot } = await start();
  const address = github.attach(Buffer.from("pixels"));
  await maya.openIssue({ title: "One", body: `See ![it](${address})` });

  expect((await bot.issues.get(first)).data.body_html).toBeUndefined();
  const { body_html } = (await bot.issues.get({ ...first, mediaType: { format: "full" } })).data;
  const signed = /<img src="([^"]+)"/.exec(body_html!)![1]!.replaceAll("&amp;", "&");
  expect(await (await fetch(signed)).text()).toBe("pixels");
  expect((await fetch(signed.split("?")[0]!)).status).toBe(404);
  expect((await fetch(address)).status).toBe(404);
});

test("a status needs a whole commit id and a short, plain description", async () => {
  const { github, bot } = await start({ requiredChecks: ["gate"] });
  const sha = await github.git("rev-parse", "main");
  const post = (fields: object) =>
    bot.repos.createCommitStatus({ ...repo, sha, state: "pending", context: "gate", ...fields });

  await expect(post({ sha: "main" })).rejects.toThrow(/No commit found/);
  await expect(post({ description: "x".repeat(141) })).rejects.toThrow(/maximum is 140/);
  await expect(post({ description: "🚀" })).rejects.toThrow(/4-byte/);
  await post({});
  await post({ state: "success" });
  const combined = await bot.repos.getCombinedStatusForRef({ ...repo, ref: "heads/main" });
  expect(combined.data).toMatchObject({ state: "success", total_count: 1 });
  const all = await bot.repos.listCommitStatusesForRef({ ...repo, ref: sha });
  expect(all.data.map(({ state }) => state)).toEqual(["success", "pending"]);
  expect((await bot.repos.getBranchRules({ ...repo, branch: "main" })).data).toMatchObject([
    { type: "required_status_checks", parameters: { required_status_checks: [{ context: "gate" }] } },
  ]);
});

test("an injected fault strikes before or after the write", async () => {
  const { github, maya, bot } = await start();
  await maya.openIssue({ title: "One" });
  github.fail({ route: "issues.createComment", status: 502 });
  github.fail({ route: "POST /repos/{owner}/{repo}/issues/{issue_number}/comments", status: 500, afterWrite: true });

  await expect(bot.issues.createComment({ ...first, body: "lost" })).rejects.toMatchObject({ status: 502 });
  await expect(bot.issues.createComment({ ...first, body: "kept" })).rejects.toMatchObject({ status: 500 });
  await bot.issues.createComment({ ...first, body: "fine" });
  expect(github.comments(1).map(({ body }) => body)).toEqual(["kept", "fine"]);
  expect(github.requests.map(({ status }) => status)).toEqual([502, 500, 201]);
  expect(github.refusals).toEqual([]);
  expect(() => github.fail({ route: "issues.misspelt", status: 500 })).toThrow(/no route/);
});
