import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { unloadableFiles } from "../../src/gate/tests/blame.ts";
import { keepGoing } from "../../src/gate/tests/keep-going.ts";
import { pairTests } from "../../src/gate/tests/pairing.ts";
import { exited, ran, results } from "./results.ts";

const RUNNERS = {
  "node:test": {
    file: ["test/a.test.js", 'describe("desk", () => it("lends it\'s \\"book\\"", f))'],
    test: ran('lends it\'s "book"', { suites: ["desk"] }),
    names: ['lends it\'s "book"', 'desk > lends it\'s "book"', "desk", 'test/a.test.js::lends it\'s "book"'],
  },
  vitest: {
    file: ["packages/ui/src/a.test.ts", 'it.each([1])("lends %i books", f)'],
    test: ran("desk > lends 1 books", { classname: "src/a.test.ts" }),
    names: ["desk > lends 1 books", "lends 1 books", "lends %i books", "packages/ui/src/a.test.ts::lends  1 books"],
  },
  jest: {
    file: ["a.test.js", "describe('desk', () => it('lends a book', f))"],
    test: ran("desk lends a book", { classname: "desk lends a book" }),
    names: ["desk lends a book", "lends a book", "a.test.js::lends a book"],
  },
  pytest: {
    file: ["tests/test_a.py", "class TestDesk:\n    def test_lends(self, n): ..."],
    test: ran("test_lends[a::b-1]", { classname: "tests.test_a.TestDesk" }),
    names: [
      "test_lends",
      "test_lends[a::b-1]",
      "tests.test_a.TestDesk::test_lends",
      "tests/test_a.py::TestDesk::test_lends",
      "tests/test_a.py::test_lends",
    ],
  },
  go: {
    file: ["desk/a_test.go", "func TestLends(t *testing.T) {}"],
    test: ran("TestLends/one/two", { classname: "example.test/lib/desk" }),
    names: ["TestLends", "TestLends/one", "example.test/lib/desk::TestLends", "desk/a_test.go::TestLends"],
  },
  maven: {
    file: ["src/test/java/lib/DeskTest.java", "@Test void lends(int n) {}"],
    test: ran("lends(int)[1]", { classname: "lib.DeskTest$Inner" }),
    names: ["lends", "lib.DeskTest$Inner::lends", "DeskTest::lends", "src/test/java/lib/DeskTest.java::lends"],
  },
  nextest: {
    file: ["src/desk.rs", "#[test]\nfn lends() {}"],
    test: ran("desk::tests::lends", { classname: "library" }),
    names: ["desk::tests::lends", "lends", "tests::lends", "library::desk::tests::lends", "src/desk.rs::lends"],
  },
};
const DECOYS = { "other/a_test.go": "func TestLends(t *testing.T) {}", "src/hall.rs": "#[test]\nfn lends() {}" };

describe.each(Object.entries(RUNNERS))("a test of %s", (_, { file: [path, text], test, names }) => {
  const { find, locator } = results([test], { [path]: text, ...DECOYS });

  it("is found by each of its names, and by no other", () => {
    expect(names.filter((name) => find(name).length !== 1)).toEqual([]);
    expect(["lend", "book", "TestLend", "test", `Elsewhere::${names[0]}`].flatMap(find)).toEqual([]);
  });

  it("is traced to its file", () => {
    expect(locator.filesOf(test)).toEqual([path]);
  });
});

it("knows a test that is marked to fail, though the report says that it passed", () => {
  const tests = ["a", "b"].map((name) => ran(name, { classname: "x.test.ts" }));
  const { locator } = results(tests, { "x.test.ts": 'it.fails("a", f); it("b", f)' });
  expect(tests.map((test) => locator.expectsFailure(test))).toEqual([true, false]);
});

describe("pairing", () => {
  it("never lets one test stand for two", () => {
    const names = fc.array(fc.constantFrom("a", "b", "s > a", "f[1]", "f[2]"));
    const property = fc.property(names, names, (before, after) => {
      const pairs = pairTests(
        before.map((name) => ran(name)),
        after.map((name) => ran(name)),
        results([]).locator,
      );
      expect(new Set(pairs.values()).size).toBe(pairs.size);
    });
    fc.assert(property, { seed: 1 });
  });

  it("follows a test to another class or suite, and not to another name", () => {
    const before = [ran("one", { classname: "A" }), ran("desk > two"), ran("three")];
    const after = [ran("one", { classname: "B" }), ran("hall > two"), ran("four")];
    expect([...pairTests(before, after, results([]).locator).keys()]).toEqual(before.slice(0, 2));
  });
});

describe("blaming a file that ends a run", () => {
  it.each([
    ["./fine_test.go:9:2: undefined: Fine", ["desk/fine_test.go", "desk/due_test.go"]],
    [
      "[WARNING] /w/t/Due.java uses old APIs\n[ERROR] /w/t/Fine.java:[3,9] cannot find symbol",
      ["t/Fine.java", "t/Due.java"],
    ],
    [
      "warning: unused\n --> tests/due.rs:1:5\nerror[E0432]: unresolved\n --> tests/fine.rs:1:5",
      ["tests/fine.rs", "tests/due.rs"],
    ],
    ["FAIL\texample.test/lib/fine [build failed]", ["fine/a_test.go", "due/a_test.go"]],
    ["> jest a/fine.test.js a/due.test.js\nFAIL a/fine.test.js", ["a/fine.test.js", "a/due.test.js"]],
  ])("%s", (output, suspects) => {
    expect(unloadableFiles({ commands: [exited("test", 1, output)] }, suspects, results([]).locator)).toEqual([
      suspects[0],
    ]);
  });

  it("takes pytest's own word", () => {
    const files = { "tests/test_fine.py": "", "tests/test_due.py": "" };
    const run = {
      commands: [exited("test", 2, "tests/test_due.py")],
      tests: [ran("tests.test_fine", { classname: "", status: "failed" })],
    };
    expect(unloadableFiles(run, Object.keys(files), results([], files).locator)).toEqual(["tests/test_fine.py"]);
  });
});

it.each([
  ["cargo nextest run --no-fail-fast -p a", "cargo nextest run --no-fail-fast -p a"],
  ["cargo llvm-cov nextest --lcov", "cargo llvm-cov nextest --no-fail-fast --lcov"],
  ["set -x; pytest -q -x --maxfail=2 {files}", "set -x; pytest -q {files}"],
  ["./mvnw -B test", "./mvnw -Dmaven.test.failure.ignore=true -B test"],
  ["npm test", "npm test"],
])("%s runs on after a failure as %s", (command, adapted) => {
  expect(keepGoing(command)).toBe(adapted);
});
