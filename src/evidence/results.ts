import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import type { Config } from "../config/schema.ts";
import { digest } from "../core/text.ts";
import type { RanTest } from "../gate/runs.ts";

/** Test results by a digest of the tree and the commands. What comes out is checked before it is believed. */
export interface ResultStore {
  get(key: string): Promise<string | undefined>;
  put(key: string, value: string): Promise<void>;
}

const FORMAT = 1;
const KEPT_RESULTS = 30;
const STATUSES = ["passed", "failed", "skipped"] as const;

const place = z.tuple([z.string(), z.array(z.string()), z.string(), z.boolean()]);
/** Runs of cases that share a class, suites, file and command. */
const stored = z.array(z.tuple([place, z.array(z.tuple([z.string(), z.literal([0, 1, 2])]))]));

export function resultKey(tree: string, { commands: { setup, build, test, e2e }, reports }: Config): string {
  return digest(JSON.stringify([FORMAT, tree, setup, build, test, e2e, reports.junit]));
}

export function packTests(tests: readonly RanTest[]): string {
  const groups: [z.infer<typeof place>, [string, number][]][] = [];
  let last = "";
  for (const { classname, suites, file = "", e2e = false, name, status } of tests) {
    const key = [classname, ...suites, file, e2e].join("\0");
    if (key !== last) groups.push([[classname, suites, file, e2e], []]);
    groups.at(-1)?.[1].push([name, STATUSES.indexOf(status)]);
    last = key;
  }
  return JSON.stringify(groups);
}

/** Undefined for anything but what `packTests` writes, so that a damaged entry means one more run. */
export function unpackTests(value: string | undefined): RanTest[] | undefined {
  try {
    return stored.parse(JSON.parse(value ?? "")).flatMap(([[classname, suites, file, e2e], cases]) =>
      cases.map(([name, status]) => ({
        name,
        classname,
        suites,
        status: STATUSES[status],
        ...(file && { file }),
        ...(e2e && { e2e }),
      })),
    );
  } catch {
    return undefined;
  }
}

/** Keeps the latest results as files. A folder that cannot be written only means that nothing is kept. */
export function folderStore(folder: string): ResultStore {
  const keep = async (key: string, value: string): Promise<void> => {
    await mkdir(folder, { recursive: true });
    const draft = path.join(folder, randomUUID());
    await writeFile(draft, value);
    await rename(draft, path.join(folder, key));
    const files = (await readdir(folder)).map((name) => path.join(folder, name));
    const dated = await Promise.all(files.map(async (file) => ({ file, time: (await stat(file)).mtimeMs })));
    for (const { file } of dated.sort((one, other) => other.time - one.time).slice(KEPT_RESULTS)) await rm(file);
  };
  return {
    get: (key) => readFile(path.join(folder, key), "utf8").catch(() => undefined),
    put: (key, value) => keep(key, value).catch(() => {}),
  };
}
