import { generateKeyPairSync, sign } from "node:crypto";
import { expect, test } from "vitest";
import { hosted } from "./hosted.ts";
import { idleWorkflow, WORKFLOW } from "./workflow.ts";

/** Jobs that stay running, each with the OIDC token that the runner gives it. */
async function runningJobs() {
  const site = await hosted({ files: { [WORKFLOW]: idleWorkflow("sleep 120") } });
  const { github, app, maya } = site;
  const start = async (name: string, { ref = "main", file = "pdlc.yml" } = {}) => {
    const run = await maya.dispatch(file, { job: name }, ref);
    const job = await github.until(() =>
      github.jobs.find(({ runId, env }) => runId === run && env.ACTIONS_ID_TOKEN_REQUEST_URL),
    );
    const headers = { authorization: `Bearer ${job.env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` };
    const answer = await fetch(`${job.env.ACTIONS_ID_TOKEN_REQUEST_URL}&audience=${app.url}`, { headers });
    const { value: token } = await answer.json();
    return { job, token, claims: JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString()) };
  };
  const ask = (token: string, path = "token", body = "{}") =>
    fetch(`${app.url}/api/jobs/${path}`, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
  return { ...site, start, ask };
}

test("each job's token is narrowed to the repository and the job, and the work job can only hold the gate", async () => {
  const { github, app, start, ask } = await runningJobs();
  const [work, publish] = [await start("work"), await start("publish")];
  const commit = await github.git("rev-parse", "main");
  const turnGreen = async (idToken: string) => {
    const { token } = await (await ask(idToken)).json();
    const answer = await fetch(`${github.apiUrl}/repos/acme/shop/check-runs`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "x-github-api-version": "2022-11-28" },
      body: JSON.stringify({ name: "pdlc/gate", head_sha: commit, conclusion: "success" }),
    });
    return answer.status;
  };

  expect(await turnGreen(work.token)).toBe(403);
  expect(github.requests.findLast(({ route }) => route === "apps.createInstallationAccessToken")?.body).toEqual({
    repository_ids: [Number(work.claims.repository_id)],
    permissions: { actions: "write", checks: "read", contents: "write", issues: "write", pull_requests: "write" },
  });
  expect(await turnGreen(publish.token)).toBe(201);

  const hold = JSON.stringify({ commit, description: "Not yet", state: "success", conclusion: "success" });
  expect((await ask(work.token, "hold", hold)).status).toBe(200);
  expect(github.checks(commit, "pdlc/gate").map(({ conclusion }) => conclusion)).toEqual(["success", undefined]);
  expect((await ask(work.token, "hold", "{}")).status).toBe(400);
  expect((await ask(work.token, "hold", " ".repeat(20_000))).status).toBe(413);

  // A server that does not name the job in its claims.
  expect((await ask(github.idToken({ ...work.claims, check_run_id: undefined }))).status).toBe(200);
  app.registration.tokenSeconds = 0;
  expect(await turnGreen(publish.token)).toBe(401);
});

test("no other token is served, and none causes a write", async () => {
  const { github, maya, start, ask } = await runningJobs();
  await maya.commit("main", { ".github/workflows/other.yml": idleWorkflow("sleep 120") });
  await maya.commit("change", { "README.md": "Tea" });
  const [work, judge, ended] = [await start("work"), await start("judge"), await start("publish")];
  const [onBranch, otherFile] = [
    await start("publish", { ref: "change" }),
    await start("publish", { file: "other.yml" }),
  ];
  ended.job.kill();
  await github.until(() => ended.job.status === "completed");
  expect((await ask(work.token)).status).toBe(200);

  const altered = (claims: object) => github.idToken({ ...work.claims, ...claims });
  const unsigned = work.token.split(".").slice(0, 2).join(".");
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const elsewhere = "mallory/shop/.github/workflows/pdlc.yml@refs/heads/main";
  const cases: Record<string, [string, number]> = {
    "no token": ["", 401],
    "not a token": ["tea", 401],
    "another signer": [`${unsigned}.${sign("sha256", Buffer.from(unsigned), privateKey).toString("base64url")}`, 401],
    "no algorithm": [`${Buffer.from('{"alg":"none"}').toString("base64url")}.${work.token.split(".")[1]}.`, 401],
    expired: [altered({ exp: work.claims.iat - 60 }), 401],
    "no expiry": [altered({ exp: undefined }), 401],
    "another issuer": [altered({ iss: "https://issuer.example.test" }), 401],
    "another audience": [altered({ aud: "https://api.example.test" }), 401],
    "another repository": [
      altered({ repository: "mallory/shop", workflow_ref: elsewhere, job_workflow_ref: elsewhere }),
      403,
    ],
    "an earlier repository of that name": [altered({ repository_id: "1" }), 403],
    "a reusable workflow": [altered({ job_workflow_ref: elsewhere }), 403],
    "another event": [altered({ event_name: "pull_request_target" }), 403],
    "another attempt": [altered({ run_attempt: "2" }), 403],
    "an unknown run": [altered({ run_id: "1" }), 403],
    "an earlier job's, unnamed": [altered({ check_run_id: undefined, iat: work.claims.iat - 120 }), 403],
    "the judge's": [judge.token, 403],
    "a job that has ended": [ended.token, 403],
    "a branch's pdlc.yml": [onBranch.token, 403],
    "another workflow": [otherFile.token, 403],
  };
  const before = github.requests.length;
  const hold = JSON.stringify({ commit: await github.git("rev-parse", "main"), description: "Not yet" });
  for (const [name, [token, status]] of Object.entries(cases))
    expect([name, (await ask(token)).status, (await ask(token, "hold", hold)).status]).toEqual([name, status, status]);
  expect(github.requests.slice(before).filter(({ method, status }) => method !== "GET" && status < 300)).toEqual([]);
});
