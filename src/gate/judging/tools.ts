import { setupCode } from "./setup-py.ts";

/** The part of a settings file that can sway a tool's verdict; "" where there is none. */
type Extract = (text: string) => string;

export interface Settings {
  /** The words in a command that run the tool. */
  tool: RegExp;
  /** Matched against the path. */
  file: RegExp;
  /** All of the file by default. */
  extract?: Extract;
}

const PYTEST = /^(pytest|py\.test|tox|nox|hatch)$/;
const PYTHON_FILES = /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini)$/;
const MAVEN = /^mvn[wd]?$/;
const GRADLE = /^gradlew?$/;

const named = (pattern: string): RegExp => new RegExp(`(^|/)(${pattern})$`);
const configOf = (tool: string): string => String.raw`${tool}(\.\w+)?\.config\.\w+|\.${tool}rc(\.\w+)?|\.${tool}ignore`;

function nodeTool(tool: RegExp, name: string, extra = "", key = name): Settings[] {
  return [
    { tool, file: named(configOf(name) + extra) },
    { tool, file: named(String.raw`package\.json`), extract: (text) => JSON.stringify(readManifest(text)[key]) ?? "" },
  ];
}

function pythonTool(tool: RegExp, name: string, files: string): Settings[] {
  return [
    { tool, file: named(files) },
    { tool, file: PYTHON_FILES, extract: sections(new RegExp(String.raw`^\[+(tool[.:])?${name}\b`)) },
  ];
}

