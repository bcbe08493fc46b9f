import path from "node:path";
import { IN_SANDBOX, ROOT } from "../gate.ts";
import { called, type Project } from "../story.ts";

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const nameOf = (test) => test.name;
const IGNORED = "node_modules/\ncoverage/\njunit.xml\nlcov.info\n";

function source(fns, { head = "export ", type = "" } = {}) {
  const rule = ([condition, value]) => `  if (${condition}) {\n    return ${value};\n  }\n`;
  return fns
    .map(
      (fn) =>
        `${head}function ${fn.name}(n${type})${type} {\n${fn.rules.map(rule).join("")}  return ${fn.otherwise};\n}\n`,
    )
    .join("\n");
}

function tests(cases, check, opener = "test") {
  const body = ({ fn, arg, gives }) => (gives === undefined ? `${fn}(${arg});` : check(`${fn}(${arg})`, gives));
  return cases.map((test) => `\n${opener}("${test.name}", () => {\n  ${body(test)}\n});\n`).join("");
}

const toBe = (call, value) => `expect(${call}).toBe(${value});`;

const NODE_TEST =
  "node --test --experimental-test-coverage --test-reporter=junit --test-reporter-destination=junit.xml " +
  "--test-reporter=lcov --test-reporter-destination=lcov.info";

const nodeTests = (cases, from) =>
  `import assert from "node:assert/strict";\nimport test from "node:test";\nimport { ${called(cases)} } from "${from}";\n` +
  tests(cases, (call, value) => `assert.equal(${call}, ${value});`);

export const nodeTest = (): Project => ({
  config: {
    commands: { setup: IN_SANDBOX, test: NODE_TEST, testFiles: `${NODE_TEST} {files}` },
    reports: { junit: "junit.xml", coverage: "lcov.info" },
    gate: { mutants: 6 },
  },
  files: { ".gitignore": IGNORED, "package.json": json({ name: "lending", type: "module" }) },
  module: (name, fns, cases) => ({
    [`src/${name}.js`]: source(fns),
    [`test/${name}.test.js`]: nodeTests(cases, `../src/${name}.js`),
  }),
  nameOf,
});

/** In TypeScript, with tests beside their sources. Its setup links pdlc's own vitest, and works only on a fresh checkout. */
export const vitest = (): Project => ({
  config: {
    commands: {
      setup:
        `${IN_SANDBOX} && mkdir node_modules && cd node_modules && ln -s "$MODULES/vitest" "$MODULES/@vitest" "$MODULES/.bin" .`.replaceAll(
          "$MODULES",
          path.join(ROOT, "node_modules"),
        ),
      test: "npm test",
      testFiles: "npm test -- {files}",
    },
    reports: { junit: "junit.xml", coverage: "coverage/lcov.info" },
    gate: { mutants: 4 },
    sandbox: { paths: [path.join(ROOT, "node_modules")] },
  },
  files: {
    ".gitignore": IGNORED,
    "package.json": json({ name: "lending", type: "module", scripts: { test: "vitest run" } }),
    "vitest.config.js": `export default ${json({
      test: {
        reporters: ["default", "junit"],
        outputFile: "junit.xml",
        coverage: { enabled: true, reporter: ["lcovonly"] },
      },
    })}`,
  },
  module: (name, fns, cases) => ({
    [`src/${name}.ts`]: source(fns, { type: ": number" }),
    [`src/${name}.test.ts`]: `import { describe, expect, it } from "vitest";\nimport { ${called(cases)} } from "./${name}";\n\ndescribe("${name}", () => {${tests(cases, toBe, "it")}});\n`,
  }),
  nameOf: (test, module) => `${module} > ${test.name}`,
});

/** In CommonJS, with jest-junit's default names, which give no file. */
export const jest = (): Project => ({
  config: {
    commands: {
      setup: `${IN_SANDBOX} && npm install --no-package-lock --no-audit`,
      test: "npm test",
      testFiles: "npm test -- {files}",
    },
    reports: { junit: "junit.xml", coverage: "coverage/lcov.info" },
    gate: { mutants: 6 },
  },
  files: {
    ".gitignore": IGNORED,
    "package.json": json({
      name: "lending",
      scripts: { test: "jest --coverage --reporters=default --reporters=jest-junit --ci" },
      devDependencies: { jest: "30.5.2", "jest-junit": "16.0.0" },
    }),
  },
  module: (name, fns, cases) => ({
    [`lib/${name}.js`]: `${source(fns, { head: "" })}\nmodule.exports = { ${fns.map((fn) => fn.name).join(", ")} };\n`,
    [`__tests__/${name}.js`]: `const { ${called(cases)} } = require("../lib/${name}");\n\ndescribe("${name}", () => {${tests(cases, toBe)}});\n`,
  }),
  nameOf: (test, module) => `${module} ${test.name}`,
});

/** The tests lie in one package and reach the other through the workspace's link. pnpm itself is installed by setup. */
export const pnpmWorkspace = (): Project => ({
  config: {
    commands: {
      setup: `${IN_SANDBOX} && npm install -g pnpm@10.33.0 && pnpm install --no-lockfile`,
      test: "pnpm -r test",
    },
    reports: { junit: "packages/*/junit.xml", coverage: "packages/*/lcov.info" },
    gate: { mutants: 6 },
  },
  files: {
    ".gitignore": IGNORED,
    "package.json": json({ private: true }),
    "pnpm-workspace.yaml": "packages: [packages/*]\n",
    "packages/rules/package.json": json({ name: "@lending/rules", type: "module", exports: { "./*": "./src/*.js" } }),
    "packages/desk/package.json": json({
      name: "@lending/desk",
      type: "module",
      scripts: { test: NODE_TEST },
      dependencies: { "@lending/rules": "workspace:*", ms: "2.1.3" },
    }),
  },
  module: (name, fns, cases) => ({
    [`packages/rules/src/${name}.js`]: source(fns),
    [`packages/desk/test/${name}.test.js`]: `import "ms";\n${nodeTests(cases, `@lending/rules/${name}`)}`,
  }),
  nameOf,
});
