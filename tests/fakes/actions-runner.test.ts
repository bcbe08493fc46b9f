import { writeFile } from "node:fs/promises";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import type { GitHubOptions } from "./github/index.ts";
import { cleanUp, client, repo, scratch, start } from "./github/testing.ts";

afterEach(cleanUp);
const job = (run: string, more = {}) => ({ "runs-on": "ubuntu-24.04", steps: [{ run }], ...more });
const WAIT = "echo ready; exec sleep 600";

function withJobs(
  jobs: object,
  options: GitHubOptions = {},
  on: object = { workflow_dispatch: { inputs: { n: {} } } },
) {
  return start({ files: { ".github/workflows/w.yml": stringify({ name: "W", on, jobs }) }, ...options });
}

async function withAction(script: string, step: object, more = {}) {
  const folder = await scratch();
  const source = { manifest: path.join(folder, "action.yml"), main: path.join(folder, "main.mjs") };
  await writeFile(
    source.manifest,
    stringify({ inputs: { "the-token": { default: "${{ github.token }}" }, word: {} } }),
  );
  await writeFile(source.main, script);
  const jobs = { a: job("", { steps: [{ uses: "some/action@v1", ...step }], ...more }) };
  const world = await withJobs(jobs, {
    actions: { "some/action@v1": source },
    env: { OWN: "machine" },
    secrets: { KEY: "dummy-key" },
  });
  await world.maya.dispatch("w.yml");
  return world;
}

test("an action gets its inputs, a clean environment and a token that dies with the job", async () => {
  vi.stubEnv("INHERITED", "leak");
  const { github } = await withAction("console.log(JSON.stringify(process.env))", {
    with: { word: "${{ secrets.KEY }}" },
  });
  await github.settle();
  vi.unstubAllEnvs();

  const env = JSON.parse(github.jobs[0]!.rawLog);
  expect(
    Object.keys(env)
      .filter((name) => !/^(GITHUB|RUNNER|INPUT)_/.test(name))
      .sort(),
  ).toEqual(["CI", "HOME", "OWN", "PATH"]);
  expect(env).toMatchObject({
    INPUT_WORD: "dummy-key",
    GITHUB_WORKFLOW_REF: "acme/shop/.github/workflows/w.yml@refs/heads/main",
  });
  expect(env.GITHUB_TOKEN).toBeUndefined();
  expect(JSON.parse(github.jobs[0]!.log)).toMatchObject({ INPUT_WORD: "***", "INPUT_THE-TOKEN": "***" });
  await expect(client(github, env["INPUT_THE-TOKEN"]).repos.get(repo)).rejects.toThrow(/Bad credentials/);
});

test.each([
  [{ wrod: "x" }, /Unexpected input/],
  [{ word: "x".repeat(140_000) }, /E2BIG/],
])("an input that cannot be passed fails the job", async (inputs, message) => {
  const { github } = await withAction("", { with: inputs });
  await github.settle();
  expect(github.jobs[0]).toMatchObject({ conclusion: "failure", log: expect.stringMatching(message) });
});

test("a job with id-token can ask for a signed identity", async () => {
  const script = `const { ACTIONS_ID_TOKEN_REQUEST_URL: url, ACTIONS_ID_TOKEN_REQUEST_TOKEN: token } = process.env;
    const response = await fetch(url + "&audience=me", { headers: { authorization: "Bearer " + token } });
    console.log((await response.json()).value);`;
  const { github } = await withAction(script, {}, { permissions: { "id-token": "write" } });
  await github.settle();
  const claims = JSON.parse(Buffer.from(github.jobs[0]!.log.split(".")[1]!, "base64url").toString());
  expect(claims).toMatchObject({ aud: "me", repository: "acme/shop", event_name: "workflow_dispatch" });
});

