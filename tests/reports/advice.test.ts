import { expect, test } from "vitest";
import { reporterAdvice } from "../../src/gate/reports/advice.ts";

const scripts = (scripts: object) => ({ "package.json": JSON.stringify({ scripts }) });

test.each([
  ["npm test", scripts({ test: "vitest run" }), "junit", /--outputFile.junit=junit.xml` to the "test" script/],
  ["pnpm -s run ci", scripts({ ci: "tsc && yarn unit", unit: "jest" }), "junit", /jest-junit` to the "unit" script/],
  ["npm t", scripts({ test: "node --import tsx --test" }), "coverage", /--test-reporter=lcov.*coverage: "lcov.info"/],
  ["npx mocha", {}, "junit", /--reporter xunit.*commands\.test/],
  ["make check", { Makefile: "lint:\n\tjest\ncheck: lint\n\tgo test ./...\n" }, "junit", /gotestsum.*check recipe/],
  ["tox", { "tox.ini": "commands = pytest" }, "coverage", /pytest-cov.*coverage: "coverage.xml"/],
  ["./mvnw verify", {}, "junit", /surefire-reports/],
  ["./gradlew test", {}, "coverage", /jacocoTestReport\.xml/],
  ["cargo test", {}, "junit", /nextest\.toml.*target\/nextest\/default\/junit\.xml/],
  ["npm test", scripts({ test: "npm run test" }), "junit", /write JUnit XML/],
  ["npm test", { "package.json": "{" }, "coverage", /write lcov/],
])("%s with %j, missing %s", (command, files, missing, expected) => {
  expect(reporterAdvice(command, new Map(Object.entries(files)), missing)).toMatch(expected);
});
