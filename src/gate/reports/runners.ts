interface Advice {
  /** `place` is where the runner is started. */
  step: (place: string) => string;
  path: string;
}

export interface Runner {
  name: string;
  command: RegExp;
  /** For commands that hide their runner, such as tox or a shell script. */
  declaredBy?: (file: string, text: string) => boolean;
  junit: Advice;
  coverage: Advice;
}

function flags(line: string, path: string, install?: string): Advice {
  return { step: (place) => `${install ? `Install ${install}, add` : "Add"} \`${line}\` to ${place}`, path };
}

function instead(line: string, path: string, install: string, also: string = ""): Advice {
  return { step: (place) => `Install ${install}, ${also}use \`${line}\` in ${place}`, path };
}

function dependency(name: string): Runner["declaredBy"] {
  return (file, text) => file === "package.json" && text.includes(`"${name}"`);
}

// Node drops its default reporter once another is named, and ignores flags that follow a file.
function nodeFlags(line: string, path: string): Advice {
  const shown = "--test-reporter=spec --test-reporter-destination=stdout";
  return {
    step: (place) => `Add \`${line}\` right after \`--test\` in ${place} (and \`${shown}\`, once, to keep its output)`,
    path,
  };
}

const NEXTEST_CONFIG = 'put `profile.default.junit.path = "junit.xml"` at the top of .config/nextest.toml, ';
const JACOCO = "org.jacoco:jacoco-maven-plugin";

export const RUNNERS: readonly Runner[] = [
  {
    name: "vitest",
    command: /\bvitest\b/,
    declaredBy: dependency("vitest"),
    junit: flags("--reporter=default --reporter=junit --outputFile.junit=junit.xml", "junit.xml"),
    coverage: flags("--coverage.enabled --coverage.reporter=lcov", "coverage/lcov.info", "@vitest/coverage-v8"),
  },
  {
    name: "jest",
    command: /\bjest\b|\breact-scripts test\b/,
    declaredBy: dependency("jest"),
    junit: flags("--reporters=default --reporters=jest-junit", "junit.xml", "jest-junit"),
    coverage: flags("--coverage --coverageReporters=lcov", "coverage/lcov.info"),
  },
  {
    name: "node:test",
    command: /\b(node|tsx) [^&|;]{0,500}--test(\s|$)|\b(node|tsx) --test\b/,
    junit: nodeFlags("--test-reporter=junit --test-reporter-destination=junit.xml", "junit.xml"),
    coverage: nodeFlags(
      "--experimental-test-coverage --test-reporter=lcov --test-reporter-destination=lcov.info",
      "lcov.info",
    ),
  },
  {
    name: "mocha",
    command: /\bmocha\b/,
    declaredBy: dependency("mocha"),
    junit: flags("--reporter xunit --reporter-option output=junit.xml", "junit.xml"),
    coverage: instead("c8 --reporter=lcov mocha", "coverage/lcov.info", "c8"),
  },
  {
    name: "Playwright",
    command: /\bplaywright test\b/,
    junit: {
      step: (place) =>
        `Use \`PLAYWRIGHT_JUNIT_OUTPUT_NAME=junit.xml playwright test --reporter=list,junit\` in ${place}`,
      path: "junit.xml",
    },
    coverage: instead("c8 --reporter=lcov playwright test", "coverage/lcov.info", "c8"),
  },
  {
    name: "bun",
    command: /\bbun test\b/,
    junit: flags("--reporter=junit --reporter-outfile=junit.xml", "junit.xml"),
    coverage: flags("--coverage --coverage-reporter=lcov", "coverage/lcov.info"),
  },
  {
    name: "pytest",
    command: /\bpy\.?test\b/,
    declaredBy: (file, text) => file === "pytest.ini" || (/\.(toml|ini)$/.test(file) && text.includes("pytest")),
    junit: flags("--junitxml=junit.xml", "junit.xml"),
    coverage: flags("--cov=. --cov-report=xml:coverage.xml", "coverage.xml", "pytest-cov"),
  },
  {
    name: "unittest",
    command: /-m unittest\b/,
    junit: instead("pytest --junitxml=junit.xml", "junit.xml", "pytest"),
    coverage: instead("pytest --cov=. --cov-report=xml:coverage.xml", "coverage.xml", "pytest and pytest-cov"),
  },
  {
    name: "go test",
    command: /\bgo test\b|\bgotestsum\b/,
    declaredBy: (file) => file === "go.mod",
    junit: instead("gotestsum --junitfile junit.xml -- ./...", "junit.xml", "gotestsum"),
    coverage: {
      step: (place) =>
        `Add \`-coverprofile=cover.out -coverpkg=./...\` before the packages (after gotestsum's \`--\`) in ${place}`,
      path: "cover.out",
    },
  },
  {
    name: "Maven",
    command: /\bmvnw?\b/,
    declaredBy: (file) => file === "pom.xml",
    junit: {
      step: () => "Maven writes JUnit XML already: leave the command as it is",
      path: "**/target/surefire-reports/TEST-*.xml",
    },
    coverage: {
      step: (place) => `Use \`mvn ${JACOCO}:prepare-agent test ${JACOCO}:report\` in ${place}`,
      path: "**/target/site/jacoco/jacoco.xml",
    },
  },
  {
    name: "Gradle",
    command: /\bgradlew?\b/,
    declaredBy: (file) => file.startsWith("build.gradle"),
    junit: {
      step: () => "Gradle writes JUnit XML already: leave the command as it is",
      path: "**/build/test-results/test/TEST-*.xml",
    },
    coverage: {
      step: (place) =>
        `Apply the \`jacoco\` plugin with \`tasks.jacocoTestReport { reports { xml.required.set(true) } }\`, add \`jacocoTestReport\` to ${place}`,
      path: "**/build/reports/jacoco/test/jacocoTestReport.xml",
    },
  },
  {
    name: "cargo",
    command: /\bcargo (\+\S+ )?(test|nextest|llvm-cov)\b/,
    declaredBy: (file) => file === "Cargo.toml",
    junit: instead("cargo nextest run", "target/nextest/default/junit.xml", "cargo-nextest", NEXTEST_CONFIG),
    coverage: instead(
      "cargo llvm-cov nextest --lcov --output-path lcov.info",
      "lcov.info",
      "cargo-llvm-cov and cargo-nextest",
    ),
  },
  {
    name: "RSpec",
    command: /\brspec\b/,
    junit: flags(
      "--format progress --format RspecJunitFormatter --out junit.xml",
      "junit.xml",
      "rspec_junit_formatter",
    ),
    coverage: {
      step: () =>
        "Install simplecov-cobertura, set `SimpleCov.formatter = SimpleCov::Formatter::CoberturaFormatter` before `SimpleCov.start`",
      path: "coverage/coverage.xml",
    },
  },
  {
    name: "PHPUnit",
    command: /\b(phpunit|pest)\b/,
    junit: flags("--log-junit junit.xml", "junit.xml"),
    coverage: flags("--coverage-cobertura coverage.xml", "coverage.xml", "PCOV or Xdebug"),
  },
  {
    name: "dotnet test",
    command: /\bdotnet test\b/,
    junit: flags("--logger junit", "**/TestResults/TestResults.xml", "JunitXml.TestLogger"),
    coverage: flags('--collect:"XPlat Code Coverage"', "**/coverage.cobertura.xml", "coverlet.collector"),
  },
];
