import { execFile } from "node:child_process";
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { withoutSecrets } from "../../src/sandbox/secrets.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

/** npm with the person's own registry settings, less those that `npm run` sets for this project. */
export async function npm(cwd: string, ...args: string[]) {
  const env = withoutSecrets(process.env, (name) => !/^(npm_|PDLC_DIST$)/.test(name));
  return (await promisify(execFile)("npm", args, { cwd, env })).stdout.trim();
}

export function mebibytesIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return files.reduce((bytes, file) => bytes + lstatSync(join(folder, file)).size, 0) / 2 ** 20;
}
