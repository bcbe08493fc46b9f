import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { History } from "../../src/git/history.ts";
import { Remote } from "../../src/git/remote.ts";
import { Repository } from "../../src/git/repository.ts";
import { scratchFolder } from "../support/repository.ts";

/** A trunk of 1,200 commits, a second apart, of which the tenth adds a file; and an empty repository that fetches from it. */
async function longHistory() {
  const folder = scratchFolder();
  const origin = Repository.create(join(folder, "origin.git"));
  const input = Array.from(
    { length: 1200 },
    (_, n) =>
      `commit refs/heads/main\ncommitter A <a@example.test> ${1e9 + n} +0000\ndata 0\n${n === 9 ? "M 644 inline old\ndata 0\n" : ""}\n`,
  );
  await origin.git.run(["fast-import", "--quiet"], { input: input.join("") });
  const local = Repository.create(join(folder, "local.git"));
  local.history = new History(local.gitDir);
  const remote = new Remote(`file://${origin.gitDir}`);
  const back = async (commits: number) => (await origin.resolve(`main~${commits}`))!;
  const branch = async (name: string, ...parents: string[]) => {
    const commit = await origin.commit(await origin.treeOf(parents[0]!), parents, name);
    await origin.git.run(["update-ref", `refs/heads/${name}`, commit]);
    return commit;
  };
  const count = async (commit: string) => Number(await local.git.text(["rev-list", "--count", commit]));
  return { local, remote, back, branch, count, trunk: await back(0) };
}

test("history is deepened as far as the merge base, and a later fetch leaves it so", async () => {
  const { local, remote, back, branch, count, trunk } = await longHistory();
  const near = await branch("near", await back(3));
  const far = await branch("far", await back(400));
  await remote.fetchCommits(local, [trunk, near, far]);

  expect(await local.mergeBase(trunk, near)).toBe(await back(3));
  expect(await count(trunk)).toBeLessThan(60);
  expect(await local.mergeBase(trunk, far)).toBe(await back(400));
  const deepened = await count(trunk);
  expect(deepened).toBeGreaterThan(400);

  const moved = await branch("moved", trunk);
  await remote.fetchCommits(local, [moved]);
  expect(await count(moved)).toBe(deepened + 1);
});

test("a common ancestor in sight is not taken for the merge base while a better one lies behind a cut", async () => {
  const { local, remote, back, branch, trunk } = await longHistory();
  const side = await branch("side", await back(900));
  const merged = await branch("merged", trunk, side);
  const head = await branch("head", await branch("own", await back(300)), await back(900));
  await remote.fetchCommits(local, [merged, head]);

  expect(await local.git.text(["merge-base", merged, head])).toBe(await back(900));
  expect(await local.mergeBase(merged, head)).toBe(await back(300));
});

test("an old commit that is fetched later is found in the trunk's past", async () => {
  const { local, remote, back, trunk } = await longHistory();
  await remote.fetchCommits(local, [trunk]);
  await remote.fetchCommits(local, [await back(1100)]);

  expect(await local.contains(trunk, await back(1100))).toBe(true);
  expect(existsSync(join(local.gitDir, "shallow"))).toBe(false);
});

test("a file's last change is not the commit at which the history is cut", async () => {
  const { local, remote, trunk } = await longHistory();
  await remote.fetchCommits(local, [trunk]);

  expect(await local.lastChanged(trunk, "old")).toBe((1e9 + 9) * 1000);
});

test("after a head start, an old branch is still fetched with only its recent past", async () => {
  const { local, remote, back, branch, count, trunk } = await longHistory();
  const far = await branch("far", await back(400));
  remote.headStart(local, "main");
  await remote.fetchCommits(local, [trunk, far]);

  expect([await count(trunk), await count(far)]).toEqual([50, 50]);
  expect(await local.mergeBase(trunk, far)).toBe(await back(400));
});

test.each(["main", "gone"])("history can be deepened after a head start on %s", async (name) => {
  const { local, remote, count, trunk } = await longHistory();
  remote.headStart(local, name);
  await remote.fetchCommits(local, [trunk]);

  expect(await count(trunk)).toBe(50);
  expect(await local.lastChanged(trunk, "old")).toBe((1e9 + 9) * 1000);
});
