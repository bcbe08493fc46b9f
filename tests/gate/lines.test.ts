import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { readChange } from "../../src/evidence/change.ts";
import { addedConflictMarkers, addedSecrets } from "../../src/gate/leaks.ts";
import { findPragmas } from "../../src/gate/pragmas.ts";
import { checkout } from "../support/repository.ts";

const noise = createHash("sha512").update("pdlc").digest("base64").replace(/\W/g, "");
const adding = (path, text, removed = []) => [
  { path, removed, added: text.split("\n").map((row, index) => ({ line: index + 1, text: row })) },
];
const keyHeader = ["-----BEGIN", "EC PRIVATE", "KEY-----"].join(" ");

describe("secrets", () => {
  it.each([
    [`token = "ghp_${noise.slice(0, 36)}"`, "a GitHub token"],
    [`KEY=sk-ant-api03-${noise}`, "an Anthropic key"],
    [`${keyHeader}\n${noise.slice(0, 64)}`, "a private key"],
    [`{"private_key": "${keyHeader}\\n${noise.slice(0, 64)}"}`, "a private key"],
  ])("are named by kind, and never repeated", (text, kind) => {
    expect(addedSecrets(adding("a", text))).toEqual([{ text: `This line adds ${kind}.`, file: "a", line: 1 }]);
  });

  it("are not placeholders, mentions, or what only moved", () => {
    const token = `ghp_${noise.slice(0, 36)}`;
    const text = [`ghp_${"x".repeat(36)}`, `AKIA${"IOSFODNN7"}EXAMPLE`, `startsWith("${keyHeader}")`, token].join("\n");
    expect(addedSecrets(adding("a", text, [token]))).toEqual([]);
  });
});

it("finds a conflict marker, but not a heading's underline or a fenced example", () => {
  const marker = `${"<".repeat(7)} HEAD`;
  expect(addedConflictMarkers(adding("a.md", `Title\n=======\n${marker}`))).toMatchObject([{ line: 3 }]);
  expect(addedConflictMarkers(adding("a.md", `\`\`\`\n${marker}\n\`\`\``))).toEqual([]);
});

describe("a pragma hides", () => {
  it.each([
    ["a\n/* v8 ignore start */\nb\n/* v8 ignore stop */\nc", [2, 4]],
    ["a\n/* c8 ignore next 2 */\nb\nc\nd", [2, 4]],
    ["/* istanbul ignore next */\nfunction a() {\n  b;\n}\nc", [1, 4]],
    ["a\n/* istanbul ignore file */\nb", [1, 3]],
    ["def a():  # pragma: no cover\n    b\n\n    c\nd", [1, 4]],
    ["  @Generated\n  int a() {\n    b;\n  }\n  c", [1, 4]],
    ["#[coverage(off)]\nfn a() {\n    b\n}\nfn c() {}", [1, 4]],
  ])("%j", (text, range) => {
    expect(findPragmas(text).map((pragma) => pragma.range)).toEqual([range]);
  });

  it("nothing, when it only looks like one", () => {
    expect(findPragmas("  @GeneratedValue\n  long id;\nconst options = { coverage: ignored };")).toEqual([]);
  });
});

it("reads a diff with odd names, moves, binary files and lines that look like headers", async () => {
  const long = "one\ntwo\nthree\nfour\nfive\n";
  const repo = checkout({ "old.js": long, "gone.js": "x\n" });
  const head = repo.commit({
    "old.js": null,
    "gone.js": null,
    'né\t"w".js': `${long}six\r\n`,
    "b.js": "\0",
    "a.patch": "++ b/x\n@@ -1 +9 @@\ndiff --git a b\n",
  });
  const { files } = await readChange(repo.repository, repo.main, head);
  expect(files).toMatchObject([
    { path: "a.patch", was: undefined, added: [{ line: 1, text: "++ b/x" }, { line: 2 }, { line: 3 }] },
    { path: "b.js", binary: true },
    { path: "gone.js", deleted: true, removed: ["x"] },
    { path: 'né\t"w".js', was: "old.js", added: [{ line: 6, text: "six" }] },
  ]);
});
