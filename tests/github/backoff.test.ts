import nock from "nock";
import { afterEach, expect, test } from "vitest";
import { connect } from "../../src/github/client.ts";

const API = "http://127.0.0.1:9";
const ISSUE = "/repos/acme/shop/issues/1";
const NOW = 1_800_000_000_000;

function client() {
  const pauses: number[] = [];
  const clock = { now: () => NOW, sleep: async (ms: number) => void pauses.push(ms) };
  const place = { owner: "acme", repo: "shop", defaultBranch: "main", login: "bot", workflow: "pdlc.yml" };
  const { octokit, repo } = connect({ ...place, apiUrl: API, serverUrl: API, token: async () => "dummy" }, clock);
  return { issues: octokit.issues, issue: { ...repo, issue_number: 1 }, pauses };
}

afterEach(() => nock.cleanAll());

test.each([
  ["as long as it is told", { "retry-after": "7" }, 7000],
  [
    "until the hourly limit resets",
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(NOW / 1000 + 90) },
    91_000,
  ],
  ["a minute when it is told nothing", {}, 60_000],
])("after a rate limit the client waits %s", async (_how, headers, pause) => {
  nock(API)
    .get(ISSUE)
    .reply(403, { message: "You have exceeded a secondary rate limit" }, headers)
    .get(ISSUE)
    .reply(200, { title: "Tea" });
  const { issues, issue, pauses } = client();
  expect((await issues.get(issue)).data.title).toBe("Tea");
  expect(pauses).toEqual([pause]);
});

test("a comment that failed is not sent again, since it may have gone through", async () => {
  const server = nock(API).post(`${ISSUE}/comments`).reply(502).post(`${ISSUE}/comments`).reply(201, {});
  const { issues, issue } = client();
  await expect(issues.createComment({ ...issue, body: "Hello" })).rejects.toMatchObject({ status: 502 });
  expect(server.pendingMocks()).toHaveLength(1);
});
