import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { afterEach, expect, test } from "vitest";
import { pdlcAction } from "./actions/steps.ts";
import type { GitHub } from "./github/index.ts";
import { cleanUp, repo, scratch, start } from "./github/testing.ts";

afterEach(cleanUp);
const CI = ".github/workflows/ci.yml";
const ci = (word: string, on = "[pull_request]") => `
name: Tests
on: ${on}
permissions: { contents: write }
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: echo ${word} $(cat a.txt) "[\${{ secrets.KEY }}]"
`;
const names = (github: GitHub) => github.jobs.map(({ name }) => name);

/** The shipped workflows, with an action that only prints its event. */
async function withTemplates() {
  const main = path.join(await scratch(), "main.cjs");
  await writeFile(main, `console.log(require("node:fs").readFileSync(process.env.GITHUB_EVENT_PATH, "utf8"))`);
  const template = (name: string) =>
    readFileSync(new URL(`../../src/setup/templates/${name}`, import.meta.url), "utf8");
  const files = Object.fromEntries(
    ["pdlc.yml", "pdlc-signal.yml"].map((name) => [`.github/workflows/${name}`, template(name)]),
  );
  const world = await start({ files, actions: { "your-org/pdlc@v0": { ...pdlcAction(), main } } });
  const wakeEvents = () => world.github.jobs.filter(({ name }) => name === "wake").map(({ log }) => JSON.parse(log));
  return { ...world, wakeEvents };
}

test("people's events and the cron wake pdlc, and GITHUB_TOKEN's do not", async () => {
  const { github, maya, bot, wakeEvents } = await withTemplates();
  await maya.openIssue({ title: "Plain" });
  await maya.openIssue({ title: "Both", labels: ["pdlc"] });
  await maya.openIssue({ title: "One", labels: ["pdlc"] }, { events: ["opened"] });
  await maya.comment(1, "/pdlc help");
  await bot.issues.createComment({ ...repo, issue_number: 1, body: "/pdlc help" });
  void github.schedule();
  await github.settle();

  expect(wakeEvents().map((event) => event.action ?? "cron")).toEqual([
    "opened",
    "labeled",
    "opened",
    "created",
    "cron",
  ]);
  expect(wakeEvents()[1]).toMatchObject({ sender: { login: "maya" }, label: { name: "pdlc" }, issue: { number: 2 } });
  expect(github.runs[0]!.conclusion).toBe("skipped");
  expect(github.refusals).toEqual([]);
});

test("a dispatch is checked against the workflow file", async () => {
  const { github, bot } = await withTemplates();
  const dispatch = (inputs: object, more = {}) =>
    bot.actions.createWorkflowDispatch({
      ...repo,
      workflow_id: "pdlc.yml",
      ref: "main",
      inputs: { ...inputs },
      ...more,
    });
  const judge = { job: "judge", target: "abc" };

  await expect(dispatch({ job: "judge" })).rejects.toThrow(/Required input 'target'/);
  await expect(dispatch({ ...judge, job: "nap" })).rejects.toThrow(/allowed values/);
  await expect(dispatch({ ...judge, extra: "1" })).rejects.toThrow(/Unexpected inputs/);
  await expect(dispatch({ ...judge, target: 7 })).rejects.toThrow(/Invalid value/);
  await expect(dispatch(judge, { ref: await github.git("rev-parse", "main") })).rejects.toThrow(/No ref found/);
  await expect(dispatch({}, { workflow_id: "pdlc-signal.yml" })).rejects.toThrow(/does not have 'workflow_dispatch'/);
  expect((await dispatch(judge)).status).toBe(204);
  await github.settle();

  expect(names(github)).toEqual(["judge", "publish"]);
  const runs = await bot.paginate(bot.actions.listWorkflowRuns, { ...repo, workflow_id: "pdlc.yml" });
  expect(runs).toMatchObject([{ display_title: "pdlc judge abc", event: "workflow_dispatch", conclusion: "success" }]);
  expect((await dispatch(judge, { return_run_details: true })).data).toMatchObject({
    workflow_run_id: github.runs[1]!.id,
  });
});

