import { existsSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Repository } from "../../src/git/repository.ts";
import { folderWith, write } from "../sandbox/support.ts";
import { checkoutWith, commitAll, git, ODD_NAMES } from "./support.ts";

test("files with odd names are listed, read, edited, grafted and deleted", async () => {
  const files = Object.fromEntries(ODD_NAMES.map((name) => [name, `old ${name}`]));
  const { repository, commit } = checkoutWith({ ...files, "starry.txt": "other" });
  expect(Object.fromEntries(await repository.readFiles(commit, ODD_NAMES))).toEqual(files);
  expect(await repository.listFiles(commit, ["star*.txt"])).toEqual(["star*.txt"]);

  const edited = await repository.editTree(commit, Object.fromEntries(ODD_NAMES.map((name) => [name, "new"])));
  expect(await repository.changedFiles(commit, edited)).toEqual(
    ODD_NAMES.toSorted().map((name) => ({ path: name, status: "modified" })),
  );
  expect(await repository.graftTree(edited, commit, ODD_NAMES)).toBe(await repository.treeOf(commit));
  const emptied = await repository.editTree(commit, Object.fromEntries(ODD_NAMES.map((name) => [name, null])));
  expect(await repository.listFiles(emptied)).toEqual(["starry.txt"]);
});

test("only files are read: not folders, missing paths or paths that leave the tree", async () => {
  const { repository, commit } = checkoutWith({ "src/a": "é\n\n", b: "" });
  const asked = ["src", "gone", "gone\nagain", "../b", "/b", "", "x blob 1", "src/a", "b"];
  expect(Object.fromEntries(await repository.readFiles(commit, asked))).toEqual({ "src/a": "é\n\n", b: "" });
});

test("a link is read as its target's name, and is not followed", async () => {
  const host = folderWith({ secret: "dummy" });
  const { repository, dir } = checkoutWith({});
  symlinkSync(host, path.join(dir, "link"));
  expect(Object.fromEntries(await repository.readFiles(commitAll(dir), ["link", "link/secret"]))).toEqual({
    link: host,
  });
});

test("an edited script stays executable", async () => {
  const { repository, commit, dir } = checkoutWith({ "run.sh": "old" });
  const tree = await repository.editTree(commit, { "run.sh": "new", "new.txt": "new" });
  expect(git(dir, "ls-tree", "--format=%(objectmode) %(path)", tree)).toBe("100644 new.txt\n100755 run.sh");
});

test("a file can take a folder's place, and a folder a file's", async () => {
  const { repository, commit } = checkoutWith({ "a/inner": "", b: "" });
  expect(await repository.listFiles(await repository.editTree(commit, { a: "", "b/inner": "" }))).toEqual([
    "a",
    "b/inner",
  ]);
});

test.each([".git/hooks/pre-commit", "../outside", "/absolute"])(
  "an edit of %s is refused, not dropped",
  async (file) => {
    const { repository, commit } = checkoutWith({});
    await expect(repository.editTree(commit, { [file]: "x" })).rejects.toThrow(file);
  },
);

test("a merge names its conflicts", async () => {
  const { repository, commit } = checkoutWith({ "a b": "base\n", c: "base\n" });
  const [ours, theirs] = await Promise.all([
    repository.commitEdits(commit, { "a b": "ours\n" }, "ours"),
    repository.commitEdits(commit, { "a b": "theirs\n", c: "theirs\n" }, "theirs"),
  ]);
  const { tree, conflicts } = await repository.merge(ours, theirs);
  expect([conflicts, await repository.readFile(tree, "c")]).toEqual([["a b"], "theirs\n"]);
  expect(await repository.mergeBase(ours, theirs)).toBe(commit);
});

test("a name that looks like an option resolves to nothing", async () => {
  const { repository, commit } = checkoutWith({});
  expect(await Promise.all(["main", "--all", "nowhere"].map((name) => repository.resolve(name)))).toEqual([
    commit,
    undefined,
    undefined,
  ]);
});

test("a replace ref does not change what a commit holds", async () => {
  const { repository, commit, dir } = checkoutWith({ a: "real" });
  git(dir, "replace", commit, await repository.commit(await repository.editTree(commit, { a: "swapped" }), [], "swap"));
  expect(await repository.readFile(commit, "a")).toBe("real");
});

test("the checkout's hooks, filters and diff drivers never run, and it is left as it was", async () => {
  const { repository, commit, dir } = checkoutWith({ ".gitattributes": "* filter=x diff=x\n", a: "old\n" });
  const ran = path.join(folderWith(), "ran");
  const script = `#!/bin/sh\ntouch ${ran}\n`;
  write(dir, {
    ".git/hooks/post-index-change": script,
    ".git/hooks/reference-transaction": script,
    ".git/planted": script,
  });
  for (const key of ["filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external", "core.fsmonitor"]) {
    git(dir, "config", key, path.join(dir, ".git/planted"));
  }
  const next = await repository.commitEdits(commit, { a: "new\n" }, "edit");
  expect(await repository.diff(commit, next)).toContain("-old\n+new");
  expect([existsSync(ran), await repository.resolve("HEAD")]).toEqual([false, commit]);
});

test("a repository that borrows objects keeps its own to itself", async () => {
  const { repository, commit } = checkoutWith({ a: "old" });
  const borrower = Repository.create(folderWith(), repository);
  const next = await borrower.commitEdits(commit, { a: "new" }, "edit");
  expect([await borrower.contains(next, commit), await repository.resolve(next)]).toEqual([true, undefined]);
});
