import { afterEach, expect, test } from "vitest";
import { cleanUp, clone, repo, start, WRITE } from "./github/testing.ts";

afterEach(cleanUp);
const CI = ".github/workflows/ci.yml";
const files = { [CI]: "on: push\njobs: { a: { runs-on: x, steps: [{ run: 'true' }] } }\n", "a.txt": "a\n" };

test("git needs a token with the contents permission", async () => {
  const { github } = await start({ files });
  await expect(clone(github, "wrong")).rejects.toThrow(/Authentication failed/);
  await expect(clone(github, github.jobToken({ issues: "write" }))).rejects.toThrow(/403/);
  const shell = await clone(github, github.jobToken({ contents: "read" }));
  await expect(shell("git push origin HEAD:refs/heads/topic")).rejects.toThrow(/403/);
});

test("takes large and custom pushes, and all or none of an atomic one", async () => {
  const { github, bot } = await start({ files, requiredChecks: ["gate"] });
  const shell = await clone(github, github.jobToken(WRITE));
  const sha = await shell("head -c 3000000 /dev/urandom >big; git add big; git commit -qm Big; git rev-parse HEAD");

  await expect(shell("git push origin HEAD:main")).rejects.toThrow(/GH013/);
  await expect(shell("git push --atomic origin HEAD:refs/pdlc/1 HEAD:refs/pull/1/head")).rejects.toThrow(/hidden ref/);
  expect(github.pushes).toEqual([]);
  await shell("git push --atomic origin HEAD:refs/pdlc/1 HEAD:refs/heads/topic");
  expect(github.pushes).toMatchObject([{ updates: [{ after: sha }, { after: sha }] }]);
  const refs = await bot.git.listMatchingRefs({ ...repo, ref: "pdlc/" });
  expect(refs.data).toMatchObject([{ ref: "refs/pdlc/1", object: { sha } }]);
  expect(github.runs).toEqual([]);
});

test("GITHUB_TOKEN changes no workflow on any ref, but may merge the default branch's", async () => {
  const { github, maya } = await start({ files });
  const shell = await clone(github, github.jobToken(WRITE));
  const refused = /without `workflows` permission/;

  await shell(`git checkout -qb edit; echo '# x' >>${CI}; git commit -qam Edit`);
  await expect(shell("git push origin HEAD:refs/pdlc/1")).rejects.toThrow(refused);
  await expect(shell("git revert --no-edit HEAD; git push origin edit")).rejects.toThrow(refused);
  await expect(
    shell(`git checkout -qb gone main; git rm -q ${CI}; git commit -qm Rm; git push origin gone`),
  ).rejects.toThrow(refused);
  expect(github.refusals).toHaveLength(3);

  await shell("git checkout -qb topic main; echo b >a.txt; git commit -qam B; git push origin topic");
  await maya.commit("main", { [CI]: `${files[CI]}# new\n` });
  await shell("git fetch -q; git merge -q --no-edit origin/main; git push origin topic");
  await expect(shell("git push origin main:refs/heads/outdated")).rejects.toThrow(refused);
  await (await clone(github, maya.token))(
    `echo '# y' >>${CI}; git commit -qam Edit; git push origin HEAD:refs/heads/mine`,
  );
  expect(await github.readFile("mine", CI)).toContain("# y");
});

test("a pull request's refs follow its head, and a fork's branch is reachable only through them", async () => {
  const { github, maya } = await start({ files: { "a.txt": "a\n" } });
  const guest = github.as("guest");
  await expect(guest.commit("topic", { "a.txt": "b\n" })).rejects.toThrow(/push access/);
  await guest.commit("topic", { "a.txt": "b\n" }, { fork: true });
  await guest.openPull({ head: "topic", title: "Mine", fork: true });
  const sha = await guest.commit("topic", { "b.txt": "b\n" }, { fork: true });
  const shell = await clone(github, github.jobToken({ contents: "read" }));
  const refs = async () => (await shell("git ls-remote --refs origin | cut -f2")).split("\n");

  expect(await refs()).toEqual(["refs/heads/main", "refs/pull/1/head", "refs/pull/1/merge"]);
  expect(await shell(`git fetch -q origin ${sha}; git ls-remote origin refs/pull/1/head | cut -f1`)).toBe(sha);
  await maya.commit("main", { "a.txt": "c\n" });
  expect(await refs()).toEqual(["refs/heads/main", "refs/pull/1/head"]);
});

test("a push can take effect and still fail", async () => {
  const { github } = await start({ files });
  const shell = await clone(github, github.jobToken(WRITE));
  github.fail({ route: "git push", status: 502, afterWrite: true });

  await expect(shell("git push origin HEAD:refs/heads/topic")).rejects.toThrow(/502/);
  expect(await github.readFile("topic", "a.txt")).toBe("a\n");
});
