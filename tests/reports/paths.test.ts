import { expect, test } from "vitest";
import { readCoverage } from "../../src/gate/reports/coverage.ts";
import { pathResolver } from "../../src/gate/reports/paths.ts";

const resolve = pathResolver(
  `package.json src/index.ts src/é.ts src/lib.rs lib/shop/cart.py lib/shop/__init__.py lib/admin/__init__.py
   packages/a/package.json packages/a/src/index.ts packages/b/package.json packages/b/src/index.ts packages/b/src/gen.ts
   api/src/main/java/com/acme/X.java web/src/main/java/com/acme/X.java web/src/main/java/com/acme/Y.java
   app/src/main/kotlin/db/Z.kt`.split(/\s+/),
  "/work/tree",
);

test.each([
  ["./src/index.ts", "coverage/lcov.info", [], "src/index.ts"],
  ["/work/tree/packages/a/src/index.ts", "lcov.info", [], "packages/a/src/index.ts"],
  ["file:///work/tree/src/%C3%A9.ts", "lcov.info", [], "src/é.ts"],
  ["C:\\ci\\shop\\packages\\b\\src\\index.ts", "lcov.info", [], "packages/b/src/index.ts"],
  ["webpack:///./src/index.ts", "lcov.info", [], "src/index.ts"],
  ["src/index.ts", "packages/a/coverage/lcov.info", [], "packages/a/src/index.ts"],
  ["src/index.ts", "/work/tree/packages/b/lcov.info", [], "packages/b/src/index.ts"],
  ["../b/src/gen.ts", "packages/a/coverage/lcov.info", [], "packages/b/src/gen.ts"],
  ["__init__.py", "coverage.xml", ["/work/tree/lib/shop"], "lib/shop/__init__.py"],
  ["cart.py", "coverage.xml", ["lib/admin", "lib/shop"], "lib/shop/cart.py"],
  ["cart.py", "coverage.xml", ["/app/lib/shop"], "lib/shop/cart.py"],
  [".tox/py/lib/python3.12/site-packages/shop/cart.py", "coverage.xml", ["/work/tree"], "lib/shop/cart.py"],
  ["com/acme/X.java", "web/target/site/jacoco/jacoco.xml", [], "web/src/main/java/com/acme/X.java"],
  ["com/acme/X.java", "all/target/jacoco.xml", ["api"], "api/src/main/java/com/acme/X.java"],
  ["com/acme/Y.java", "all/target/jacoco.xml", [], "web/src/main/java/com/acme/Y.java"],
  ["com/acme/db/Z.kt", "app/build/jacoco.xml", [], "app/src/main/kotlin/db/Z.kt"],
  ["src/gen.ts", "packages/a/coverage/lcov.info", [], undefined],
  ["/work/tree/node_modules/x/src/index.ts", "lcov.info", [], undefined],
  ["node_modules/x/src/index.ts", "lcov.info", [], undefined],
  ["dist/src/index.ts", "lcov.info", [], undefined],
  ["packages/c/src/index.ts", "lcov.info", [], undefined],
  ["/home/me/.cargo/registry/src/x-1.0/src/lib.rs", "lcov.info", [], undefined],
  ["cart.py", "coverage.xml", ["/work/tree/lib/admin"], undefined],
])("%s in %s under %j is %s", (reported, reportFile, roots, expected) => {
  expect(resolve(reported, { reportFile, roots })).toBe(expected);
});

test("never guesses between equals", () => {
  expect(() => resolve("com/acme/X.java", { reportFile: "jacoco.xml" })).toThrow(/jacoco.xml is ambiguous.*api.*web/);
  expect(() => resolve("__init__.py", { reportFile: "c.xml", roots: ["lib/shop", "lib/admin"] })).toThrow("ambiguous");
});

test.each([
  ["a major version", "go.mod a/x.go x.go", "cover.out", { "e.com/m/v2/a/x.go": "a/x.go", "e.com/m/v2/x.go": "x.go" }],
  [
    "a package named like its module",
    "go.mod x.go m/x.go",
    "cover.out",
    { "e.com/m/x.go": "x.go", "e.com/m/m/x.go": "m/x.go" },
  ],
  ["a module with a short name", "go.mod x.go m/x.go", "cover.out", { "m/x.go": "x.go", "m/m/x.go": "m/x.go" }],
  ["a module in a folder", "back/go.mod back/a/x.go", "cover.out", { "e.com/app/a/x.go": "back/a/x.go" }],
  [
    "a workspace",
    "s/a/go.mod s/a/x.go s/b/go.mod s/b/x.go",
    "cover.out",
    { "e.com/a/x.go": "s/a/x.go", "e.com/b/x.go": "s/b/x.go" },
  ],
  ["a profile in its module", "go.mod x.go t/go.mod t/x.go", "t/cover.out", { "e.com/tools/x.go": "t/x.go" }],
  ["an untracked file", "go.mod x.go a/y.go", "cover.out", { "e.com/m/x.go": "x.go", "e.com/m/gen/x.go": undefined }],
])("Go: %s", (_, files, reportFile, expected) => {
  const profile = `mode: set\n${Object.keys(expected)
    .map((path) => `${path}:1.1,2.2 1 1\n`)
    .join("")}`;
  const resolve = pathResolver(files.split(" "), "/w");
  const found = readCoverage(reportFile, profile).map(({ path, roots }) => resolve(path, { reportFile, roots }));
  expect(found).toEqual(Object.values(expected));
});
