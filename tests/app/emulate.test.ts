// A second opinion: the App's own code against a GitHub emulator that others wrote.
import { createEmulator } from "emulate";
import { expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { ensureComment, listComments } from "../../src/github/comments.ts";
import { gateStateOf, setGate } from "../../src/github/jobs.ts";
import { freePort, MANIFEST } from "../support/app-server.ts";

test("the App signs in, comments and posts its check", async () => {
  const registered = { app_id: 4242, slug: "pdlc", name: "pdlc", permissions: MANIFEST.default_permissions };
  const emulator = await createEmulator({
    service: "github",
    port: await freePort(),
    seed: {
      github: {
        users: [{ login: "maya" }],
        repos: [{ owner: "maya", name: "shop", auto_init: true }],
        apps: [{ ...registered, installations: [{ installation_id: 100, account: "maya" }] }],
      },
    },
  });
  onTestFinished(() => emulator.close());
  const settings = {
    ...readSettings({ PDLC_APP_URL: "http://localhost" }),
    apiUrl: emulator.url,
    serverUrl: emulator.url,
  };
  const PRIVATE_KEY = emulator.generatedSecrets[0]!.value;
  const app = await App.open(settings, { APP_ID: "4242", PRIVATE_KEY, WEBHOOK_SECRET: "dummy" });
  expect(await app.identity()).toEqual({ id: 4242, login: "pdlc[bot]" });

  const { id } = await (await fetch(`${emulator.url}/repos/maya/shop`)).json();
  const github = await app.visit({ installation: 100, id, owner: "maya", repo: "shop", defaultBranch: "main" });
  const { octokit, repo } = github;
  const { number } = (await octokit.issues.create({ ...repo, title: "Tea" })).data;
  for (const text of ["Hello.", "Hello again."]) await ensureComment(github, number, "greeting", text);
  expect(await listComments(github, number)).toMatchObject([
    { author: "pdlc[bot]", body: expect.stringMatching(/Hello\.$/) },
  ]);

  const commit = (await octokit.git.getRef({ ...repo, ref: "heads/main" })).data.object.sha;
  await setGate(github, commit, { state: "pending", description: "Judging" });
  expect(await gateStateOf(github, commit)).toBe("pending");
  const note = { path: "README.md", start_line: 1, end_line: 1, title: "Not covered", message: "No test ran this." };
  const detail = {
    pull: number,
    summary: "The gate is red.",
    annotations: [{ ...note, annotation_level: "failure" as const }],
    buttons: [{ identifier: "review" as const, label: "Review", description: "Have both critics read it" }],
  };
  await setGate(github, commit, { state: "failure", description: "coverage: too low", detail });
  expect((await octokit.checks.listForRef({ ...repo, ref: commit })).data.check_runs).toMatchObject([
    { name: "pdlc/gate", conclusion: "failure", output: { title: "coverage: too low", annotations_count: 1 } },
  ]);
});
