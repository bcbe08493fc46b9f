// The same cases run over real git and the HTTP stand-in, and over their twins in memory.
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { systemClock } from "../../src/core/clock.ts";
import { changeDigest } from "../../src/git/change-digest.ts";
import { Remote } from "../../src/git/remote.ts";
import { Repository } from "../../src/git/repository.ts";
import { ACTIONS_LOGIN, connect } from "../../src/github/client.ts";
import { listComments } from "../../src/github/comments.ts";
import { gateStateOf, setGate } from "../../src/github/jobs.ts";
import { Noticeboard } from "../../src/github/publish.ts";
import { ensurePull, getPull, markReady } from "../../src/github/pulls.ts";
import { GitStore } from "../../src/log/git-store.ts";
import { issueToken } from "../fakes/github/access.ts";
import type { Fault } from "../fakes/github/hub.ts";
import { cleanUp, repo, scratch, start, WRITE } from "../fakes/github/testing.ts";
import { Log } from "../support/log.ts";
import { openServer, siteOf } from "./github.ts";
import { SOUND_WIRE } from "./wire.ts";

const FILES = { "a.txt": "a\n", "src/b.txt": "b\n" };
const clock = { ...systemClock, sleep: async () => {} };

async function real() {
  const { github, maya } = await start({ files: FILES });
  const token = async () => github.jobToken(WRITE);
  const server = { apiUrl: github.apiUrl, serverUrl: github.url, defaultBranch: "main", ...repo };
  return {
    maya,
    fail: (fault: Fault) => void github.fail(fault),
    async job() {
      const repository = Repository.create(path.join(await scratch(), "code.git"));
      const remote = new Remote(github.cloneUrl, token);
      const client = connect({ ...server, login: ACTIONS_LOGIN, workflow: "pdlc.yml", token }, clock);
      return { github: client, repository, remote, store: new GitStore(repository, remote, clock) };
    },
  };
}

async function inMemory(): ReturnType<typeof real> {
  const server = await openServer(FILES);
  const { hub, maya } = server;
  const bot = { account: hub.account(ACTIONS_LOGIN), permissions: WRITE, job: { id: 0, runId: 0, name: "test" } };
  return {
    maya,
    fail: (fault) => void hub.faults.push({ times: 1, afterWrite: false, message: "", headers: {}, ...fault }),
    job: async () => siteOf(server, issueToken(hub, bot), clock, SOUND_WIRE),
  };
}

