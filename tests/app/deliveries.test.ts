import { once } from "node:events";
import { request } from "node:http";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.ts";
import { webhookHeaders } from "../fakes/github/webhooks.ts";
import { MANIFEST, WEBHOOKS } from "../support/app-server.ts";
import { WORKFLOWS } from "../support/shop.ts";
import { expectLogged, hosted } from "./hosted.ts";
import { idleWorkflow, WORKFLOW } from "./workflow.ts";

test("an irrelevant delivery costs no call, a command at most four, and pdlc's own events are ignored", async () => {
  const { github, maya, callsOf, dispatched } = await hosted();
  expect(
    await callsOf(async () => {
      await maya.openIssue({ title: "Tea", labels: ["bug"] });
      await maya.comment(1, "Looks fine.\n\n> /pdlc cancel");
      await github.as("github-actions[bot]").comment(1, "/pdlc start");
      await github.as("pdlc[bot]").comment(1, "/pdlc start");
      await maya.close(1);
      await maya.reopen(1);
    }),
  ).toEqual([]);

  await maya.commit("tidy", { "README.md": "Tea" });
  expect(await callsOf(() => maya.openPull({ head: "tidy", title: "Tidy" }))).toEqual([
    "apps.createInstallationAccessToken",
    "actions.getRepoVariable",
    "checks.listForRef",
    "checks.create",
    "actions.createWorkflowDispatch",
  ]);
  expect(await callsOf(() => maya.editIssue(2, { title: "Tidier" }))).toEqual([]);
  expect(await callsOf(() => maya.review(2, { event: "COMMENT", body: "Nice." }))).toEqual([]);
  expect(await callsOf(() => maya.comment(1, "/pdlc start"))).toHaveLength(3);
  expect(await callsOf(() => maya.comment(2, "/pdlc review"))).toHaveLength(4);
  expect(await callsOf(() => github.as("stranger").comment(2, "/pdlc review"))).toHaveLength(4);
  expect(await callsOf(() => maya.comment(1, "/pdlc help"))).toHaveLength(3);

  expect(dispatched()).toEqual([`judge ${github.pull(2).headSha}`, "work 1", "work 2"]);
  expect(github.comments(1).at(-1)).toMatchObject({ author: "pdlc[bot]", body: expect.stringContaining("/pdlc fix") });
  expect(github.refusals).toEqual([]);
});

test("bad deliveries get a 4xx and cause no call, and unknown events are ignored", async () => {
  const { github, app, maya, callsOf, deliver } = await hosted();
  await maya.openIssue({ title: "Tea" });
  await maya.comment(1, "/pdlc start");
  await github.settle();
  const { body } = github.webhooks.deliveries.find(({ event }) => event === "issue_comment")!;
  const signed = (secret: string) => webhookHeaders(secret, "issue_comment", body);
  const streamed = async (headers: Record<string, string | number>, chunks: number) => {
    const target = { host: "127.0.0.1", port: app.copies[0]!.port, path: WEBHOOKS, method: "POST" };
    const sending = request({ ...target, headers: { ...signed("any"), ...headers } }).on("error", () => {});
    for (let chunk = 0; chunk < chunks; chunk++) sending.write(Buffer.alloc(2 ** 20));
    // The answer must come although the body never ends.
    const [{ statusCode }] = await once(sending, "response");
    sending.destroy();
    return statusCode;
  };

  const calls = await callsOf(async () => {
    const cases: [number, Promise<Response>][] = [
      [401, deliver("issue_comment", body, signed("another secret"))],
      [401, deliver("issue_comment", body, { "x-hub-signature-256": "" })],
      [401, deliver("issue_comment", body, { "x-hub-signature-256": "sha256=xyz" })],
      [401, deliver("issue_comment", `${body} `, signed(app.registration.secret))],
      [400, deliver("issue_comment", "")],
      [400, deliver("issue_comment", body.slice(0, -9))],
      [400, deliver("issue_comment", "null")],
      [400, deliver("issue_comment", '{"action":"deleted","issue":{"number":1}')],
      [400, deliver("teleport", '{"action":"created",,}')],
      [400, deliver("issue_comment", body.replace('"body":"/pdlc start"', '"body":7'))],
      [200, deliver("teleport", body)],
      [200, deliver("constructor", body)],
      [200, deliver("ping", "{}")],
      [404, fetch(app.url + WEBHOOKS)],
      [200, fetch(`${app.url}/healthz`)],
    ];
    for (const [index, [status, answer]] of cases.entries())
      expect([index, (await answer).status]).toEqual([index, status]);
    expect(await streamed({ "content-length": LIMITS.deliveryBytes + 1 }, 1)).toBe(413);
    expect(await streamed({}, 26)).toBe(413);
  });
  expect(calls).toEqual([]);
  expect((await deliver("issue_comment", body)).status).toBe(200);
});

