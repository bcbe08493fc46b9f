import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, stat, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { definitions } from "../../src/agents/definitions.ts";
import { masker } from "../../src/core/mask.ts";
import { editTools, readTools, runTool } from "../../src/agents/tools/index.ts";
import { replaceOnce } from "../../src/agents/tools/replace.ts";
import { Repository } from "../../src/git/repository.ts";
import { openSandbox } from "../../src/sandbox/bubblewrap.ts";
import { citationFault } from "../../src/steps/citations.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { call, finish } from "../fakes/claude/index.ts";
import { inOrder, setUp } from "./harness.ts";

const PROTECTED = [".github", ".pdlc"];
const SECRET = "dummy-secret-0123456789";
let scratch;
let workspace;
let tools;

const onHost = (file) => path.join(workspace.worktree.dir, file);
const use = (name, input) =>
  tools.find((tool) => tool.name === name).run(input, { signal: new AbortController().signal, mask: masker([SECRET]) });
const text = async (name, input) => (await use(name, input)).text;
const error = (words) => ({ text: expect.stringContaining(words), isError: true });

beforeAll(async () => {
  scratch = await mkdtemp(path.join(tmpdir(), "pdlc-tools-"));
  const repository = Repository.create(path.join(scratch, "repository"));
  const tree = await repository.editTree(undefined, {
    ".gitignore": "ignored/\n",
    ".github/ci.yml": "on: push\n",
    ".pdlc/specs/1-tax/design.md": "tax = 7\n",
    "ignored/tracked.txt": "kept on purpose\n",
    "src/cart.js": "export const total = 1;\nexport const tax = 2;\n",
    "src/deep/größe.ts": "export const size = 3;\n",
  });
  const commit = await repository.commit(tree, [], "Start the shop");
  const runner = await openSandbox({ env: [], paths: [], ports: [], commandMinutes: 1 }, { PATH: process.env.PATH });
  workspace = await Workspace.create(repository, commit, runner, scratch);
  tools = [
    ...readTools(async () => workspace),
    ...editTools(async () => workspace, { protectedPaths: PROTECTED }),
    runTool(async () => workspace, { readOnly: PROTECTED }),
  ];
});
afterAll(() => rm(scratch, { recursive: true, force: true }));

describe("read", () => {
  it("numbers lines, takes ranges and lists folders", async () => {
    expect(await text("read", { path: "src/cart.js" })).toBe("1\texport const total = 1;\n2\texport const tax = 2;");
    expect(await text("read", { path: `${workspace.root}/src/cart.js`, from: 2, to: 9 })).toMatch(/^2\t[^\n]*$/);
    expect(await text("read", { path: "src" })).toBe("cart.js\ndeep/\n");
  });

  it("shows a file from Windows like a clean one", async () => {
    await writeFile(onHost("windows.txt"), "\uFEFFone\r\n\r\ntwo");
    expect(await text("read", { path: "windows.txt" })).toBe("1\tone\n2\t\n3\ttwo");
  });

  it("gives the numbers that citations are checked against", async () => {
    const content = "\uFEFFone\rmore\r\ntwo\nthree\r\n";
    await writeFile(onHost("mixed.txt"), content);
    expect(await text("read", { path: "mixed.txt", from: 2 })).toBe("2\ttwo\n3\tthree");
    expect(citationFault({ file: "mixed.txt", start: 2, end: 3, quote: "two\nthree" }, content)).toBeUndefined();
  });

  it("pages a long file without losing a line, and cuts a long line after masking it", async () => {
    const lines = Array.from({ length: 3000 }, (_, index) => `line ${index + 1} ${"x".repeat(30)}`);
    await writeFile(onHost("long.txt"), lines.join("\n"));
    const seen = [];
    for (let from = 1; from; ) {
      const page = await text("read", { path: "long.txt", from });
      seen.push(...page.matchAll(/^\d+\t(.*)$/gm));
      from = Number(/go on from (\d+)/.exec(page)?.[1]);
    }
    expect(seen.map((match) => match[1])).toEqual(lines);
    await writeFile(onHost("wide.txt"), `${"x".repeat(1990)}${SECRET}${"y".repeat(2_000_000)}\nnext\n`);
    expect(await text("read", { path: "wide.txt" })).toMatch(/^1\tx{1990}\*\*\*y+…\n\[2 lines in all; go on from 2\]$/);
  });

  it("says why it cannot read", async () => {
    await writeFile(onHost("blob.bin"), Buffer.from([1, 0, 2]));
    await writeFile(path.join(scratch, "outside.txt"), "private");
    await symlink(path.join(scratch, "outside.txt"), onHost("link-out"));
    expect(await use("read", { path: "blob.bin" })).toEqual(error("binary"));
    expect(await use("read", { path: "nothing.js" })).toEqual(error("does not exist"));
    expect(await use("read", { path: "link-out" })).toEqual(error("outside the repository"));
    expect(await use("read", { path: "src/cart.js", from: 3 })).toEqual(error("only 2 lines"));
    expect(await use("read", { path: "src/cart.js", from: 2 ** 53 - 1 })).toEqual(error("only 2 lines"));
    expect(await use("read", { path: "a\0b" })).toEqual(error("NUL"));
    expect(await use("read", { file: "a" })).toEqual(error("path"));
  });
});

