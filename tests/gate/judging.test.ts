import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { alteredParts } from "../../src/gate/judging/altered.ts";
import { Reach } from "../../src/gate/judging/reach.ts";
import { SETTINGS } from "../../src/gate/judging/tools.ts";
import { classifier } from "../../src/gate/paths.ts";

function altered(command: string, base: Record<string, string>, change: Record<string, string>) {
  const parts = (files) => {
    const tree = { files: new Set(Object.keys(files)), texts: new Map(Object.entries(files)) };
    return new Reach([command], SETTINGS, tree, classifier(parseConfig(""))).parts;
  };
  return alteredParts(parts(base), parts({ ...base, ...change }), new Set(Object.keys(change))).map(
    ({ part }) => part.file,
  );
}

const npm = (scripts, rest = {}) => ({ "package.json": JSON.stringify({ scripts, ...rest }) });
const vitest = npm({ test: "vitest run" });
const makefile = (flags, deploy) => ({
  Makefile: `FLAGS = ${flags}\ncheck: unit\nunit:\n\tgo test $(FLAGS)\ndeploy:\n\t${deploy}\n`,
});
const toml = (options, dependency) => ({
  "pyproject.toml": `[project]\ndependencies = [\n  "${dependency}",\n]\n[tool.pytest.ini_options]\naddopts = "${options}"\n`,
});
const pom = (dependency, plugin, properties = "") => ({
  "pom.xml": `<project><properties>${properties}</properties><dependencies>${dependency}</dependencies><build>${plugin}</build></project>`,
});
const inPackage = (name, test) => ({ [`packages/${name}/package.json`]: JSON.stringify({ scripts: { test } }) });

describe("a change alters its judging through", () => {
  it.each([
    [
      "a script that a script runs",
      "npm test",
      npm({ test: "npm run unit", unit: "a" }),
      npm({ test: "npm run unit", unit: "b" }),
    ],
    ["a new pre-script", "npm test", vitest, npm({ test: "vitest run", pretest: "x" })],
    ["a script matched by a glob", "run-s test:*", npm({ "test:a": "a" }), npm({ "test:a": "b" })],
    ["a package's script", "pnpm -r test", inPackage("a", "jest"), inPackage("a", "true")],
    [
      "a script's import",
      "node scripts/t.js",
      { "scripts/t.js": 'import "./u.js"', "scripts/u.js": "" },
      { "scripts/u.js": "1" },
    ],
    ["a shell script in a folder", "cd api && ./t.sh", { "api/t.sh": "a" }, { "api/t.sh": "b" }],
    ["a runner among the tests", "node test/run.js", { "test/run.js": "a" }, { "test/run.js": "b" }],
    ["new settings of its runner", "npm test", vitest, { "vitest.config.ts": "x" }],
    [
      "a set-up file",
      "npm test",
      { ...vitest, "vite.config.ts": 'environment: "node", setupFiles: [\n"./test/setup.ts"]', "test/setup.ts": "" },
      { "test/setup.ts": "1" },
    ],
    ["settings in the manifest", "npx jest", npm({}), npm({}, { jest: { testMatch: [] } })],
    ["settings named by a flag", "eslint -c rules.json .", { "rules.json": "{}" }, { "rules.json": "[]" }],
    ["the shell of npm's scripts", "npm test", vitest, { ".npmrc": "script-shell=/bin/true" }],
    ["a Makefile's variable", "make check", makefile("-v", "a"), makefile("-run None", "a")],
    ["pytest's options", "pytest", toml("-q", "a"), toml("-k none", "a")],
    [
      "a pytest hook",
      "python -m pytest",
      {},
      { "tests/conftest.py": "@hook\ndef pytest_runtest_makereport(item):\n    pass\n" },
    ],
    ["a module that stands in for the runner", "python -m pytest", {}, { "pytest.py": "pass" }],
    ["a Maven plugin", "./mvnw test", pom("a", "x"), pom("a", "y")],
    ["a Maven property", "mvn test", pom("a", "x"), pom("a", "x", "<skipTests>true</skipTests>")],
    ["nextest's filter", "cargo nextest run", {}, { ".config/nextest.toml": "default-filter = 'none()'" }],
  ])("%s", (_, command, base, change) => {
    expect(altered(command, base, change)).toEqual(Object.keys(change));
  });
});

describe("a change does not alter its judging through", () => {
  it.each([
    [
      "another script, or a dependency",
      "npm test",
      vitest,
      npm({ test: "vitest run", start: "x" }, { dependencies: { a: "1" } }),
    ],
    ["settings of a tool that never runs", "npm test", vitest, { "eslint.config.js": "x", "tsconfig.json": "{}" }],
    [
      "source and tests that a command names",
      "node --check src/a.js test/a.js",
      { "src/a.js": "", "test/a.js": 'it("a")' },
      { "src/a.js": "1", "test/a.js": 'it("b")' },
    ],
    ["scripts that are only linted", "eslint scripts", { "scripts/a.js": "" }, { "scripts/a.js": "1" }],
    [
      "a script that a linter's settings leave out",
      "ruff check",
      { "ruff.toml": 'exclude = ["scripts/a.py"]', "scripts/a.py": "" },
      { "scripts/a.py": "1" },
    ],
    ["a document that is checked", "prettier -c README.md", { "README.md": "a" }, { "README.md": "b" }],
    ["a package that tests as its siblings do", "pnpm -r test", inPackage("a", "jest"), inPackage("b", "jest")],
    ["another goal of the Makefile", "make check", makefile("-v", "a"), makefile("-v", "b")],
    ["a Python dependency", "pytest", toml("-q", "a"), toml("-q", "b")],
    ["a fixture", "pytest", {}, { "conftest.py": "import pytest\n\n@pytest.fixture\ndef desk():\n    return 1\n" }],
    ["a fixture's settings", "npm test", vitest, { "test/fixtures/app/vitest.config.ts": "x" }],
    ["a Maven dependency", "mvn test", pom("a", "x"), pom("b", "x", "<junit-test.version>2</junit-test.version>")],
    ["line ends", "sh t.sh", { "t.sh": "a\nb\n" }, { "t.sh": "a\r\nb\r\n" }],
  ])("%s", (_, command, base, change) => {
    expect(altered(command, base, change)).toEqual([]);
  });
});
