import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { classifier } from "../../src/gate/paths.ts";
import { refersTo } from "../../src/gate/references.ts";

const ROLES = {
  source:
    "src/spec/read.ts src/scripts/run.js src/app.config.js shop/__init__.py main.go cmd/x/main.go src/lib.rs src/main/java/a/test/AbTest.java packages/ui/src/a.tsx src/tst.ts src/a-tst.ts lib/contest.rb latest.py",
  test: "src/a.test.ts types/a.tst.ts tests/test_a.py a_test.go src/test/java/a/CartTest.java tests/api.rs src/cart/tests.rs spec/a_spec.rb src/__tests__/a.js shop/tests.py",
  support:
    "conftest.py tests/util.py test/fixtures/package.json x/testdata/a.go src/__snapshots__/a.snap src/test/resources/a.sql",
  script:
    "scripts/seed.js vite.config.ts packages/ui/jest.config.js .eslintrc.cjs docs/conf.py examples/a.rs build.rs shop/migrations/0001.py",
  generated: "src/a.d.ts api/a.pb.go src/generated/a.ts a_pb2.py vendor/x/a_test.go dist/a.js",
  manifest: "package.json a/pom.xml go.sum requirements-dev.txt requirements/base.txt setup.py Cargo.lock",
  other: "README.md src/a.css src/en.json deploy.sh specs/001-a/spec.md",
};

describe("what a file is", () => {
  it.each(Object.entries(ROLES))("%s", (role, paths) => {
    const { roleOf } = classifier(parseConfig(""));
    expect(paths.split(" ").filter((path) => roleOf(path) !== role)).toEqual([]);
  });

  it("follows the configuration's globs and folders", () => {
    const { roleOf } = classifier(parseConfig("paths: { source: ./tools/, notSource: 'src/boot.*', tests: checks }"));
    expect(["tools/a.js", "tools/a.test.js", "src/boot.js", "src/a.js", "checks/a.js"].map(roleOf)).toEqual([
      "source",
      "test",
      "other",
      "source",
      "test",
    ]);
  });
});

describe("what refers to a file", () => {
  it.each([
    ["src/a.ts", 'import { x } from "../scripts/rates.js";', "scripts/rates.ts", true],
    ["src/a.ts", 'import { x } from "./rates.js";', "scripts/rates.ts", false],
    ["src/a.ts", '// see "../scripts/rates.js"', "scripts/rates.js", false],
    ["src/a.ts", 'import x from "./other.js"; const rates = "./"', "src/rates.js", false],
    ["test/a.ts", 'import x from "@/money/rates";', "src/money/rates.ts", true],
    ["test/a.ts", 'const x = require("../src/money")', "src/money/index.js", true],
    ["test/a.js", "const x = require('..')", "index.js", true],
    ["test/a/b.js", 'import x from "../../";', "index.js", true],
    ["test.js", "const x = require('.')", "index.js", true],
    ["test.js", "await import('./')", "index.mjs", true],
    ["test/a/b.js", "const x = require('..')", "index.js", false],
    ["a.js", "Buffer.from('.'); require('x').split('.')", "index.js", false],
    ["shop/a.py", "from scripts.rates import x", "scripts/rates.py", true],
    ["shop/a.py", "from shop import rates", "scripts/rates.py", false],
    ["shop/a.py", "from .rates import x", "scripts/rates.py", false],
    ["shop/api/a.py", "from ..rates import x", "shop/rates.py", true],
    ["a/a.go", '\t"example.test/shop/money"', "money/rates.go", true],
    ["src/test/java/A.java", "new Rates().of(1);", "src/main/java/Rates.java", true],
    ["src/a.js", 'readFileSync("data/en.json")', "data/en.json", true],
  ])("%s: %s → %s", (path, text, file, expected) => {
    expect(refersTo({ path, text }, file)).toBe(expected);
  });
});
