import path from "node:path";
import { afterEach, expect, test } from "vitest";
import { PushRefused, readRejection } from "../../src/git/rejection.ts";
import { Remote } from "../../src/git/remote.ts";
import { Repository } from "../../src/git/repository.ts";
import { GitStore } from "../../src/log/git-store.ts";
import { Turnstile, TURNS } from "../../src/log/turnstile.ts";
import { cleanUp, scratch, start, WRITE } from "../fakes/github/testing.ts";

afterEach(cleanUp);
const LOG = "refs/pdlc/runs/1";

async function setUp(options = {}) {
  const { github, maya } = await start({ files: { "a.txt": "a\n" }, ...options });
  const token = github.jobToken(WRITE);
  const remote = new Remote(github.cloneUrl, async () => token);
  const repository = Repository.create(path.join(await scratch(), "code.git"));
  const [main] = (await remote.fetch(repository, ["refs/heads/main"])).values();
  const commitOf = async (files) => repository.commit(await repository.editTree(main, files), [main], "Change");
  const pushWithLog = (ref, commit) =>
    remote.push(repository, [
      { ref: LOG, commit: main, expected: null },
      { ref, commit },
    ]);
  return { github, maya, remote, repository, commitOf, pushWithLog };
}

test("one refused ref of an atomic push is a refusal with its own fix, and no lost race", async () => {
  const { maya, commitOf, pushWithLog } = await setUp({ requiredChecks: ["gate"] });
  const plain = await commitOf({ "a.txt": "b\n" });
  await expect(pushWithLog("refs/heads/main", plain)).rejects.toMatchObject({
    message: expect.stringContaining("repository rule violations"),
    fix: expect.stringContaining("repository's rules"),
  });
  const workflow = await commitOf({ ".github/workflows/ci.yml": "on: push\n" });
  await expect(pushWithLog("refs/heads/pdlc/1-a", workflow)).rejects.toMatchObject({
    fix: expect.stringContaining(".github/workflows"),
  });
  await maya.commit("pdlc", { "a.txt": "c\n" });
  await expect(pushWithLog("refs/heads/pdlc/1-a", plain)).rejects.toThrow("The branch pdlc is in the way");
});

test("a push that GitHub gives up on is made again, and a ref that is gone is not deleted", async () => {
  const { github, remote, repository, pushWithLog, commitOf } = await setUp({ failingPushes: 2 });
  const store = new GitStore(repository, remote, { now: () => 0, sleep: async () => {} });
  const gone = { ref: "refs/heads/pdlc-work/gone", commit: undefined };
  expect(await store.append(1, { entries: [], version: undefined }, [], [gone])).toBeDefined();
  expect(github.settings.failingPushes).toBe(0);
  expect(github.pushes).toMatchObject([{ updates: [{ ref: LOG }] }]);
  expect(await pushWithLog("refs/heads/pdlc/1-a", await commitOf({ "a.txt": "b\n" }))).toBe(false);
});

test("a branch that pdlc pushed can be deleted although someone else was first", async () => {
  const { github, remote, repository, commitOf } = await setUp();
  const [ref, commit] = ["refs/heads/pdlc-work/1-s1", await commitOf({ "a.txt": "b\n" })];
  await remote.push(repository, [{ ref, commit }]);
  await new Remote(github.cloneUrl, async () => github.jobToken(WRITE)).push(repository, [{ ref, commit: undefined }]);
  expect(
    await remote.push(repository, [
      { ref: LOG, commit },
      { ref, commit: undefined },
    ]),
  ).toBe(true);
  expect([...(await remote.list(repository, [LOG, ref])).keys()]).toEqual([LOG]);
});

test("in a crowd, each turn takes one push, and a log that has moved is still a lost race", async () => {
  const { github, remote, repository } = await setUp();
  const empty = { entries: [], version: undefined };
  const job = () => {
    let now = 1_200_000;
    const clock = { now: () => now, sleep: async (ms) => void (now += ms), jitter: () => 0 };
    const turnstile = new Turnstile(clock);
    return { turnstile, store: new GitStore(repository, remote, clock, turnstile) };
  };
  const [first, second, follower] = [job(), job(), job()];
  for (const { turnstile } of [first, second]) turnstile.engage();
  await Promise.all([first.store.append(1, empty, [], []), second.store.append(2, empty, [], [])]);
  const claimed = github.pushes.flatMap(({ updates }) =>
    updates.filter(({ ref, after }) => after && ref.startsWith(TURNS)),
  );
  expect(claimed.map(({ ref }) => ref)).toEqual([`${TURNS}100`, `${TURNS}101`]);

  await follower.store.load(3);
  expect(follower.turnstile.isCrowded).toBe(true);
  expect(await follower.store.append(1, empty, [], [])).toBeUndefined();
  expect([...(await remote.list(repository, [`${TURNS}*`])).keys()]).toEqual([`${TURNS}101`]);
});

test.each([
  ["cannot lock ref 'refs/heads/pdlc/1-card-declined': is at a but expected b", "lost race"],
  ["reference already exists", "lost race"],
  ["Internal Server Error", undefined],
  ["Unable to determine if workflow can be created or updated due to timeout", undefined],
  ["protected branch hook declined", expect.any(PushRefused)],
  ["directory file conflict", expect.any(PushRefused)],
])("reads the reason %s", (reason, meaning) => {
  const output = [
    `!\ta:${LOG}\t[remote rejected] (atomic transaction failed)`,
    `!\tb:refs/heads/pdlc/1-card-declined\t[remote rejected] (${reason})`,
  ];
  expect(readRejection(output.join("\n"))).toEqual(meaning);
});
