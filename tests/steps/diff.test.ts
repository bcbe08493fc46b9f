import { chmodSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { diffParts, hunkTest, unreadFiles } from "../../src/steps/diff.ts";
import { ODD_NAMES } from "../git/support.ts";
import { checkout } from "../support/repository.ts";

test("critics are shown every changed file, whatever its name or bytes, or are told that it is left out", async () => {
  const { dir, commit, main, repository } = checkout({ "q.sql": "-- a\nselect 1;\n", run: "true\n" });
  const names = [...ODD_NAMES, "a b/c.js", "own.lock"];
  chmodSync(path.join(dir, "run"), 0o755);
  symlinkSync("q.sql", path.join(dir, "link"));
  const to = commit({
    ...Object.fromEntries(names.map((name, index) => [name, `body ${index};\n`])),
    "q.sql": "++ b/other\nselect 1;\n",
    "quiet.js": "/* \0 */ hidden();\n",
    "logo.png": "\0PNG",
    "tool.wasm": "\0asm",
    "yarn.lock": "resolved\n",
  });
  const range = { from: main, to };

  const {
    parts: [shown],
  } = await diffParts(repository, [range], (file) => !file.startsWith('"'));
  for (const index of names.keys()) expect(shown).toContain(`1\t+body ${index};\n`);
  expect(shown).toContain("=== q.sql\n\t--- a\n1\t+++ b/other\n2\t select 1;\n");
  expect(shown).toContain("hidden();");
  expect(shown).toContain("=== link (new; a link)\n1\t+q.sql\n");
  expect(shown).toContain("=== run (executable)\n");
  expect(shown).toContain("=== logo.png (new; binary, not shown)\n");
  expect(shown).toContain("=== yarn.lock (new; a lockfile, not shown)\n");

  expect(await unreadFiles(repository, range, true)).toEqual(["tool.wasm"]);
  expect(await unreadFiles(repository, range, false)).toEqual(["tool.wasm", "yarn.lock"]);

  const isInDiff = await hunkTest(repository, range);
  expect(names.filter((name) => !isInDiff(name, 1, 1))).toEqual([]);
  expect([isInDiff("q.sql", 1, 2), isInDiff("q.sql", 2, 3)]).toEqual([true, false]);
});
