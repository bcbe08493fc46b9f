import picomatch from "picomatch";
import type { Config } from "../config/schema.ts";

/**
 * What a file is, by its path alone. `support` is what tests use: helpers, fixtures and snapshots.
 * `script` is code beside the product, tool configuration included, which becomes source if source imports it.
 */
type Role = "test" | "support" | "source" | "script" | "generated" | "manifest" | "other";

export interface Classifier {
  roleOf: (path: string) => Role;
  /** Tests and all that supports them. */
  isTest: (path: string) => boolean;
  isSource: (path: string) => boolean;
  isManifest: (path: string) => boolean;
  /** Whether the configuration itself says what the file is, so that no guess may overrule it. */
  isStated: (path: string) => boolean;
}

const CODE =
  /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro|py|go|java|kt|scala|groovy|rs|rb|php|cs|fs|vb|c|cc|cpp|cxx|mm?|swift|dart|exs?|erl|lua|clj[sc]?|hs|ml|jl|zig)$/;
const MANIFEST =
  /^(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|deno\.(jsonc?|lock)|\.npmrc|pyproject\.toml|setup\.(py|cfg)|Pipfile(\.lock)?|(poetry|uv|pdm)\.lock|[\w.-]*(requirements|constraints)[\w.-]*\.(txt|in)|environment\.ya?ml|go\.(mod|sum|work)|Cargo\.(toml|lock)|pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.lockfile|libs\.versions\.toml|build\.sbt|Gemfile(\.lock)?|.+\.gemspec|composer\.(json|lock)|.+\.[cf]sproj|packages\.lock\.json|mix\.(exs|lock)|pubspec\.(yaml|lock)|Package\.(swift|resolved))$/;
const TEST_NAME =
  /[._-](test|spec|cy|e2e|e2e-spec|test-d)\.\w+$|^test_.+\.\w+$|^tests?\.(py|rs|[cm]?[jt]s)$|_tests\.\w+$|\.tst\.tsx?$/;
/** These name tests in a test folder, but elsewhere may be the product's own: `AbTest.java`. */
const TEST_CLASS = /(Tests?|Spec|IT|TestCase)\.\w+$|^[Tt]est[A-Z-]/;
const SUPPORT_NAME =
  /^(conftest\.py|setup[-_.]?[Tt]ests?\.\w+|test[-_.]?([Ss]etup|[Uu]tils?|[Hh]elpers?)\.\w+)$|\.snap$/;
const FIXTURE_FOLDER =
  /(^|\/)(__fixtures__|__snapshots__|__mocks__|testdata|(tests?|spec|e2e|cypress)\/(.+\/)?fixtures?)\//;
const TEST_FOLDER = /(^|\/)([Tt]ests?|__tests__|e2e|cypress|[\w.]+\.\w*Tests?|src\/\w+Test|src\/testFixtures)\//;
const MAIN_SOURCE_SET = /(^|\/)src\/main\//;
const GENERATED =
  /(^|\/)(node_modules|vendor|third[-_]party|dist|generated|__generated__)\/|[._-]generated\.\w+$|\.(gen|g|min|pb|pb\.gw|d)\.\w+$|_pb2(_grpc)?\.py$|_(pb|gen)\.\w+$|(^|\/)zz_generated/;
const TOOL_CONFIGURATION =
  /^\.|[.-](config|conf|setup|workspace)(\.\w+)?\.[cm]?[jt]s$|^(gulpfile|gruntfile|dangerfile|knexfile|noxfile|fabfile|manage|magefile)\.\w+$|^build\.rs$/i;
const TOP_SCRIPT_FOLDER =
  /^(scripts?|tools|tooling|hack|ci|docs?|examples?|samples?|demos?|bench|benches|benchmarks?|build|\.[^/]+)\//;
