import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { readCi } from "../../src/setup/ci.ts";
import { combine, renderConfiguration } from "../../src/setup/configuration.ts";
import { readImports } from "../../src/setup/imports.ts";
import { allOf, chain, from } from "../../src/setup/recipes/recipe.ts";
import { project, recipesOf } from "./support.ts";

const json = JSON.stringify;
const node = (manifest, files = {}) => recipesOf({ "package.json": json(manifest), "a.test.js": "", ...files })[0];
const ci = (...steps) => ({
  ".github/workflows/ci.yml": json({ name: "Checks", on: ["pull_request"], jobs: { a: { steps } } }),
});

describe("Node", () => {
  it.each([
    [{ "package-lock.json": "" }, undefined, "npm ci"],
    [{}, undefined, "npm install --no-package-lock"],
    [
      { "pnpm-lock.yaml": "" },
      "pnpm@9.1.0+sha512.ab",
      "(command -v pnpm || npm install -g pnpm@9.1.0) && pnpm install --frozen-lockfile",
    ],
    [{ "yarn.lock": "" }, undefined, "(command -v yarn || npm install -g yarn@1) && yarn install --frozen-lockfile"],
    [{ "yarn.lock": "" }, "yarn@4.5.0", "corepack enable && yarn install --immutable"],
  ])("installs by %j and %s", (files, packageManager, setup) => {
    expect(node({ packageManager }, files).setups[0]).toBe(setup);
  });

  it("takes checks out of the test script, and keeps what the tests need before and after", () => {
    const scripts = {
      pretest: "node gen.js",
      test: "npm run lint && tsc --noEmit && npm run unit && node smoke.js",
      unit: "jest",
      lint: "eslint .",
    };
    const { lints, tests } = node({ scripts });
    expect(lints).toEqual(["npm run lint", "npx tsc --noEmit"]);
    expect(tests[0].test).toMatch(/^npm run pretest && npm run unit -- --reporters=default .* && node smoke\.js$/);
    expect(tests[0].reporter).toEqual({ name: "jest-junit", add: "npm install --save-dev jest-junit" });
    expect(tests.at(-1)).toEqual({ test: "npm test" });
  });

  it("offers vitest's coverage only where there is no provider, and no lint that rewrites", () => {
    const scripts = { test: "vitest", lint: "eslint --fix ." };
    expect(node({ scripts }).tests[0].reporter.name).toBe("@vitest/coverage-v8");
    const { tests, lints } = node({ scripts, devDependencies: { "@vitest/coverage-istanbul": "4" } });
    expect([tests[0].reporter, lints]).toEqual([undefined, []]);
  });

  it("puts node:test's flags before its files, and drops patterns and thresholds for single files", () => {
    const [{ test, testFiles }] = node({
      scripts: { test: "TZ=UTC c8 --100 node --test --import ./setup.js test/*.js" },
    }).tests;
    expect(test).toMatch(
      /^TZ=UTC npx c8 --reporter=lcovonly --100 node --test --test-reporter=.*junit\.xml --import \.\/setup\.js test\/\*\.js$/,
    );
    expect(testFiles).toMatch(/lcovonly node --test .* --import \.\/setup\.js \{files\}$/);
  });

  it("ends on scripts that call each other, and takes npm's placeholder for no script", () => {
    expect(node({ scripts: { test: "npm run a", a: "npm test" } }).tests).toEqual([{ test: "npm test" }]);
    expect(node({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }).tests[0].test).toMatch(
      /^node --test/,
    );
  });

  it("tests a workspace's packages in one call if they are alike, and otherwise one by one", () => {
    const members = (second) => ({
      "packages/a/package.json": json({ scripts: { test: "vitest run" } }),
      "packages/b/package.json": json({ scripts: { test: second } }),
    });
    const planFor = (second) => node({ workspaces: ["packages/*"] }, members(second)).tests[0];
    expect(planFor("vitest run").test).toMatch(/^npm run test --workspaces --if-present -- --reporter/);
    expect(planFor("jest").test).toMatch(/\(cd packages\/a && npm test .*\(cd packages\/b && npm test -- --reporters/);
    expect(planFor("jest").reporter.name).toBe("@vitest/coverage-v8 and jest-junit");
  });

  it("reads a manifest with a byte order mark, and names one that is broken", () => {
    expect(recipesOf({ "package.json": `\uFEFF${json({ scripts: { test: "jest" } })}\r\n` })[0].kind).toBe(
      "Node with npm and jest",
    );
    expect(() => recipesOf({ "package.json": "{" })).toThrow(/^package\.json cannot be read/);
  });
});

describe("other kinds", () => {
  const pyproject = '[project]\nname = "a"\n[project.optional-dependencies]\ntest = []\ndocs = []\n';
  it.each([
    [
      { "pyproject.toml": pyproject, "requirements-dev.txt": "" },
      "Python with pip and pytest",
      "pip install -e '.[test]' -r requirements-dev.txt pytest",
      ".venv/bin/python -m pytest",
    ],
    [
      { "pyproject.toml": pyproject, "uv.lock": "" },
      "Python with uv and pytest",
      "uv sync --frozen --extra test",
      "uv run --no-sync python -m pytest",
    ],
    [
      { "pyproject.toml": "[tool.poetry]\nname = 'a'" },
      "Python with poetry and pytest",
      "poetry install",
      "poetry run python -m pytest",
    ],
    [
      { "manage.py": 'setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")' },
      "Django with pip and pytest",
      "venv",
      "--ds=shop.settings",
    ],
    [{ "tests/test_a.py": "" }, "Python with pip and pytest", "venv", "--junitxml"],
    [
      { "go.mod": "", ...ci({ run: "go test -tags unit ./..." }) },
      "Go",
      "go mod download",
      "-- -tags unit -coverprofile",
    ],
    [{ "go.work": "", "a/go.mod": "" }, "Go workspace", "go mod download", "go list -m"],
    [
      { "Cargo.toml": "[workspace]", "a/Cargo.toml": "", "a/src/lib.rs": "" },
      "Rust workspace",
      "cargo fetch",
      "&& cargo test --doc --workspace",
    ],
    [{ "pom.xml": "", mvnw: "" }, "Java with Maven", "", "./mvnw -B org.jacoco:jacoco-maven-plugin:prepare-agent test"],
    [{ "pom.xml": "<goal>prepare-agent</goal>" }, "Java with Maven", "", "mvn -B test"],
    [{ "build.gradle.kts": "", gradlew: "" }, "Java with Gradle", "", "test jacocoTestReport"],
    [{ Makefile: "test:\n\t./check" }, "A project with its own test command", "", "make test"],
  ])("knows %j", (files, kind, setup, test) => {
    const [recipe, ...others] = recipesOf(files);
    expect([recipe.kind, others]).toEqual([kind, []]);
    expect(recipe.setups[0] ?? "").toContain(setup);
    expect(recipe.tests[0].test).toContain(test);
  });

  it("finds each tested part of a mixed repository, and nothing in docs or examples", () => {
    const web = json({ scripts: { test: "vitest" } });
    const files = {
      "package.json": "{}",
      "api/go.mod": "",
      "api/a_test.go": "",
      "docs/requirements.txt": "",
      "examples/a/Cargo.toml": "",
    };
    expect(recipesOf(files).map(({ kind, folder }) => [kind, folder])).toEqual([["Go", "api"]]);
    expect(
      recipesOf({ "web/package.json": web, "web/a.test.ts": "", "go.mod": "", "a_test.go": "" }).map(
        ({ folder }) => folder,
      ),
    ).toEqual(["web", ""]);
    expect(recipesOf({ "README.md": "" })).toEqual([]);
  });
});

describe("hints", () => {
  it("takes names, versions and commands only from workflows that check changes", () => {
    const files = {
      ".github/workflows/a.yml":
        "on: [pull_request]\r\njobs:\r\n  t:\r\n    services: {postgres: {}}\r\n    strategy: {matrix: {v: [3.9, 3.10, pypy3]}}\r\n    steps:\r\n" +
        "      - with: {python-version: '${{ matrix.v }}'}\r\n      - run: |\r\n          mypy \\\r\n            src\r\n          echo $HOME\r\n",
      ".github/workflows/release.yml": "name: Release\non: {push: {tags: [v*]}}",
      ".github/workflows/pdlc-signal.yml": "name: pdlc-signal\non: pull_request",
      ".github/workflows/broken.yml": "on: [push",
    };
    expect(readCi(project(files))).toEqual({
      names: [".github/workflows/a.yml"],
      commands: ["mypy src"],
      versions: new Map([["python", "3.10"]]),
      services: ["postgres"],
    });
    expect(recipesOf({ ...files, "setup.py": "" })[0].lints).toEqual([".venv/bin/python -m mypy src"]);
  });

  it("imports commands, less empty and unfilled ones, with the threshold", () => {
    const text =
      '\uFEFFunit: cargo test\r\ncoverage: "cargo llvm-cov --fail-under-lines 85"\r\nlint: "<lint>"\r\ne2e:\r\n';
    expect(readImports(project({ "docs/00_standards/test-commands.yml": text }))).toMatchObject({
      unit: "cargo test",
      floor: 85,
      lint: undefined,
      e2e: undefined,
    });
  });
});

describe("the configuration", () => {
  const part = (test, covered) => ({
    commands: { test },
    junit: `${test}.xml`,
    share: { total: 200, covered },
    tests: [],
    edits: {},
    leftOut: [],
  });

  it("sets the floor a little under today's figure, or at a threshold that is met", () => {
    const floors = [[183], [183, 90], [183, 95], [2]].map(
      ([covered, wanted]) => combine([part("a", covered)], wanted).floor,
    );
    expect(floors).toEqual([89, 90, 89, undefined]);
  });

  it("reads back as it was written", () => {
    const configuration = combine([part("a: #b", 200), { ...part("c", 100), leftOut: [["lint", "one\ntwo"]] }]);
    const { commands, reports, gate } = parseConfig(renderConfiguration(configuration));
    expect([commands, reports.junit, gate.coverage]).toEqual([configuration.commands, ["a: #b.xml", "c.xml"], 73]);
  });

  it("joins commands so that no failure is lost", () => {
    const run = (command) =>
      execFileSync("sh", ["-c", `(${command}); echo $?`], { encoding: "utf8" })
        .trim()
        .split("\n");
    expect(run(allOf(["false", from("/", "pwd")]))).toEqual(["/", "1"]);
    expect(run(chain("false", "false || true", "echo no"))).toEqual(["1"]);
  });
});
