// What makes a case's files a repository that pdlc works in, and runs their tests in pdlc's sandbox.
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { stringify } from "yaml";
import { prefixOf } from "../../scripts/tools.mjs";
import { openSandbox } from "../../src/sandbox/bubblewrap.ts";
import { writeFiles } from "../support/repository.ts";
import { NODE_TEST, WORKFLOWS } from "../support/shop.ts";
import type { Case, Files } from "./cases.ts";

const PYTEST = "python -m pytest -q --junitxml=junit.xml --cov=. --cov-report=lcov:lcov.info";
const CONTEXT = ".pdlc/product-context.md";

/** Without the folders that npm adds, which would show this checkout's packages in the sandbox. */
export const TOOL_PATH = [path.join(prefixOf("python"), "bin"), ...(process.env.PATH ?? "").split(":")]
  .filter((folder) => !folder.includes("node_modules"))
  .join(":");

const isPython = (files: Files) => "pytest.ini" in files;

export function withPdlc(files: Files, settings: object): Files {
  const test = isPython(files) ? PYTEST : NODE_TEST;
  const commands = { test, testFiles: `${test} {files}` };
  return {
    ...files,
    ...WORKFLOWS,
    ".gitignore": "junit.xml\nlcov.info\n.coverage\n.pytest_cache\n__pycache__\n",
    ".pdlc/config.yml": stringify({ commands, reports: { junit: "junit.xml", coverage: "lcov.info" }, ...settings }),
    // A context that looked stale would change what pdlc does from one year to the next.
    [CONTEXT]: files[CONTEXT]!.replace("{today}", new Date().toISOString().slice(0, 10)),
  };
}

/** Runs the hidden test alone, or with none the project's own. A model may have written the code, so it is confined. */
export async function runTests(files: Files, hidden?: Case["hidden"]) {
  const folder = realpathSync(await mkdtemp(path.join(tmpdir(), "pdlc-tests-")));
  const place = { tree: path.join(folder, "tree"), home: path.join(folder, "home"), readable: [] };
  try {
    mkdirSync(place.home);
    writeFiles(place.tree, { ...files, ".git": "gitdir: nowhere\n", ...(hidden && { [hidden.file]: hidden.text }) });
    const sandbox = await openSandbox(
      { env: [], paths: [], ports: [], commandMinutes: 5 },
      { PATH: TOOL_PATH, HOME: process.env.HOME },
    );
    const runner = isPython(files) ? ["python", "-m", "pytest", "-q"] : ["node", "--test"];
    const { exitCode, output } = await sandbox.run({ argv: [...runner, ...(hidden ? [hidden.file] : [])], place });
    return { passed: exitCode === 0, output };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
