import { expect, test } from "vitest";
import { codeUnderReview, codeUnderSpec } from "../../src/steps/review-code.ts";
import { checkout } from "../support/repository.ts";

const config: any = { paths: { tests: [], notSource: [], source: [] } };
const lines = (count: number, word = "line") =>
  Array.from({ length: count }, (_, n) => `${word}(${n + 1});\n`).join("");
const namesIn = (around: string[]) => around.join("").match(/(?<=<file name=")[^"]+/g);

async function shown(
  before: Record<string, string>,
  change: Record<string, string | null>,
  later?: Record<string, string>,
) {
  const { commit, main, repository } = checkout(before);
  const to = commit(change);
  const head = later ? commit(later) : to;
  const { parts, around } = await codeUnderReview({ repository, head, config }, [{ from: main, to }], () => true);
  return { diff: parts.join(""), around, names: namesIn(around) };
}

test("a short changed file is whole in the diff, and its imports, callers, README and manifest follow", async () => {
  const cart = `import { tax } from "./tax.js";\n${lines(60)}`;
  const { diff, around, names } = await shown(
    {
      "src/cart.js": cart,
      "src/long.js": lines(400, "long"),
      "src/tax.js": "\uFEFFone\r\ntwo\r\n",
      "src/till.js": 'import "./cart.js";\n',
      "other/tax.js": "unrelated\n",
      "test/cart.test.js": 'import "../src/cart.js";\n',
      "conftest.py": "far\n",
      "tests/conftest.py": "near\n",
      "tests/helpers.py": "help\n",
      "README.md": "A shop.\n",
      "package.json": "{}\n",
      "package-lock.json": "{}\n",
      ".npmrc": "token\n",
    },
    {
      "src/cart.js": cart.replace("line(20);\n", "").replace("line(45)", "changed()"),
      "src/long.js": lines(401, "long"),
      "tests/test_new.py": "from helpers import help\n",
    },
  );

  const kept = diff
    .split("=== ")[1]!
    .split("\n")
    .filter((row) => /^\d/.test(row));
  const expected = cart.replace("line(20);\n", "").replace("line(45)", "changed()").trimEnd().split("\n");
  expect(kept.map((row) => row.replace(/\t./, " "))).toEqual(expected.map((line, n) => `${n + 1} ${line}`));
  expect(diff).toMatch(/^=== src\/cart.js \(whole\)\n.*\t-line\(20\).*=== src\/long.js\n393\t/s);
  expect(names).toEqual([
    "src/long.js",
    "src/tax.js",
    "tests/helpers.py",
    "tests/conftest.py",
    "src/till.js",
    "test/cart.test.js",
    "README.md",
    "package.json",
  ]);
  expect(around[0]).toContain('<file name="src/tax.js">\n1\tone\n2\ttwo\n</file>');
});

test("a changed root index comes with its written declarations, and with those that import it by dots", async () => {
  const { names } = await shown(
    {
      "index.js": "old\n",
      "dist/index.d.ts": "built\n",
      "types/index.d.ts": "written\n",
      "types/other.d.ts": "unrelated\n",
      "test/a.test.js": "require('..');\n",
      "test/b.test.js": "require('.');\n",
    },
    { "index.js": "new\n" },
  );
  expect(names).toEqual(["types/index.d.ts", "test/a.test.js"]);
});

test("a file that changed again after the range is shown apart, as it is in the reviewed commit", async () => {
  const { diff, around } = await shown({ "a.js": "old\n" }, { "a.js": "mine\n" }, { "a.js": "theirs\nmine\n" });
  expect(diff).not.toContain("whole");
  expect(around[0]).toContain('<file name="a.js">\n1\ttheirs\n2\tmine\n</file>');
});

test("in a large repository callers are sought near the change, and what does not fit is left out", async () => {
  const many = (count: number, name: string, text: string) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`${name}${n}.js`, text]));
  const { around, names } = await shown(
    {
      ...many(2001, "far/user", 'import "../shop/src/cart.js";\n'),
      ...many(9, "shop/pages/page", `import "../src/cart.js";\n${lines(600)}`),
      "shop/src/cart.js": "old\n",
      "gone/old.js": "old\n",
      "README.md": lines(700),
    },
    { "shop/src/cart.js": "new\n", "gone/old.js": null },
  );
  expect(names).toEqual([0, 1, 2, 3].map((n) => `shop/pages/page${n}.js`));
  expect(around[0]!.length).toBeLessThan(41_000);
});

test("a spec comes with those of its files that exist and are text, a short README and the root manifests", async () => {
  const { main, repository } = checkout({
    "a.py": "a\n",
    "b.py": "b\n",
    "c.bin": "\0",
    "README.md": "A shop.\n",
    "README.rst": lines(700),
    "pyproject.toml": "[project]\n",
  });
  const around = await codeUnderSpec({ repository, head: main, config }, ["a.py", "new.py", "c.bin", "a.py"]);
  expect(namesIn(around)).toEqual(["a.py", "README.md", "pyproject.toml"]);
});