test("needs, outputs and status functions decide what runs", async () => {
  const write = `printf 'text<<END\\none\\ntwo\\nEND\\nkey=dummy-key\\n' >>"$GITHUB_OUTPUT"; echo Sum >>"$GITHUB_STEP_SUMMARY"`;
  const { github, maya, bot } = await withJobs(
    {
      a: job("", {
        steps: [
          { id: "s", run: write },
          { run: "false" },
          { run: "echo never" },
          { if: "failure()", run: "echo mend" },
        ],
        outputs: { text: "${{ steps.s.outputs.text }}", key: "${{ steps.s.outputs.key }}" },
      }),
      b: job("true", { needs: "a", if: "github.actor == 'maya'" }),
      c: job('echo "$SEEN"', {
        needs: "a",
        if: "always()",
        env: { SEEN: "${{ needs.a.result }} ${{ needs.a.outputs.text }} [${{ needs.a.outputs.key }}]" },
      }),
    },
    { secrets: { KEY: "dummy-key" } },
  );
  const run_id = await maya.dispatch("w.yml");
  await github.settle();

  expect(github.jobs).toMatchObject([
    { name: "a", summary: "Sum\n" },
    { name: "c", log: "failure one\ntwo []\n" },
  ]);
  expect((await bot.actions.getWorkflowRun({ ...repo, run_id })).data).toMatchObject({
    status: "completed",
    conclusion: "failure",
  });
  const { jobs } = (await bot.actions.listJobsForWorkflowRun({ ...repo, run_id })).data;
  expect(jobs.map(({ conclusion }) => conclusion)).toEqual(["failure", "skipped", "success"]);
  const { data: log } = await bot.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: jobs[0]!.id });
  expect(log).toMatch(/Z mend\n/);
  expect(log).not.toContain("never");
});

test("reads workflow commands as the runner does", async () => {
  const printed = [
    "::add-mask::hush",
    "say hush",
    "  ::error file=a%2Cb::one%0Atwo",
    "x ##[warning]old",
    "x ::error::inert",
    "::stop-commands::tok",
    "::error::stopped",
    "::tok::",
    "::notice::back",
  ];
  const { github, maya } = await withJobs({ a: job(printed.map((line) => `echo '${line}'`).join("\n")) });
  await maya.dispatch("w.yml");
  await github.settle();

  const { commands, log } = github.jobs[0]!;
  expect(commands.map(({ name }) => name)).toEqual(["add-mask", "error", "warning", "stop-commands", "notice"]);
  expect(commands[1]).toEqual({ name: "error", properties: { file: "a,b" }, message: "one\ntwo" });
  expect(log).toContain("say ***");
});

test("a concurrency group runs one job, keeps the newest waiting and cancels the other", async () => {
  const { github, maya, bot } = await withJobs({
    a: job(`[ \${{ inputs.n }} = 3 ] || { ${WAIT}; }`, { concurrency: "one" }),
  });
  for (const n of ["1", "2", "3"]) await maya.dispatch("w.yml", { n });
  await github.until(() => github.jobs[0]?.log.includes("ready") && github.jobs[2]?.status === "pending");
  const { workflow_runs } = (await bot.actions.listWorkflowRunsForRepo(repo)).data;
  expect(workflow_runs.map(({ status }) => status)).toEqual(["pending", "completed", "in_progress"]);
  github.jobs[0]!.kill();
  await github.settle();
  expect(github.jobs.map(({ conclusion }) => conclusion)).toEqual(["failure", "cancelled", "success"]);
});

test("cancel() can be caught, and kill() cannot", async () => {
  const script = `process.on("SIGINT", () => { console.log("caught"); process.exit(1); }); setInterval(() => {}, 1000); console.log("ready");`;
  const { github, maya } = await withAction(script, {});
  await maya.dispatch("w.yml");
  await github.until(() => github.jobs.filter(({ log }) => log.includes("ready")).length === 2);
  github.jobs[0]!.cancel();
  github.jobs[1]!.kill();
  await github.settle();
  expect(github.jobs.map(({ conclusion, log }) => [conclusion, log.includes("caught")])).toEqual([
    ["cancelled", true],
    ["failure", false],
  ]);
});

test("settle() rejects when runs go on starting runs", async () => {
  const script = `await fetch(process.env.GITHUB_API_URL + "/repos/acme/shop/actions/workflows/w.yml/dispatches", {
    method: "POST", body: '{"ref":"main"}',
    headers: { authorization: "token " + process.env["INPUT_THE-TOKEN"], "x-github-api-version": "2022-11-28" } });`;
  const { github } = await withAction(script, {}, { permissions: { actions: "write" } });
  await expect(github.settle({ maxRuns: 2 })).rejects.toThrow(/more than 2 runs/);
});

test("a workflow that the runner cannot honour is refused", async () => {
  const { github, maya } = await withJobs({ a: job("true", { premissions: {} }) }, {}, { issues: null });
  await maya.openIssue({ title: "One" });
  expect(github.runs).toEqual([]);
  expect(github.refusals).toMatchObject([{ message: expect.stringContaining("premissions") }]);
});
