// The server in this process, so that a test can move its clock and act as the App.
import { expect, onTestFinished, test, vi } from "vitest";
import { App } from "../../src/app/app.ts";
import { keepCatchingUp } from "../../src/app/catch-up.ts";
import { Server } from "../../src/app/server.ts";
import { readSettings } from "../../src/app/settings.ts";
import { setGate } from "../../src/github/jobs.ts";
import { webhookHeaders } from "../fakes/github/webhooks.ts";
import { WEBHOOKS } from "../support/app-server.ts";
import { hosted } from "./hosted.ts";

const MINUTE = 60_000;

async function inProcess() {
  const host = await hosted();
  await host.maya.openIssue({ title: "Tea" });
  await host.github.settle();
  const env = { ...host.app.env, LOG_LEVEL: "fatal" };
  return { ...host, own: await App.open(readSettings(env), env) };
}

test("a delivery that takes nine seconds gets a 504, and its work goes on", async () => {
  const { github, app, maya, own, dispatched } = await inProcess();
  await app.stop();
  await maya.comment(1, "/pdlc start");
  await github.settle();
  const { body } = github.webhooks.deliveries.at(-1)!;
  const server = new Server(own);
  const port = await server.start();
  onTestFinished(() => (vi.useRealTimers(), server.stop()));

  // GitHub is slow to give a token.
  const grant = own.grant.bind(own);
  let goOn = () => {};
  const isAsked = new Promise<void>((asked) => {
    own.grant = (place) => (asked(), new Promise<void>((resolve) => (goOn = resolve)).then(() => grant(place)));
  });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const headers = webhookHeaders(app.registration.secret, "issue_comment", body);
  const answer = fetch(`http://127.0.0.1:${port}${WEBHOOKS}`, { method: "POST", headers, body });
  await isAsked;
  vi.advanceTimersByTime(8999);
  const health = fetch(`http://127.0.0.1:${port}/healthz`);
  expect((await Promise.race([answer, health])).status).toBe(200);
  vi.advanceTimersByTime(1);
  vi.useRealTimers();
  expect([(await answer).status, dispatched()]).toEqual([504, []]);

  goOn();
  await vi.waitFor(() => expect(dispatched()).toEqual(["work 1"]), { timeout: 60_000 });
});

test("every few minutes, what failed in the last hour is delivered again, and a pass that fails is made good", async () => {
  const { github, maya, own, dispatched } = await inProcess();
  const failedCommand = async () => {
    github.fail({ route: "actions.createWorkflowDispatch", status: 403, headers: { "retry-after": "60" } });
    await maya.comment(1, "/pdlc start");
    await github.settle();
  };
  const stopping = new AbortController();
  let ahead = 0;
  const between = [
    async () => (await failedCommand(), github.fail({ route: "apps.listWebhookDeliveries", status: 500 })),
    async () => {},
    async () => (ahead = 61 * MINUTE),
    // By the server's clock, this one is more than an hour older than the last pass.
    failedCommand,
    async () => stopping.abort(),
  ];
  const started: number[] = [];
  const pauses: number[] = [];
  const sleep = async (ms: number) => {
    await github.settle();
    started.push(dispatched().length);
    await between[pauses.push(ms) - 1]!();
  };
  await keepCatchingUp(own, stopping.signal, { now: () => Date.now() + ahead, sleep });
  expect(started).toEqual([0, 0, 1, 1, 1]);
  expect(pauses.filter((ms) => ms < 2.5 * MINUTE || ms > 7.5 * MINUTE)).toEqual([]);
});

test("Try again records `/pdlc resume`, and starts work on the run and not on its pull request", async () => {
  const { github, maya, own, dispatched } = await inProcess();
  const head = await maya.commit("pdlc/1-tea", { "README.md": "Tea" });
  const pull = await github.as("pdlc[bot]").openPull({ head: "pdlc/1-tea", title: "Tea" });
  const { installation, repository } = JSON.parse(github.webhooks.deliveries[0]!.body);
  const { id, name: repo, owner } = repository;
  const asApp = await own.visit({ installation: installation.id, id, owner: owner.login, repo, defaultBranch: "main" });
  const buttons = [{ identifier: "resume" as const, label: "Try again", description: "Go on" }];
  await setGate(asApp, head, {
    state: "failure",
    description: "Red",
    detail: { pull, summary: "Red", annotations: [], buttons },
  });

  await maya.press(head, "pdlc/gate", "Try again");
  await github.settle();
  expect(github.comments(pull).at(-1)?.body).toContain("`maya` gave `/pdlc resume` with a button");
  expect(dispatched()).toEqual(["work 1"]);
});
