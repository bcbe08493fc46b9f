import { type Runner, RUNNERS } from "./runners.ts";

/** The files at the repository's root that tell which runner a command starts. */
export const ADVICE_FILES: readonly string[] = [
  "package.json",
  "Makefile",
  "pyproject.toml",
  "pytest.ini",
  "tox.ini",
  "go.mod",
  "Cargo.toml",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
];

const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun(?= run))(?: +-[\w=-]+)*(?: +run(?:-script)?)?(?: +-[\w=-]+)* +([\w:.-]+)/g;
const MAKE_CALL = /\bmake(?: +-\S+)* +([\w.-]+)/g;

/** What to add so that the project's runner writes the missing report, and where to tell pdlc about it. */
export function reporterAdvice(
  testCommand: string,
  files: ReadonlyMap<string, string>,
  missing: "junit" | "coverage",
): string {
  const found = findRunner(testCommand, files);
  if (!found) {
    const format = missing === "junit" ? "JUnit XML" : "lcov, Cobertura, JaCoCo XML or a Go profile";
    return `Have the test command write ${format}, then add \`reports: { ${missing}: <its path> }\` to .pdlc/config.yml.`;
  }
  const { step, path } = found.runner[missing];
  return `${step(found.place)}, then add \`reports: { ${missing}: "${path}" }\` to .pdlc/config.yml.`;
}

function findRunner(
  command: string,
  files: ReadonlyMap<string, string>,
): { runner: Runner; place: string } | undefined {
  const scripts = scriptsIn(files.get("package.json") ?? "");
  const reached = new Map([["commands.test", command]]);
  // A Map's iteration takes in what is added meanwhile, and each place only once.
  for (const [place, text] of reached) {
    const runner = RUNNERS.find((one) => one.command.test(text));
    if (runner) return { runner, place };
    for (const [, called = ""] of text.matchAll(SCRIPT_CALL)) {
      const name = called === "t" ? "test" : called;
      const script = scripts.get(name);
      if (typeof script === "string") reached.set(`the "${name}" script in package.json`, script);
    }
    for (const [, target = ""] of text.matchAll(MAKE_CALL)) {
      reached.set(`the Makefile's ${target} recipe`, recipeOf(target, files.get("Makefile") ?? ""));
    }
  }
  const runner = RUNNERS.find((one) => [...files].some(([name, text]) => one.declaredBy?.(name, text)));
  return runner && { runner, place: `the command that starts ${runner.name}` };
}

function scriptsIn(manifest: string): Map<string, unknown> {
  try {
    return new Map(Object.entries((JSON.parse(manifest.trim()) as { scripts?: object }).scripts ?? {}));
  } catch {
    // Advice is only help: a broken manifest is the test command's to report.
    return new Map();
  }
}

function recipeOf(target: string, makefile: string): string {
  const lines = makefile.split("\n");
  const start = lines.findIndex((line) => line.startsWith(`${target}:`));
  const below = start === -1 ? [] : lines.slice(start + 1);
  const end = below.findIndex((line) => !line.startsWith("\t"));
  return below.slice(0, end === -1 ? undefined : end).join("\n");
}
