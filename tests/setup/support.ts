import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readCi } from "../../src/setup/ci.ts";
import { readImports } from "../../src/setup/imports.ts";
import { projectOf } from "../../src/setup/project.ts";
import { findRecipes } from "../../src/setup/recipes/index.ts";
import { BASKET, BASKET_TESTS, testFile } from "../support/shop.ts";
import { cleanEnv } from "../support/repository.ts";

export const CLI = join(process.env.PDLC_DIST ?? fileURLToPath(new URL("../../dist", import.meta.url)), "cli.js");

/** A project that has never met pdlc. */
export const NEWCOMER = {
  "package.json": JSON.stringify({ name: "shop", type: "module", scripts: { test: "node --test" } }),
  "src/basket.js": BASKET,
  "test/basket.test.js": testFile("label, total", "basket", ...BASKET_TESTS),
};

export const project = (files) => projectOf(Object.keys(files), new Map(Object.entries(files)));
export const recipesOf = (files) => findRecipes(project(files), readCi(project(files)), readImports(project(files)));
export const textOf = (dir, file) => readFileSync(join(dir, file), "utf8");

/** Runs the bundle. It must not block, since the stand-ins answer from this process. */
export function pdlc(cwd, args, env = {}): Promise<{ status: number; stdout: string; stderr: string; json: any }> {
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...args], { cwd, env: cleanEnv(env) }, (error, stdout, stderr) =>
      resolve({
        status: Number(error?.code ?? 0),
        stdout,
        stderr,
        json: stdout.startsWith("{") ? JSON.parse(stdout) : undefined,
      }),
    );
  });
}
