import { expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.ts";
import { executableLines, inlineTestRanges } from "../../src/evidence/syntax.ts";

test.each([
  [
    "a.js",
    '#!/usr/bin/env node\n"use strict";\n// note\nimport a from "a";\nexport { a };\nexport * from "b";\nexport default a;',
  ],
  [
    "a.ts",
    'export interface A { n: 1 }\nexport type B = A[];\nexport type * from "c";\ndeclare const d: 1;\nexport {};',
  ],
  ["a.ts", "export namespace N {\n  export type T = 1;\n}\nnamespace M { interface I {} }"],
  ["a.py", '"""Doc."""\nfrom a import b\n__all__ = ["b"]\nif TYPE_CHECKING:\n    import c\nT = TypeVar("T")'],
  [
    "a.py",
    '@dataclass\nclass A(Protocol):\n    n: int\n    @property\n    def f(self) -> int:\n        """Doc."""\n        ...',
  ],
  ["a.go", 'package a\nimport "errors"\ntype A interface{ F() }\nconst N = 1\nvar ErrA = errors.New("a")'],
  ["A.java", "package a;\nimport b.C;\n@Deprecated\ninterface A { int N = 1; int f(); }"],
  ["a.rs", "//! Doc\npub mod a;\npub use a::B;\n#[derive(Debug)]\nstruct C { n: u8 }\ntrait D { fn f(&self); }"],
  ["a.ts", ""],
])("nothing runs in %s: %j", async (path, text) => {
  expect(await executableLines(path, text)).toEqual(new Set());
});

test.each([
  ["a.ts", "type A = 1;\nexport function f(): A {\n  // note\n\n  return 1;\n}", [2, 5]],
  ["a.jsx", "\uFEFF// note\r\nexport default () => <p>hi</p>;\r\n", [2]],
  ["a.py", 'def f():\n    """Doc\n    more."""\n    return 1\nN = 2', [1, 4, 5]],
  ["a.go", "package a\nfunc F() {\n\t// note\n\tg()\n}", [2, 4]],
  ["A.java", "interface A {\n  int f();\n  default int g() {\n    return f();\n  }\n}", [3, 4]],
  ["a.rs", "use a::b;\nfn f() -> u8 {\n    b()\n}", [2, 3]],
  ["a.js", "// note\nif (a { b(", [2]],
])("the lines that run in %s", async (path, text, lines) => {
  expect(await executableLines(path, text)).toEqual(new Set(lines));
});

test("has no answer for a language with no parser", async () => {
  expect(await executableLines("a.rb", "puts 1")).toBeUndefined();
});

test("reads deep nesting, and refuses a file past the limit", async () => {
  expect(await executableLines("a.js", `a = ${"[".repeat(20_000)}${"]".repeat(20_000)}`)).toEqual(new Set([1]));
  await expect(executableLines("a.js", " ".repeat(LIMITS.sourceBytes + 1))).rejects.toThrow("a.js is larger than");
});

test.each([
  ["a.rs", "fn f() {}\n#[cfg(test)]\n// note\nmod tests {\n  #[test]\n  fn t() {}\n}\nfn g() {}", [[2, 7]]],
  [
    "a.rs",
    "#[ignore]\n#[tokio::test]\nasync fn t() {\n}\n#[cfg(all(unix, test))]\nuse a::b;",
    [
      [1, 4],
      [5, 6],
    ],
  ],
  ["a.rs", "#![cfg(test)]\nfn t() {}\n", [[1, 2]]],
  ["a.rs", '#[cfg(not(test))]\nfn f() {}\n#[cfg(any(test, unix))]\nfn g() {}\nconst S: &str = "#[test]";', []],
  ["a.ts", "f();\nif (import.meta.vitest) {\n  it();\n}\n", [[2, 4]]],
  ["a.ts", "if (!import.meta.vitest) {\n  main();\n}\n", []],
])("inline tests in %s: %j", async (path, text, ranges) => {
  expect(await inlineTestRanges(path, text)).toEqual(ranges);
});
