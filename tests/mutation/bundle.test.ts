import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";
import { settings as config } from "../../rolldown.config.mjs";

test("every parser loads from a bundle that has no node_modules", async () => {
  const dir = mkdtempSync(join(tmpdir(), "pdlc-parsers-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  await build({ ...config, input: { mutants: "src/evidence/mutants.ts" }, output: { dir, minify: true } });
  const sources = {
    "a.js": "a = 1",
    "a.ts": "a = 1",
    "a.tsx": "a = 1",
    "a.py": "a = 1",
    "a.go": "package a; const a = 1",
    "a.java": "class A { int a = 1; }",
    "a.rs": "const A: u8 = 1;",
  };
  writeFileSync(join(dir, "package.json"), '{"type":"module"}');
  writeFileSync(
    join(dir, "try.js"),
    `import { planMutants } from "./mutants.js";
     const files = Object.entries(${JSON.stringify(sources)}).map(([path, text]) => ({ path, text, lines: new Set([1]) }));
     console.log(JSON.stringify((await planMutants(files, "")).map(({ file, text }) => [file, text])));`,
  );
  const planted = JSON.parse(execFileSync(process.execPath, ["try.js"], { cwd: dir, env: {}, encoding: "utf8" }));
  expect(new Map(planted)).toEqual(
    new Map(Object.entries(sources).map(([path, text]) => [path, text.replace("1", "2")])),
  );
});
