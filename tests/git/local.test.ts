import { join } from "node:path";
import { expect, test } from "vitest";
import { aheadRef, LocalRemote } from "../../src/git/local.ts";
import { Repository } from "../../src/git/repository.ts";
import { checkout, scratchFolder } from "../support/repository.ts";

/** A checkout that is on the branch `change`, for which pdlc has made a commit. */
async function ahead() {
  const project = checkout({ "a.txt": "one\n" });
  const remote = new LocalRemote(project.repository);
  const copy = Repository.create(join(scratchFolder(), "copy"));
  await remote.fetchCommits(copy, [project.main]);
  const work = await copy.commitEdits(project.main, { "a.txt": "two\n" }, "Work");
  const push = (ref: string, expected: string | null) => remote.push(copy, [{ ref, commit: work, expected }]);
  expect(await push("refs/heads/change", project.main)).toBe(true);
  return { ...project, remote, work, push };
}

test("commits wait while their branch is checked out, and join it afterwards", async () => {
  const { git, remote, main, work, push } = await ahead();
  expect([await remote.tipOf("change"), git("rev-parse", "change")]).toEqual([work, main]);
  expect(await push("refs/heads/change", main)).toBe(false);
  git("switch", "-q", "main");
  expect([await remote.tipOf("change"), git("rev-parse", "change")]).toEqual([work, work]);
  expect(git("for-each-ref", "refs/pdlc")).toBe("");
});

test("a person's own commit is merged with them, and a conflict is theirs to settle", async () => {
  const { git, commit, remote } = await ahead();
  const own = commit({ "b.txt": "mine\n" });
  const head = await remote.tipOf("change");
  expect([git("show", `${head}:a.txt`), git("show", `${head}:b.txt`), git("rev-parse", "HEAD")]).toEqual([
    "two",
    "mine",
    own,
  ]);
  commit({ "a.txt": "three\n" });
  await expect(remote.tipOf("change")).rejects.toMatchObject({ fix: expect.stringContaining(aheadRef("change")) });
});

test("a branch that is being rebased stays where it is", async () => {
  const { git, remote, main } = await ahead();
  git("-c", "sequence.editor=echo break >", "rebase", "-qi", "main");
  expect(git("branch", "--show-current")).toBe("");
  await remote.tipOf("change");
  expect(git("rev-parse", "change")).toBe(main);
});

test("a branch that is in the way is named", async () => {
  const { git, push } = await ahead();
  git("branch", "pdlc");
  await expect(push("refs/heads/pdlc/1-x", null)).rejects.toThrow("The branch pdlc is in the way");
});
