import { join } from "node:path";
import { expect, test } from "vitest";
import { Repository } from "../../src/git/repository.ts";
import type { StepContext } from "../../src/steps/context.ts";
import { namedFiles, startingFiles } from "../../src/steps/starting-files.ts";
import { Log } from "../support/log.ts";
import { scratchFolder } from "../support/repository.ts";

const PROJECT = {
  ".env": "A=1",
  ".npmrc": "token",
  ".pdlc/config.yml": "",
  "AGENTS.md": "Be brief.",
  "Readme.rst": "A shop.",
  "docs/guide.md": "Buy tea.",
  "package-lock.json": "{}",
  "package.json": "{}",
  "src/cart.js": "cart",
  "src/tax.js": "tax",
  "test/cart.test.js": "test",
};

async function shown(files, body = "", wanted: string[] = []) {
  const repository = Repository.create(join(scratchFolder(), "code.git"));
  const head = await repository.commit(await repository.editTree(undefined, { ...PROJECT, ...files }), [], "Start");
  const { state, policy } = new Log({ origin: { body } });
  const context = { repository, head, state, config: policy.config } as StepContext;
  return (await startingFiles(context, wanted, ["AGENTS.md"])).join(" ");
}

test("a small repository is shown whole, with any other file that the issue names", async () => {
  expect(await shown({}, "See guide.md, AGENTS.md and package-lock.json.")).toBe(
    "Readme.rst package.json src/cart.js src/tax.js test/cart.test.js docs/guide.md",
  );
});

test.each([
  ["bytes", { "src/big.js": "x".repeat(40_001) }],
  ["files", Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`src/m${index}.js`, ""]))],
])("one with too many %s gives what is named, its README and its manifests", async (_, files) => {
  expect(await shown(files, "big.js calls src/tax.js.")).toBe("src/tax.js Readme.rst package.json");
});

test("one whose tests alone do not fit is shown without them", async () => {
  expect(await shown({ "test/big.test.js": "x".repeat(40_001) })).toBe(
    "Readme.rst package.json src/cart.js src/tax.js",
  );
});

test("one whose source alone fits is shown that, with its README and manifests", async () => {
  expect(await shown({ "src/big.js": "x".repeat(39_990) })).toBe(
    "src/big.js src/cart.js src/tax.js Readme.rst package.json",
  );
});

test("named files share one room, and wanted files have another", async () => {
  const files = Object.fromEntries(["a", "b", "c"].map((name) => [`src/${name}.js`, name.repeat(30_000)]));
  expect(await shown(files, "a.js b.js", ["src/c.js", "../outside", "src"])).toBe(
    "src/a.js Readme.rst package.json src/c.js",
  );
});

test.each([
  ["Mend `src/a/index.js`.", ["src/a/index.js"]],
  ["at total (/home/me/shop/src/cart.js:12:3)", ["src/cart.js"]],
  ["https://example.test/acme/shop/blob/main/src/cart.js#L3", ["src/cart.js"]],
  ["In src\\cart.js, and b/index.js", ["src/cart.js", "src/b/index.js"]],
  ["cart.js and .config/app.yml", ["cart.js", ".config/app.yml"]],
  ["index.js fails the build", []],
])("%s names %j", (text, named) => {
  const files = [".config/app.yml", "build", "cart.js", "src/a/index.js", "src/b/index.js", "src/cart.js"];
  expect(namedFiles(text, files)).toEqual(named);
});
