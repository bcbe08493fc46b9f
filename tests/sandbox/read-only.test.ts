import { existsSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { folderWith, read, sandbox } from "./support.ts";

test("a read-only path cannot be written, removed or moved aside, and its neighbours can", async () => {
  const { sh, place } = await sandbox({ files: { ".github/ci.yml": "ci", "a/b/old.test.js": "old", "a/b/other": "" } });
  const attempts =
    "echo x >.github/ci.yml; touch .github/new; rm -rf .github .git; echo x >.git; mv a z; mv a/b a/z; ln a/b/old.test.js hard; echo x >hard";
  await sh(`${attempts}; echo x >a/b/old.test.js; echo new >a/b/other`, { readOnly: [".github", "a/b/old.test.js"] });
  expect(readdirSync(path.join(place.tree, ".github"))).toEqual(["ci.yml"]);
  const files = [".github/ci.yml", ".git", "a/b/old.test.js", "a/b/other"];
  expect(files.map((file) => read(place.tree, file))).toEqual(["ci", "gitdir: nowhere\n", "old", "new\n"]);
});

test("a folder stays read-only when a file in it is listed too", async () => {
  const { says } = await sandbox({ files: { "a/b/c": "" } });
  expect(await says("touch a/b/new", { readOnly: ["a/b/c", "a"] })).toContain("Read-only file system");
});

test('"." is the whole tree, and not HOME', async () => {
  const { says } = await sandbox();
  expect(await says("touch ~/note && touch new", { readOnly: ["."] })).toMatch(/'new': Read-only file system/);
});

test("a read-only path that does not exist cannot be left behind, as a folder or behind a link", async () => {
  const { says, place } = await sandbox();
  const script =
    "mkdir -p .github/workflows docs real; touch .github/workflows/x docs/kept docs/locked real/x; ln -s real via";
  expect(await says(script, { readOnly: [".github", "docs/locked", "via/x"] })).toBe(
    "[pdlc undid the changes to read-only paths: .github, docs/locked, via]",
  );
  expect(readdirSync(place.tree, { recursive: true, encoding: "utf8" }).toSorted()).toEqual([
    ".git",
    "docs",
    "docs/kept",
    "real",
    "real/x",
  ]);
});

test.each([
  [".github", ".github"],
  ["a", "a/secret"],
  [".git", ".github"],
])("a link planted at %s shows nothing of the host", async (link, readOnly) => {
  const host = folderWith({ secret: "dummy" });
  const { sh, place } = await sandbox();
  rmSync(path.join(place.tree, link), { force: true });
  symlinkSync(host, path.join(place.tree, link));
  const { output } = await sh(`cat ${link}/secret ${host}/secret; echo ran`, { readOnly: [readOnly] });
  expect(output).toMatch(/No such file.*\n.*No such file.*\nran\n$/);
  expect(readdirSync(host)).toEqual(["secret"]);
});

test("a read-only path that is a link keeps its target, and what it leads to in the tree is read-only", async () => {
  const { sh, place } = await sandbox({ files: { "config/ci.yml": "ci" } });
  symlinkSync("config", path.join(place.tree, ".github"));
  await sh("echo x >.github/ci.yml; rm .github; mkdir .github; echo x >.github/ci.yml", { readOnly: [".github"] });
  expect([readlinkSync(path.join(place.tree, ".github")), read(place.tree, ".github/ci.yml")]).toEqual([
    "config",
    "ci",
  ]);
});

test("a command with read-only paths never runs beside another that can write the tree", async () => {
  const { sh, place } = await sandbox();
  const step = (name) => `echo ${name} >>order; sleep 0.1; echo ${name} >>order`;
  await Promise.all([sh(step("a")), sh(step("b"), { readOnly: [".github"] }), sh(step("c"))]);
  expect(read(place.tree, "order")).toBe("a\na\nb\nb\nc\nc\n");
});

test("other commands in one tree do run side by side", async () => {
  const { sh } = await sandbox();
  const meet = (mine, theirs) => sh(`touch ${mine}; until [ -e ${theirs} ]; do sleep 0.01; done`);
  expect(await Promise.all([meet("a", "b"), meet("b", "a")])).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
});

test("a read-only path outside the tree is a fault, and the command does not run", async () => {
  const { sh, place } = await sandbox();
  await expect(sh("touch ran", { readOnly: ["../elsewhere"] })).rejects.toThrow("is not in the tree");
  expect(existsSync(path.join(place.tree, "ran"))).toBe(false);
});
