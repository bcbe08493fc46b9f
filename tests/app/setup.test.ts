import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { startGitHub } from "../fakes/github/index.ts";
import { freePort, launch, MANIFEST_FILE, openFront, SERVER, serverEnv, WEBHOOKS } from "../support/app-server.ts";
import { idleWorkflow, WORKFLOW } from "./workflow.ts";

test("app.yml registers a private App through the manifest flow, and the next start serves it", async () => {
  const github = await startGitHub({
    users: { maya: "admin" },
    files: { [WORKFLOW]: idleWorkflow() },
    apiPrefix: "/api/v3",
  });
  const front = await openFront();
  const cwd = mkdtempSync(path.join(tmpdir(), "pdlc-app-"));
  onTestFinished(async () => {
    await github.close();
    front.close();
    rmSync(cwd, { recursive: true });
  });
  copyFileSync(MANIFEST_FILE, path.join(cwd, "app.yml"));
  const env = serverEnv(github.url, front.url);
  const start = async (more = {}) => {
    const server = await launch([SERVER], { ...env, ...more }, { cwd });
    onTestFinished(async () => {
      await server.stop();
    });
    return server;
  };

  const port = await freePort();
  const setup = await start({ PORT: String(port), GH_ORG: "acme" });
  const page = await (await fetch(`http://localhost:${port}/probot`)).text();
  const [, action = "", manifest = ""] =
    /<form action="([^"]+)"[^]*?name="manifest"[^>]*? value='([^']*)'/.exec(page) ?? [];
  expect(JSON.parse(manifest)).toMatchObject({ public: false, hook_attributes: { url: front.url + WEBHOOKS } });
  const created = await fetch(action, { method: "POST", body: new URLSearchParams({ manifest }), redirect: "manual" });
  const back = await fetch(created.headers.get("location")!, { redirect: "manual" });
  expect(back.headers.get("location")).toBe(`${github.url}/apps/pdlc/installations/new`);
  expect(statSync(path.join(cwd, ".env")).mode & 0o777).toBe(0o600);
  await setup.stop();

  // As an editor on Windows would save it.
  writeFileSync(
    path.join(cwd, ".env"),
    `\uFEFF${readFileSync(path.join(cwd, ".env"), "utf8").replaceAll("\n", "\r\n")}`,
  );
  github.installApp();
  github.vars.PDLC_APP_URL = front.url;
  front.ports.push((await start()).port);
  await github.as("maya").openIssue({ title: "Tea", labels: ["pdlc"] });
  await github.settle();
  expect(github.reactions(1)).toMatchObject([{ author: "pdlc[bot]", content: "eyes" }]);

  await expect(start({ APP_ID: "7" })).rejects.toThrow(/code 2: The App cannot sign in.*Check APP_ID/);
  await expect(start({ PRIVATE_KEY: "tea" })).rejects.toThrow(/code 2: .*private key cannot be read/);
  await expect(start({ WEBHOOK_SECRET: "" })).rejects.toThrow(/code 2: WEBHOOK_SECRET is not set/);
  await expect(start({ APP_ID: "", NODE_ENV: "production" })).rejects.toThrow(/code 2: APP_ID is not set/);
});

test("addresses follow GHE_HOST, and a faulty setting is named", () => {
  const PDLC_APP_URL = "https://Pdlc.example.test/bot/";
  expect(readSettings({ PDLC_APP_URL })).toMatchObject({
    url: "https://pdlc.example.test/bot",
    apiUrl: "https://api.github.com",
    issuer: "https://token.actions.githubusercontent.com",
  });
  expect(readSettings({ PDLC_APP_URL, GHE_HOST: "git.example.test" })).toMatchObject({
    apiUrl: "https://git.example.test/api/v3",
    keysUrl: "https://git.example.test/_services/token/.well-known/jwks",
  });
  expect(() => readSettings({})).toThrow("PDLC_APP_URL is not an https address");
  expect(() => readSettings({ PDLC_APP_URL: "http://pdlc.example.test" })).toThrow("not an https address");
  expect(() => readSettings({ PDLC_APP_URL, GHE_HOST: "https://git.example.test" })).toThrow("GHE_HOST");
  expect(() => readSettings({ PDLC_APP_URL, PORT: "http" })).toThrow("PORT");
});