const SCRIPT_ANYWHERE = /(^|\/)(migrations|db\/migrate|alembic\/versions|\.storybook)\/|\.(stories|story|bench)\.\w+$/;
const TOP_TEST_FOLDER = /^(specs?|fixtures|features|integration[-_]tests?)\//;
const PACKAGE_FOLDER =
  /^(packages|apps|libs|services|crates|modules|plugins)\/(@[^/]+\/)?[^/]+\/|^(frontend|backend|client|server|web)\//;

export function classifier(config: Pick<Config, "paths">): Classifier {
  const tests = globMatcher(config.paths.tests);
  const notSource = globMatcher(config.paths.notSource);
  const source = globMatcher(config.paths.source);
  const roleOf = (path: string): Role => {
    if (tests(path)) return isCode(path) && !isFixture(path) ? "test" : "support";
    const role = defaultRole(path);
    if (role === "test" || role === "manifest") return role;
    if (notSource(path)) return role === "source" ? "other" : role;
    return source(path) && isCode(path) ? "source" : role;
  };
  return {
    roleOf,
    isTest: (path) => ["test", "support"].includes(roleOf(path)),
    isSource: (path) => roleOf(path) === "source",
    isManifest: (path) => roleOf(path) === "manifest",
    isStated: (path) => tests(path) || notSource(path) || source(path),
  };
}

function defaultRole(path: string): Role {
  const name = baseName(path);
  const inPackage = path.replace(PACKAGE_FOLDER, "");
  if (isFixture(path)) return "support";
  if (MANIFEST.test(name) || /(^|\/)requirements\/[^/]+\.(txt|in)$/.test(path)) return "manifest";
  if (SUPPORT_NAME.test(name)) return "support";
  const isShipped = MAIN_SOURCE_SET.test(path);
  const inTests = !isShipped && (TEST_FOLDER.test(path) || TOP_TEST_FOLDER.test(inPackage));
  if (!isCode(path)) return inTests && !/^specs\/.*\.md$/.test(inPackage) ? "support" : "other";
  if (/(^|\/)(node_modules|vendor)\//.test(path)) return "generated";
  if (!isShipped && TEST_NAME.test(name)) return "test";
  if (inTests)
    return TEST_CLASS.test(name) || /(^|\/)(__tests__\/.+|tests\/[^/]+\.rs)$/.test(path) ? "test" : "support";
  if (GENERATED.test(path)) return "generated";
  const isTool = TOOL_CONFIGURATION.test(name) && !/(^|\/)(src|lib|app)\//.test(path);
  return isTool || TOP_SCRIPT_FOLDER.test(inPackage) || SCRIPT_ANYWHERE.test(path) ? "script" : "source";
}

/** A glob that names a folder covers what is in it. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const clean = globs.map(
    (glob) =>
      glob
        .trim()
        .replaceAll("\\", "/")
        .replace(/^\.?\//, "")
        .replace(/\/$/, "") || "**",
  );
  const matches = picomatch([...clean, ...clean.map((glob) => `${glob}/**`)], { dot: true });
  return (path) => clean.includes(path) || matches(path);
}

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Pictures, fonts, sound and film, which people judge by looking. */
export function isAsset(path: string): boolean {
  return /\.(a?png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|icns|pdf|woff2?|[ot]tf|eot|mp[34]|m4a|wav|og[agv]|flac|webm|mov)$/i.test(
    path,
  );
}

export function isFixture(path: string): boolean {
  return FIXTURE_FOLDER.test(path);
}

/** A type checker runs these, and a test runner cannot. */
export function isTypeTest(path: string): boolean {
  return /\.(tst|test-d)\.[cm]?tsx?$/.test(path);
}

export function isEndToEnd(path: string): boolean {
  return /(^|\/)(e2e|cypress|playwright)\/|\.(e2e|cy|e2e-spec)\./.test(path);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folder, or "" at the top. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function withoutExtension(path: string): string {
  return path.replace(/(?<=[^/])\.\w+$/, "");
}