test("what fails, or comes while the server is down, is delivered again, once, and the log holds no secret", async () => {
  const { github, app, maya, dispatched, callsOf } = await hosted();
  const statuses = () =>
    github.webhooks.deliveries.flatMap(({ event, status }) => (event === "issue_comment" ? status : []));
  for (const title of ["One", "Two", "Three"]) await maya.openIssue({ title });
  github.fail({ route: "actions.createWorkflowDispatch", status: 403, headers: { "retry-after": "60" } });
  await maya.comment(1, "/pdlc start");
  await github.settle();
  expect(statuses()).toEqual([502]);

  // A delivery that is under way when the signal comes is finished first.
  const slow = github.fail({ route: "actions.createWorkflowDispatch", status: 500, times: 2 });
  await maya.comment(2, "/pdlc start");
  await github.until(() => slow.times < 2);
  expect(await app.stop()).toEqual([0]);
  await maya.comment(3, "/pdlc start");
  // More than a page of the list, of which nothing calls for a redelivery.
  for (let edit = 0; edit < 105; edit++) await maya.editIssue(3, { title: `Edit ${edit}` });
  await github.settle();
  expect(statuses()).toEqual([502, 200, 503]);
  expect(dispatched()).toEqual(["work 2"]);

  const restart = async () => {
    const { lines } = await app.start({ LOG_LEVEL: "trace" });
    await expectLogged({ log: () => lines.join() }, "Caught up.");
  };
  await callsOf(restart);
  expect(statuses()).toEqual([502, 200, 503, 200, 200]);
  expect(dispatched().sort()).toEqual(["work 1", "work 2", "work 3"]);
  expect(github.comments(1)[0]?.reactions).toEqual(["eyes"]);

  expect(await callsOf(restart)).not.toContain("apps.redeliverWebhookDelivery");

  const tokens = github.requests.flatMap(({ authorization }) => authorization?.split(" ")[1] ?? []);
  for (const secret of [...tokens, app.registration.secret, app.registration.pem.split("\n")[1]!])
    expect(app.log()).not.toContain(secret);
  for (const line of app.log().split("\n")) expect(JSON.parse(line)).toHaveProperty("level");
});

test("the server answers only where the variable names it, and says what a repository lacks", async () => {
  const { github, app, maya, dispatched } = await hosted({ files: { "README.md": "Tea" } });
  const labelled = async () => {
    const issue = await maya.openIssue({ title: "Tea", labels: ["pdlc"] });
    await github.settle();
    return github.comments(issue).map(({ body }) => body);
  };
  delete github.vars.PDLC_APP_URL;
  expect(await labelled()).toEqual([expect.stringMatching(`not set up[^]*pdlc init[^]*${app.url}`)]);

  await maya.commit("main", { [WORKFLOW]: idleWorkflow() });
  expect(await labelled()).toEqual([]);
  expect(github.reactions(2)).toEqual([]);

  github.vars.PDLC_APP_URL = "https://elsewhere.example.test";
  expect(await labelled()).toEqual([expect.stringContaining("does not name this App's server")]);
  expect(dispatched()).toEqual([]);

  delete github.vars.PDLC_APP_URL;
  github.organizationVars.PDLC_APP_URL = ` ${app.url.toUpperCase()}/\r\n`;
  expect(await labelled()).toEqual([]);
  expect(dispatched()).toContain("work 4");

  await maya.commit("main", { [WORKFLOW]: null });
  await maya.commit("tidy", { "README.md": "More tea" });
  const pull = await maya.openPull({ head: "tidy", title: "Tidy" });
  expect(await labelled()).toEqual([expect.stringContaining("not set up")]);
  expect(github.check(github.pull(pull).headSha, "pdlc/gate")).toMatchObject({ conclusion: "action_required" });
});

test("with the App and both workflows, exactly one of the server and the wake job answers", async () => {
  const { github, app, maya } = await hosted({ files: WORKFLOWS });
  const answersTo = async (issue: number) => {
    await maya.comment(issue, "/pdlc help");
    await github.settle();
    return github
      .comments(issue)
      .slice(1)
      .map(({ author }) => author);
  };
  const [first, second] = [await maya.openIssue({ title: "One" }), await maya.openIssue({ title: "Two" })];
  delete github.vars.PDLC_APP_URL;
  expect(await answersTo(first)).toEqual(["github-actions[bot]"]);
  github.vars.PDLC_APP_URL = app.url;
  expect(await answersTo(second)).toEqual(["pdlc[bot]"]);
  expect(github.jobs.map(({ name }) => name)).toEqual(["wake"]);
});

test("every published example of the App's events is handled", async () => {
  const { github, app, maya, deliver, dispatched } = await hosted();
  const kinds: { name: string; examples: any[] }[] = createRequire(import.meta.url)("@octokit/webhooks-examples");
  const examples = kinds
    .filter(({ name }) => [...MANIFEST.default_events, "installation", "ping"].includes(name))
    .flatMap(({ name, examples }) => examples.map((payload) => ({ name, payload })));
  expect(new Set(examples.map(({ name }) => name)).size).toBe(MANIFEST.default_events.length + 2);

  // Each is moved to this repository, installation and commit, so that it gets past the door.
  await maya.commit("tidy", { "README.md": "Tea" });
  for (const title of ["One", "Two"]) await maya.openIssue({ title });
  await github.settle();
  const { repository, installation, sender } = JSON.parse(github.webhooks.deliveries[0]!.body);
  const commit = await github.git("rev-parse", "tidy");
  for (const { name, payload } of examples) {
    const moved = JSON.stringify({ ...payload, repository, installation, sender }, (key, value) =>
      key === "app" ? { id: app.registration.id } : key.endsWith("sha") ? commit : value,
    );
    const answer = await deliver(name, moved);
    expect(answer.status, `${name}.${payload.action}: ${await answer.text()}`).toBe(200);
    // As published, most name no installation, and the rest one that this App does not have.
    expect([200, 400, 502]).toContain((await deliver(name, JSON.stringify(payload))).status);
  }
  await github.settle();
  expect(dispatched()).toContain(`judge ${commit}`);
  expect(app.log()).not.toMatch(/Cannot read|is not a function|undefined/);
  expect(await app.stop()).toEqual([0]);
});