test("the signal relays pull requests and merge groups, and names no pull request for a fork", async () => {
  const { github, maya, bot, wakeEvents } = await withTemplates();
  const own = await maya.commit("topic", { a: "1" });
  await maya.openPull({ head: "topic", title: "Own" });
  await github.settle();
  const forked = await github.as("guest").commit("topic", { b: "1" }, { fork: true });
  await github.as("guest").openPull({ head: "topic", title: "Fork", fork: true });
  await github.settle();
  github.settings.requiredChecks = ["gate"];
  await maya.setStatus(own, { context: "gate", state: "success" });
  await maya.enqueue(1);
  await github.settle();

  expect(wakeEvents().map((event) => event.workflow_run)).toMatchObject([
    { head_sha: own, event: "pull_request", pull_requests: [{ number: 1 }] },
    { head_sha: forked, pull_requests: [], head_repository: { full_name: "guest/shop" } },
    {
      head_sha: github.queue()[0]!.sha,
      event: "merge_group",
      head_branch: expect.stringMatching(/^gh-readonly-queue\/main\/pr-1-/),
    },
  ]);
  expect((await bot.repos.listPullRequestsAssociatedWithCommit({ ...repo, commit_sha: forked })).data).toEqual([]);
});

test("a pull request that GITHUB_TOKEN opens waits for approval to run", async () => {
  const { github, maya, bot } = await withTemplates();
  const head_sha = await maya.commit("topic", { a: "1" });
  await bot.pulls.create({ ...repo, head: "topic", base: "main", title: "Topic" });
  await github.settle();

  const { workflow_runs } = (await bot.actions.listWorkflowRunsForRepo({ ...repo, head_sha })).data;
  expect(workflow_runs).toMatchObject([{ name: "pdlc-signal", conclusion: "action_required" }]);
  expect(names(github)).toEqual([]);
  await maya.approveRuns(1);
  await github.settle();
  expect(names(github)).toEqual(["signal", "wake"]);
});

test("a pull request runs its own workflow on the test merge, and none while it conflicts", async () => {
  const { github, maya } = await start({ files: { [CI]: ci("old"), "a.txt": "base" }, requiredChecks: ["test"] });
  await maya.commit("topic", { [CI]: ci("new") });
  await maya.commit("clash", { "a.txt": "theirs" });
  await maya.commit("main", { "a.txt": "moved" });
  await maya.openPull({ head: "topic", title: "Topic" });
  await maya.openPull({ head: "clash", title: "Clash" });
  await github.settle();

  expect(github.jobs).toMatchObject([{ log: "new moved []\n" }]);
  expect((await maya.merge(1)).merged).toBe(true);
});

test.each([
  ["dev", false, "[***]", "write"],
  ["guest", true, "[]", "read"],
  ["dependabot[bot]", false, "[]", "read"],
])("the run for %s's pull request", async (login, fork, secret, contents) => {
  const { github } = await start({ files: { [CI]: ci("got") }, secrets: { KEY: "dummy-key" } });
  await github.as(login).commit("topic", { "a.txt": "a" }, { fork });
  await github.as(login).openPull({ head: "topic", title: "Topic", fork });
  await github.settle();
  expect(github.jobs).toMatchObject([{ log: `got a ${secret}\n`, permissions: { contents } }]);
});

test("branch and path filters, and [skip ci], hold pushes back", async () => {
  const { github, maya } = await start({
    files: { [CI]: ci("got", '{ push: { branches: [main, "v/**"], paths: ["**.txt"] } }') },
  });
  await maya.commit("topic", { "a.txt": "other branch" });
  await maya.commit("main", { "a.md": "other path" });
  await maya.commit("main", { "a.txt": "skipped" }, { message: "Quiet [skip ci]" });
  await maya.commit("v/1/x", { "deep/b.txt": "b" });
  await github.settle();
  expect(github.runs.map(({ headBranch }) => headBranch)).toEqual(["v/1/x"]);
});
