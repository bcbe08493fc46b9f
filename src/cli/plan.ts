import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, posix, resolve, sep } from "node:path";
import { messageOf, PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { planBatches } from "../spec/plan.ts";
import { readSpec, specFilesOf } from "../spec/spec.ts";
import type { Spec } from "../spec/types.ts";
import { renderPlan } from "../view/plan.ts";

const WHICH_FOLDER = "Name the folder of one spec, such as .kiro/specs/login.";

export function plan(folder: string, options: { json?: boolean }): number {
  const spec = load(folder.replaceAll(sep, "/"));
  const batches = planBatches(spec.tasks);
  const { criteria, tasks } = spec;
  process.stdout.write(
    options.json ? `${JSON.stringify({ criteria, tasks, batches }, null, 2)}\n` : renderPlan(spec, batches),
  );
  return 0;
}

function load(folder: string): Spec {
  if (!existsSync(folder)) throw new PdlcError(`There is no folder ${folder}.`, WHICH_FOLDER);
  const names = orExplain(folder, WHICH_FOLDER, () => readdirSync(folder));
  const paths = specFilesOf(
    folder,
    names.map((name) => posix.join(folder, name)),
  );
  if (paths.length === 0) throw new PdlcError(`${folder} has no requirements.md, spec.md or tasks.md.`, WHICH_FOLDER);
  const spec = readSpec(folder, new Map(paths.map((path) => [path, readText(path)])));
  const tasksFile = paths.find((path) => basename(path).toLowerCase() === "tasks.md");
  if (tasksFile && spec.tasks.length === 0) {
    throw new PdlcError(
      `${tasksFile} has no checkboxes, so there is nothing to plan.`,
      "Write each task as `- [ ] 1. Title`.",
    );
  }
  return { ...spec, name: basename(resolve(folder)) };
}

export function readText(path: string): string {
  const fix = "Make it a readable text file, saved as UTF-8.";
  const stats = orExplain(path, fix, () => statSync(path));
  if (!stats.isFile()) throw new PdlcError(`${path} is not a file.`, fix);
  if (stats.size > LIMITS.specFileBytes)
    throw new PdlcError(`${path} is larger than ${LIMITS.specFileBytes} bytes.`, "Split the spec.");
  return orExplain(path, fix, () => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
}

function orExplain<T>(path: string, fix: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new PdlcError(`${path} cannot be read (${messageOf(error)}).`, fix, { cause: error });
  }
}