describe("search", () => {
  it("finds lines in tracked and new files, but not in ignored ones", async () => {
    await writeFile(onHost("new.js"), "const tax = 9;\r\n");
    await writeFile(onHost("ignored/built.js"), "const tax = 8;\n");
    expect((await text("search", { pattern: "tax = \\d" })).split("\n").sort()).toEqual([
      "new.js:1:const tax = 9;",
      "src/cart.js:2:export const tax = 2;",
    ]);
    expect(await text("search", { pattern: "on purpose" })).toBe("ignored/tracked.txt:1:kept on purpose");
    expect(await text("search", { pattern: "--no-such-text" })).toBe("Nothing found.");
    expect((await use("search", { pattern: "(" })).isError).toBe(true);
  });

  it.each(["src", "src/**/*.{js,ts}", "./src/*"])("lists the files under %s", async (glob) => {
    expect(await text("search", { path: glob })).toBe("src/cart.js\nsrc/deep/größe.ts");
  });

  it("leaves .pdlc out unless the path names it", async () => {
    for (const path of [undefined, ".", "./", "*.md", "**/*.md"]) {
      expect(await text("search", { pattern: "tax = 7", path })).toBe("Nothing found.");
      expect(await text("search", { path })).not.toContain(".pdlc");
    }
    expect(await text("search", { pattern: "tax", path: ".pdlc" })).toBe(".pdlc/specs/1-tax/design.md:1:tax = 7");
  });

  it("says when it leaves matches out", async () => {
    await writeFile(onHost("many.txt"), "needle\n".repeat(200_000));
    expect(await text("search", { pattern: "needle" })).toMatch(/:120:needle\n\[only the first 120/);
  });
});

describe("edit and write", () => {
  it.each(["a b/$(x) 'q'.txt", "-n", "-", "日本/語.md"])("writes, edits and reads %s", async (file) => {
    expect(await use("write", { path: `./${file}`, content: "one\n" })).toMatchObject({ edited: file });
    expect(await use("edit", { path: file, old: "one", new: "$& é" })).toMatchObject({ edited: file });
    expect(await readFile(onHost(file), "utf8")).toBe("$& é\n");
    expect(await text("read", { path: file })).toBe("1\t$& é");
  });

  it("makes or overwrites a plain file in one sandbox, and keeps its mode", async () => {
    const exec = vi.spyOn(workspace, "exec");
    onTestFinished(() => exec.mockRestore());
    await writeFile(onHost("plain.sh"), "a longer text\n", { mode: 0o755 });
    for (const file of ["plain.sh", "made/new.sh"]) {
      exec.mockClear();
      expect(await use("write", { path: file, content: "short\n" })).toMatchObject({ edited: file });
      expect(exec).toHaveBeenCalledTimes(1);
      expect(await readFile(onHost(file), "utf8")).toBe("short\n");
    }
    expect((await stat(onHost("plain.sh"))).mode & 0o100).toBe(0o100);
  });

  it("judges a link to an existing file by where it leads", async () => {
    await writeFile(onHost("target.txt"), "old\n");
    await mkdir(onHost("nested/.git"), { recursive: true });
    await writeFile(onHost("nested/.git/config"), "old\n");
    await symlink("target.txt", onHost("to-target"));
    await symlink(".github/ci.yml", onHost("to-workflow"));
    await symlink("nested/.git/config", onHost("to-git"));
    const write = (file) => use("write", { path: file, content: "new\n" });
    expect(await write("to-target")).toMatchObject({ edited: "target.txt" });
    expect(await write("to-workflow")).toEqual(error("cannot change .github"));
    expect(await write("to-git")).toEqual(error("Git's own"));
    expect(await readFile(onHost("target.txt"), "utf8")).toBe("new\n");
    expect(await readFile(onHost("nested/.git/config"), "utf8")).toBe("old\n");
  });

  it("keeps line ends, the mode and every other byte of a large file", async () => {
    const around = (middle) => Buffer.from(`\xEF\xBB\xBF${"caf\xE9\r\n".repeat(300_000)}${middle}\r\nend`, "latin1");
    await writeFile(onHost("big.sh"), around("one\r\ntwo"), { mode: 0o755 });
    await use("edit", { path: "big.sh", old: "one\ntwo", new: "1\n2\n3" });
    expect((await readFile(onHost("big.sh"))).equals(around("1\r\n2\r\n3"))).toBe(true);
    await use("write", { path: "big.sh", content: "a\nb\n" });
    expect(await readFile(onHost("big.sh"), "utf8")).toBe("a\r\nb\r\n");
    expect((await stat(onHost("big.sh"))).mode & 0o100).toBe(0o100);
  });

  it("edits a CRLF file as it does an LF one", () => {
    const piece = fc.string({ unit: fc.constantFrom("a", "é", "\n", " ") });
    const crlf = (plain) => plain.replaceAll("\n", "\r\n");
    const property = fc.property(piece, piece, piece, piece, piece, (before, left, right, after, replacement) => {
      const old = `${left}@${right}`;
      const edited = replaceOnce(Buffer.from(crlf(`\n${before}${old}${after}`)), old, replacement);
      expect(edited.toString()).toBe(crlf(`\n${before}${replacement}${after}`));
    });
    fc.assert(property, { seed: 7 });
  });

  it("refuses what it cannot do exactly", async () => {
    const edit = (old, file = "src/cart.js") => use("edit", { path: file, old, new: "x" });
    expect(await edit("export const")).toEqual(error("lines 1 and 2"));
    expect(await edit("missing")).toEqual(error("not in the file"));
    expect(await edit("")).toEqual(error("use write"));
    expect(await edit("a", "none.js")).toEqual(error("does not exist"));
    expect(await use("write", { path: "src", content: "" })).toEqual(error("not a file"));
    expect((await use("write", { path: "src/cart.js/x", content: "" })).isError).toBe(true);
  });

  it("refuses protected paths however they are spelt", async () => {
    await symlink(".github", onHost("ci"));
    for (const file of [".github/ci.yml", "src/../.github/x", "ci/ci.yml", ".GitHub/x", ".pdlc/config.yml", ".pdlc"]) {
      expect(await use("write", { path: file, content: "x" })).toEqual(error("describe it in your result"));
    }
    expect(await use("edit", { path: "ci/ci.yml", old: "push", new: "x" })).toEqual(error("cannot change .github"));
    expect(await use("write", { path: "src/.git/config", content: "x" })).toEqual(error("Git's own"));
    expect(await use("write", { path: "../x", content: "x" })).toEqual(error("outside"));
    expect(await readFile(onHost(".github/ci.yml"), "utf8")).toBe("on: push\n");
    expect(existsSync(onHost(".pdlc/config.yml"))).toBe(false);
    expect(await use("write", { path: ".github-notes.md", content: "" })).toMatchObject({ edited: ".github-notes.md" });
  });
});

describe("run", () => {
  it("gives plain output and the exit code", async () => {
    expect(await use("run", { command: "printf '\\033[31mred\\033[0m\\n'; exit 3" })).toEqual({
      text: "red\n[exit code 3]",
      isError: true,
    });
    expect(await use("run", { command: `: ${"x".repeat(200_000)}` })).toEqual(error("Must be under"));
  });

  it("can read git but change neither it nor a protected path", async () => {
    expect(await use("run", { command: "git log --format=%s" })).toEqual({ text: "Start the shop" });
    expect(await use("run", { command: "git add -A" })).toEqual(error("Read-only"));
    expect(await use("run", { command: "echo x > .github/ci.yml" })).toEqual(error("Read-only"));
  });
});

describe("an agent with these tools", () => {
  it("spends at most 1,700 bytes on their definitions", () => {
    expect(JSON.stringify(definitions(tools, z.object({})).slice(0, -1)).length).toBeLessThanOrEqual(1700);
  });

  it("reads, then edits, tests and finishes, in two requests", async () => {
    await mkdir(onHost("lib"));
    await writeFile(onHost("lib/rate.cjs"), "module.exports = 1;\n");
    const { run, claude } = await setUp(
      inOrder(
        [call("read", { path: "lib/rate.cjs" })],
        [
          call("edit", { path: "lib/rate.cjs", old: "1", new: "2" }),
          call("run", { command: `node -e 'assert.equal(require("./lib/rate.cjs"), 2)'` }),
          finish({ summary: "Doubled" }),
        ],
      ),
    );
    expect(await run({ tools })).toEqual({ kind: "done", result: { summary: "Doubled" } });
    expect(claude.requests.map(({ results }) => results[0]?.text)).toEqual([undefined, "1\tmodule.exports = 1;"]);
  });
});
