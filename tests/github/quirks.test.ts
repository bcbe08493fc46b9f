import { afterEach, expect, test, vi } from "vitest";
import { systemClock } from "../../src/core/clock.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { ACTIONS_LOGIN, connect } from "../../src/github/client.ts";
import { candidatesOn } from "../../src/github/pulls.ts";
import { screenshots } from "../../src/github/screenshots.ts";
import { cleanUp, repo, start, WRITE } from "../fakes/github/testing.ts";

afterEach(cleanUp);

async function setUp() {
  const { github: server, maya } = await start({ files: { "a.txt": "a\n" } });
  const token = server.jobToken(WRITE);
  const place = { ...repo, apiUrl: server.apiUrl, serverUrl: server.url, defaultBranch: "main", workflow: "pdlc.yml" };
  return { server, maya, github: connect({ ...place, login: ACTIONS_LOGIN, token: async () => token }, systemClock) };
}

test("what follows a full page is seen, and the API version's end is not warned of", async () => {
  const { octokit } = (await setUp()).github;
  const warn = vi.spyOn(console, "warn");
  const where = { ...repo, issue_number: (await octokit.issues.create({ ...repo, title: "A" })).data.number };
  expect(warn).not.toHaveBeenCalled();
  for (const count of [1, 2, 3]) {
    await octokit.issues.createComment({ ...where, body: "Hello" });
    expect(await octokit.paginate(octokit.issues.listComments, { ...where, per_page: 2 })).toHaveLength(count);
  }
});

test("pdlc's commit is judged although its pull request does not name it yet", async () => {
  const { server, maya, github } = await setUp();
  await maya.commit("pdlc/7-a", { "a.txt": "b\n" });
  await maya.openPull({ head: "pdlc/7-a", title: "A" });
  server.settings.headsLag = true;
  const passed = await maya.commit("pdlc/7-a", { "a.txt": "c\n" });
  const head = await maya.commit("pdlc/7-a", { "a.txt": "d\n" });
  expect(await candidatesOn(github, head)).toMatchObject([{ pull: { head, run: 7 } }]);
  expect(await candidatesOn(github, passed)).toEqual([]);
});

test("screenshots stop short of what one request to the model may hold", async () => {
  const { server, github } = await setUp();
  const image = Buffer.alloc(LIMITS.imageBytes, "GIF89a");
  const body = Array.from({ length: 5 }, () => `![shot](${server.attach(image, "image/gif")})`).join("\n");
  const { data } = await github.octokit.issues.create({ ...repo, title: "A", body });
  const { images, notes } = await screenshots(github, { number: data.number, body });
  expect(images.length).toBe(4);
  expect(notes).toEqual([expect.stringContaining("Screenshot 5 was left out")]);
});
