import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { write } from "../sandbox/support.ts";
import { checkoutWith, commitAll, git } from "./support.ts";

test("an edited tree is the very one that git makes, and git finds no fault in its commit", async () => {
  const before = { "a.b": "1", "a/b": "2", a0: "3", file: "4", "folder/x/y": "5", "last/one": "6", "é/z": "7" };
  const { dir, repository, commit } = checkoutWith(before);
  const gone = { file: null, "folder/x/y": null, "last/one": null, "a.b/never": null, a: null };
  const made = { "file/inside": "8", folder: "9", "a-/c": "", "é/😀": "x".repeat(300_000), "é/\uffee": "10" };
  const edited = await repository.commitEdits(commit, { ...gone, ...made }, "Edit\0\n\nAll of it.\n");

  for (const name of ["file", "folder", "last"]) rmSync(path.join(dir, name), { recursive: true });
  write(dir, made);
  git(dir, "config", "core.fileMode", "false");
  expect(await repository.treeOf(edited)).toBe(git(dir, "rev-parse", `${commitAll(dir)}^{tree}`));
  expect(Object.fromEntries(await repository.readFiles(edited, Object.keys(made)))).toEqual(made);
  expect(git(dir, "fsck", "--strict", "--no-dangling")).toBe("");
  expect(git(dir, "log", "-1", "--format=%an %P %s", edited)).toBe(`pdlc ${commit} Edit`);
});

test("paths that git forbids, and parents that do not exist, are refused", async () => {
  const { repository, commit } = checkoutWith({ a: "1" });
  for (const file of ["", "/a", "a/", "a//b", "../a", "a/./b", ".git/config", "a/.GIT", ".git. /x", "a\\git~1", "a\0b"])
    await expect(repository.editTree(commit, { [file]: "x" }), file).rejects.toThrow("Ignoring path");
  await expect(repository.commit(commit, ["1".repeat(40)], "Orphan")).rejects.toThrow("not a commit");
});
