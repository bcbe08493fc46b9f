import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Worktree } from "../../src/git/worktree.ts";
import { folderWith, read, write } from "../sandbox/support.ts";
import { checkoutWith, commitAll, git, ODD_NAMES, worktreeWith } from "./support.ts";

const changes = async ({ repository, commit, worktree }, keep?) =>
  (await repository.changedFiles(commit, await worktree.snapshot(keep))).map((file) => `${file.status} ${file.path}`);

test("a snapshot has the edits, under any name, less what is ignored or not kept", async () => {
  const made = await worktreeWith({ ".gitignore": "out/\n", edited: "old", gone: "", locked: "old" });
  write(made.worktree.dir, {
    edited: "new",
    locked: "new",
    "out/build": "",
    ...Object.fromEntries(ODD_NAMES.map((name) => [name, ""])),
  });
  rmSync(path.join(made.worktree.dir, "gone"));
  const expected = [...ODD_NAMES.map((name) => `added ${name}`), "deleted gone", "modified edited"];
  expect((await changes(made, (file) => file !== "locked")).toSorted()).toEqual(expected.toSorted());
});

test("a file may become a folder, and a folder a file", async () => {
  const made = await worktreeWith({ a: "", "b/inner": "" });
  for (const name of ["a", "b"]) rmSync(path.join(made.worktree.dir, name), { recursive: true });
  write(made.worktree.dir, { "a/inner": "", b: "" });
  expect(await changes(made)).toEqual(["deleted a", "added a/inner", "added b", "deleted b/inner"]);
});

test("a file that is not kept cannot be pushed out by one that is", async () => {
  const made = await worktreeWith({ "locked/ci.yml": "" });
  rmSync(path.join(made.worktree.dir, "locked"), { recursive: true });
  write(made.worktree.dir, { locked: "" });
  expect(await changes(made, (file) => !file.startsWith("locked/"))).toEqual([]);
});

test("a folder swapped for a link out of the tree is recorded as a link, and is never read or written through", async () => {
  const host = folderWith({ "a.js": "dummy" });
  const made = await worktreeWith({ "src/a.js": "code" });
  const swap = () => {
    rmSync(path.join(made.worktree.dir, "src"), { recursive: true });
    symlinkSync(host, path.join(made.worktree.dir, "src"));
  };
  swap();
  await made.worktree.checkout(
    await made.repository.commitEdits(made.commit, { "src/a.js": "new", "src/b.js": "" }, "edit"),
  );
  await made.worktree.checkout(made.commit);
  expect([readdirSync(host), read(host, "a.js"), read(made.worktree.dir, "src/a.js")]).toEqual([
    ["a.js"],
    "dummy",
    "code",
  ]);
  swap();
  expect(await changes(made)).toEqual(["added src", "deleted src/a.js"]);
});

test("a nested repository is left out, and nothing planted in it runs", async () => {
  const made = await worktreeWith({ "src/a.js": "", file: "" });
  const ran = path.join(folderWith(), "ran");
  rmSync(path.join(made.worktree.dir, "file"));
  for (const folder of ["nested", "src", "file"].map((name) => path.join(made.worktree.dir, name))) {
    write(folder, { ".gitattributes": "* filter=x\n", added: "" });
    git(folder, "init", "-q");
    commitAll(folder);
    git(folder, "config", "core.fsmonitor", `touch ${ran}`);
    git(folder, "config", "filter.x.clean", `touch ${ran}`);
    write(folder, { added: "edited" });
  }
  expect(await changes(made)).toEqual(["deleted file", "added src/.gitattributes", "added src/added"]);
  await (await made.worktree.copyTo(folderWith())).checkout(made.commit);
  expect(existsSync(ran)).toBe(false);
});

test("a repository planted in a submodule's folder is neither run nor recorded", async () => {
  const { repository, dir, commit: first } = checkoutWith({ a: "" });
  git(dir, "update-index", "--add", "--cacheinfo", `160000,${first},vendor`);
  git(dir, "commit", "-qm", "submodule");
  const commit = git(dir, "rev-parse", "HEAD");
  const worktree = await Worktree.create(repository, folderWith(), commit);
  const [vendor, ran] = [path.join(worktree.dir, "vendor"), path.join(folderWith(), "ran")];
  write(vendor, { ".gitattributes": "* filter=x\n", b: "" });
  git(vendor, "init", "-q");
  commitAll(vendor);
  git(vendor, "config", "filter.x.clean", `touch ${ran}`);
  write(vendor, { b: "edited" });
  expect(await changes({ repository, commit, worktree })).toEqual([]);
  expect(existsSync(ran)).toBe(false);
});

test("the source repository's filters and hooks do not run in a worktree", async () => {
  const { repository, commit, dir } = checkoutWith({ ".gitattributes": "* filter=x\n", a: "old" });
  const ran = path.join(folderWith(), "ran");
  for (const key of ["filter.x.clean", "filter.x.smudge"]) git(dir, "config", key, `touch ${ran}`);
  write(dir, { ".git/hooks/post-index-change": `#!/bin/sh\ntouch ${ran}\n` });
  const worktree = await Worktree.create(repository, folderWith(), commit);
  write(worktree.dir, { a: "new" });
  expect([await changes({ repository, commit, worktree }), existsSync(ran)]).toEqual([["modified a"], false]);
});

test("a name that git cannot record does not lose the other edits", async () => {
  const made = await worktreeWith({ a: "old" });
  write(made.worktree.dir, { a: "new", "x/.GIT/config": "", "git~1/y": "" });
  expect(await changes(made)).toEqual(["modified a"]);
});

test("a copy has the ignored files and links, and goes its own way", async () => {
  const made = await worktreeWith({ ".gitignore": "modules/\n", a: "old" });
  mkdirSync(path.join(made.worktree.dir, "modules"));
  symlinkSync("/pdlc/work/a", path.join(made.worktree.dir, "modules/link"));
  const copy = await made.worktree.copyTo(folderWith());
  write(copy.dir, { a: "new" });
  expect(readlinkSync(path.join(copy.dir, "modules/link"))).toBe("/pdlc/work/a");
  expect([await changes(made), await changes({ ...made, worktree: copy })]).toEqual([[], ["modified a"]]);
  expect(git(copy.dir, "rev-parse", "HEAD")).toBe(made.commit);
});

test("a copy does not write through a link at .git", async () => {
  const host = folderWith({ victim: "kept" });
  const { worktree } = await worktreeWith({});
  rmSync(path.join(worktree.dir, ".git"));
  symlinkSync(path.join(host, "victim"), path.join(worktree.dir, ".git"));
  await worktree.copyTo(folderWith());
  expect(read(host, "victim")).toBe("kept");
});
