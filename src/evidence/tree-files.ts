import type { BigIntStats } from "node:fs";
import { lstat, readdir, readFile, realpath, writeFile } from "node:fs/promises";
import path from "node:path";
import picomatch from "picomatch";
import { PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";

const NEVER_SEARCHED = new Set([".git", "node_modules", ".venv", "venv"]);

/** A regular file of the tree at `root`, reached through no link. Commands wrote the tree, so a link may lead anywhere. */
async function statInside(root: string, file: string): Promise<BigIntStats | undefined> {
  try {
    const [top, real] = await Promise.all([realpath(root), realpath(path.join(root, file))]);
    if (real !== path.join(top, file) || !real.startsWith(top + path.sep)) return undefined;
    const stats = await lstat(real, { bigint: true });
    return stats.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

export async function readInside(root: string, file: string): Promise<string | undefined> {
  const stats = await statInside(root, file);
  if (stats && stats.size > LIMITS.reportBytes) {
    throw new PdlcError(`${file} is larger than ${LIMITS.reportBytes / 2 ** 20} MiB.`, "Split it into smaller files.");
  }
  return stats && readFile(path.join(root, file), "utf8");
}

/** Replaces the text of a regular file, and says whether there was one. */
export async function overwriteInside(root: string, file: string, text: string): Promise<boolean> {
  if (!(await statInside(root, file))) return false;
  await writeFile(path.join(root, file), text);
  return true;
}

/** The regular files that match some globs, each with a stamp that any write changes. */
export async function stampFiles(root: string, globs: readonly string[]): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  for (const written of globs) {
    const glob = path.posix.normalize(written.trim().replaceAll("\\", "/"));
    const { base, glob: pattern, isGlob } = picomatch.scan(glob);
    const depth = pattern.includes("**") ? Number.POSITIVE_INFINITY : pattern.split("/").length;
    const matches = picomatch(glob, { dot: true });
    const files = isGlob ? (await filesUnder(root, base, depth)).filter((file) => matches(file)) : [glob];
    for (const file of files.sort()) {
      const stats = await statInside(root, file);
      if (stats) stamps.set(file, `${stats.ino} ${stats.ctimeNs} ${stats.size}`);
    }
  }
  return stamps;
}

async function filesUnder(root: string, folder: string, depth: number): Promise<string[]> {
  const entries = await readdir(path.join(root, folder), { withFileTypes: true }).catch(() => []);
  const nested = await Promise.all(
    entries.map(async (entry) => {
      const file = path.posix.join(folder, entry.name);
      if (!entry.isDirectory()) return [file];
      return depth > 1 && !NEVER_SEARCHED.has(entry.name) ? filesUnder(root, file, depth - 1) : [];
    }),
  );
  return nested.flat();
}