describe.each([
  ["real git and HTTP", real],
  ["memory", inMemory],
])("over %s", (_name, open) => {
  let place: Awaited<ReturnType<typeof real>>;
  beforeAll(async () => {
    place = await open();
  });
  afterAll(cleanUp);

  async function job() {
    const site = await place.job();
    const main = (await site.remote.fetch(site.repository, ["refs/heads/main"])).get("refs/heads/main")!;
    const edit = (edits: Record<string, string | null>, on = main) => site.repository.commitEdits(on, edits, "Edit");
    const tip = async (ref: string) => (await site.remote.list(site.repository, [ref])).get(ref);
    return { ...site, main, edit, tip };
  }

  test("a repository reads, edits, compares and merges", async () => {
    const { repository, main, edit } = await job();
    const [one, two, rival] = [
      await edit({ "a.txt": null, "c.txt": "c\n" }),
      await edit({ "src/b.txt": "2\n" }),
      await edit({ "src/b.txt": "3\n" }),
    ];
    expect(await repository.listFiles(one)).toEqual(["c.txt", "src/b.txt"]);
    expect(await repository.listFiles(one, ["src"])).toEqual(["src/b.txt"]);
    expect([...(await repository.readFiles(one, ["a.txt", "c.txt"]))]).toEqual([["c.txt", "c\n"]]);
    expect(await repository.changedFiles(two, one)).toEqual([
      { path: "a.txt", status: "deleted" },
      { path: "c.txt", status: "added" },
      { path: "src/b.txt", status: "modified" },
    ]);
    expect(await repository.mergeBase(one, two)).toBe(main);
    expect([await repository.contains(one, main), await repository.contains(one, two)]).toEqual([true, false]);
    expect((await repository.merge(two, rival)).conflicts).toEqual(["src/b.txt"]);

    const { tree, conflicts } = await repository.merge(one, two);
    expect([tree, conflicts]).toEqual([await repository.treeOf(await edit({ "src/b.txt": "2\n" }, one)), []]);
    const merged = await repository.commit(tree, [one, two], "Merge");
    const digest = await changeDigest(repository, main, one, []);
    expect(await changeDigest(repository, two, merged, [])).toBe(digest);
    expect(await changeDigest(repository, main, merged, ["src/b.txt"])).toBe(digest);
    expect(await changeDigest(repository, main, merged, [])).not.toBe(digest);
  });

  test("a push is all or nothing, and a clone holds only what it has fetched", async () => {
    const [own, other] = [await job(), await job()];
    const [x, y] = ["refs/heads/x", "refs/heads/y"];
    const push = (...updates: Parameters<Remote["push"]>[1]) => own.remote.push(own.repository, updates);
    const commit = await own.edit({ "x.txt": "x\n" });
    await expect(other.remote.fetchCommits(other.repository, [commit])).rejects.toThrow(/not our ref/);
    expect(await push({ ref: x, commit, expected: null })).toBe(true);
    expect(await push({ ref: y, commit, expected: null }, { ref: x, commit: own.main, expected: null })).toBe(false);
    expect([await own.tip(x), await own.tip(y)]).toEqual([commit, undefined]);
    expect(await push({ ref: x, commit, expected: null }), "what a ref already holds needs no lease").toBe(true);
    expect(await push({ ref: x, commit: undefined, expected: commit })).toBe(true);
    expect(await own.tip(x)).toBeUndefined();

    expect(await other.repository.resolve(commit)).toBeUndefined();
    expect(await other.repository.readFile(commit, "x.txt")).toBeUndefined();
    await expect(other.repository.contains(commit, other.main)).rejects.toThrow(/^git /);
    await other.remote.fetchCommits(other.repository, [commit]);
    expect(await other.repository.readFile(commit, "x.txt")).toBe("x\n");
  });

  test("a log takes one of two rival appends, with its refs or not at all, and survives a lost reply", async () => {
    const [own, other] = [await job(), await job()];
    const { entries } = new Log();
    const empty = await own.store.load(7);
    const log = (await own.store.append(7, empty, entries, []))!;
    expect(await other.store.append(7, empty, entries, [])).toBeUndefined();
    const stale = { ref: "refs/heads/z", commit: await own.edit({ z: "z" }), expected: own.main };
    expect(await own.store.append(7, log, entries, [stale])).toBeUndefined();
    expect(await other.store.load(7)).toEqual(log);

    place.fail({ route: "git push", status: 502, afterWrite: true });
    const longer = await own.store.append(7, log, entries, [{ ...stale, expected: null }]);
    expect(longer?.entries).toHaveLength(2);
    expect([...(await other.store.loadAll())]).toEqual([[7, longer]]);
    expect(await other.tip(stale.ref)).toBe(stale.commit);
  });

  test("a pull request takes comments, reviews and a status, follows its branch, and closes with it", async () => {
    const { github, repository, remote, edit, tip } = await job();
    const commit = await edit({ "new.txt": "one\ntwo\n" });
    await remote.push(repository, [{ ref: "refs/heads/work", commit }]);
    const wanted = { branch: "work", base: "main", title: "Work", body: "" };
    const pull = await ensurePull(github, wanted, 0);
    const review = (key: string, line: number) => {
      const comments = [{ key: `${key}-F1`, file: "new.txt", start: line, end: line, body: "Here." }];
      return { key, commit, body: "Inline.", plainBody: "Plain.", comments };
    };
    const posts = [{ key: "status", thread: pull, body: () => "Hello." }, review("s1", 2), review("s2", 9)];
    const board = new Noticeboard(github);
    const show = () => board.show({ posts, replies: [], resolved: ["s1-F1"], issues: [] }, pull);
    place.fail({ route: "issues.createComment", status: 502, afterWrite: true });
    await expect(show()).rejects.toMatchObject({ status: 502 });
    await show();
    expect(await listComments(github, pull)).toHaveLength(1);
    const { data: reviews } = await github.octokit.pulls.listReviews({ ...repo, pull_number: pull });
    expect(reviews.map(({ body }) => body.split("\n")[1])).toEqual(["Inline.", "Plain."]);

    await setGate(github, commit, { state: "success", description: "Fine" });
    await markReady(github, await getPull(github, pull));
    const head = await place.maya.commit("work", { "more.txt": "more\n" });
    expect([await gateStateOf(github, commit), await gateStateOf(github, head)]).toEqual(["success", undefined]);
    await place.maya.deleteRef("work");
    expect(await getPull(github, pull)).toMatchObject({ head, draft: false, state: "closed" });
    expect(await tip(`refs/pull/${pull}/head`)).toBe(head);
    expect(await ensurePull(github, wanted, 0), "a closed one is not opened again").toBe(pull);
  });
});