export const SETTINGS: readonly Settings[] = [
  ...nodeTool(/^vitest$/, "vitest", String.raw`|vite\.config\.\w+|vitest\.(workspace|projects)\.\w+`),
  ...nodeTool(/^(jest|react-scripts)$/, "jest", String.raw`|jest\.preset\.\w+`),
  ...nodeTool(/^jest$/, "jest-junit"),
  ...nodeTool(/^(jest|babel)$/, "babel"),
  ...nodeTool(/^(eslint|next)$/, "eslint", String.raw`|eslint-suppressions\.json`, "eslintConfig"),
  ...["mocha", "ava", "c8", "nyc", "playwright", "cypress", "prettier", "stylelint", "oxlint", "xo", "tap"].flatMap(
    (name) => nodeTool(new RegExp(`^${name}$`), name),
  ),
  { tool: /^biome$/, file: named(String.raw`biome\.jsonc?`) },
  { tool: /^(vue-)?tsc$|^tsgo$/, file: named(String.raw`tsconfig[\w.-]*\.json`) },
  { tool: /^karma$/, file: named(String.raw`karma\.conf\.\w+`) },
  { tool: /^(turbo|nx|lerna)$/, file: named(String.raw`(turbo|nx|lerna|project)\.json`) },
  { tool: /^node$/, file: named(String.raw`node\.config\.json`) },
  { tool: /^bun$/, file: named(String.raw`bunfig\.toml`) },
  {
    tool: /^(npm|npx|pnpm|yarn)$/,
    file: named(String.raw`\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml`),
    extract: linesWith(/script|shell|node.?options|registry|yarn.?path|plugin|pnpmfile|built|if-present|^\s*git\b/i),
  },
  { tool: /^pnpm$/, file: named(String.raw`\.pnpmfile\.[cm]js`) },
  ...pythonTool(PYTEST, "pytest", String.raw`\.?pytest\.(ini|toml)`),
  ...pythonTool(/^(pytest|py\.test|tox|nox|hatch|coverage)$/, "coverage", String.raw`\.coveragerc(\.toml)?`),
  ...pythonTool(/^ruff$/, "ruff", String.raw`\.?ruff\.toml`),
  ...pythonTool(/^mypy$/, "mypy", String.raw`\.?mypy\.ini`),
  ...pythonTool(/^flake8$/, "flake8", String.raw`\.flake8`),
  ...pythonTool(/^pylint$/, "pylint", String.raw`\.?pylintrc`),
  ...pythonTool(/^pyright$/, "pyright", String.raw`pyrightconfig\.json`),
  ...pythonTool(/^tox$/, "tox", String.raw`tox\.(ini|toml)`),
  ...pythonTool(/^hatch$/, String.raw`hatch\.envs`, String.raw`hatch\.toml`),
  { tool: /^(pdm|poe)$/, file: PYTHON_FILES, extract: sections(/^\[+tool\.(pdm\.scripts|poe)/) },
  { tool: PYTEST, file: PYTHON_FILES, extract: sections(/^\[.*pytest11/) },
  { tool: PYTEST, file: named(String.raw`conftest\.py`), extract: pytestHooks },
  { tool: /^(python[\d.]*|pytest)$/, file: named(String.raw`(site|user)customize\.py`) },
  { tool: /^python[\d.]*$/, file: /^(pytest|coverage|unittest)(\.py|\/__main__\.py)$/ },
  { tool: /^nox$/, file: named(String.raw`noxfile\.py`) },
  { tool: /^pre-commit$/, file: named(String.raw`\.pre-commit-config\.yaml`) },
  { tool: /^golangci-lint$/, file: named(String.raw`\.golangci\.\w+`) },
  { tool: /^staticcheck$/, file: named(String.raw`staticcheck\.conf`) },
  { tool: /^cargo$/, file: named(String.raw`\.cargo/config(\.toml)?`) },
  {
    tool: /^cargo$/,
    file: named(String.raw`Cargo\.toml`),
    extract: linesWith(/^\s*(test|doctest|harness|autotests)\s*=/),
  },
  { tool: /^nextest$/, file: named(String.raw`\.config/nextest\.toml`) },
  { tool: /^clippy$/, file: named(String.raw`\.?clippy\.toml`) },
  { tool: /^clippy$/, file: named(String.raw`Cargo\.toml`), extract: sections(/^\[(workspace\.)?lints/) },
  { tool: /^tarpaulin$/, file: named(String.raw`\.?tarpaulin\.toml`) },
  { tool: MAVEN, file: named(String.raw`pom\.xml`), extract: mavenBuild },
  { tool: MAVEN, file: /(^|\/)\.mvn\// },
  { tool: GRADLE, file: /\.gradle(\.kts)?$|(^|\/)gradle(-wrapper)?\.properties$/, extract: gradleBuild },
  { tool: /^(mvn[wd]?|gradlew?)$/, file: named(String.raw`junit-platform\.properties|lombok\.config|checkstyle\.xml`) },
  { tool: /^(rspec|rake)$/, file: named(String.raw`\.rspec|\.simplecov|Rakefile`) },
  { tool: /^rubocop$/, file: named(String.raw`\.rubocop\w*\.yml`) },
  { tool: /^(phpunit|pest)$/, file: named(String.raw`phpunit\.xml(\.dist)?`) },
  { tool: /^dotnet$/, file: /\.runsettings$/ },
];

/** What installers run or obey, beyond the lists of packages. */
export const INSTALL_SETTINGS: readonly Settings[] = [
  { tool: /^(pip3?|uv|poetry|pdm)$/, file: named(String.raw`setup\.py`), extract: setupCode },
  { tool: /^(pip3?|uv|poetry|pdm)$/, file: named(String.raw`hatch_build\.py`) },
  {
    tool: /^(pip3?|uv|poetry|pdm)$/,
    file: PYTHON_FILES,
    extract: sections(/^\[(build-system|tool\.hatch\.build.*hooks)/),
  },
];

export function readManifest(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    // The package manager refuses such a file, so nothing in it runs.
    return {};
  }
}

function linesWith(pattern: RegExp): Extract {
  return (text) =>
    meaningfulLines(text)
      .filter((line) => pattern.test(line))
      .join("\n");
}

/** The sections of a TOML or INI file whose headers match. */
function sections(header: RegExp): Extract {
  return (text) => {
    let inside = false;
    return meaningfulLines(text)
      .filter((line) => {
        if (/^\s*\[+[\w"'][^,]*\]\s*(#.*)?$/.test(line)) inside = header.test(line.replace(/[\s"']/g, ""));
        return inside;
      })
      .join("\n");
  };
}

/** A conftest.py's hooks, which can rewrite results, without its fixtures. */
function pytestHooks(text: string): string {
  const blocks = meaningfulLines(text)
    .join("\n")
    .split(/\n(?=[^\s)\]}])/);
  return blocks
    .filter((block) => /^((async )?def )?(pytest_\w+|collect_ignore\w*)\b|^from .*\bpytest_\w+$/.test(block))
    .join("\n");
}

function mavenBuild(text: string): string {
  const span = (tag: string): string =>
    text.slice(Math.max(0, text.indexOf(`<${tag}>`)), text.lastIndexOf(`</${tag}>`) + 1);
  const properties = span("properties").match(
    /<[\w.-]*(skip|surefire|failsafe|jacoco|argLine|test|groups)[\w.-]*>[^<]*/gi,
  );
  const switches = properties?.filter((property) => !/version>/i.test(property)) ?? [];
  return [span("build"), span("profiles"), ...switches].join(" ").replace(/\s+/g, " ").trim();
}

function gradleBuild(text: string): string {
  const harmless = /^\s*(\w*([Ii]mplementation|[Aa]pi|Only|Processor)|kapt|ksp|include|\w*[Vv]ersion|group)\b/;
  return meaningfulLines(text)
    .filter((line) => !harmless.test(line))
    .join("\n");
}

function meaningfulLines(text: string): string[] {
  return text.split("\n").filter((line) => !/^\s*(#|\/\/|$)/.test(line));
}
