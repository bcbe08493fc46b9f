import { posix } from "node:path";
import picomatch from "picomatch";
import { PdlcError } from "../core/errors.ts";
import { groupBy, unique } from "../core/lists.ts";
import { parseCriteria } from "./criteria.ts";
import { parseTasks } from "./tasks.ts";
import type { Criterion, Spec } from "./types.ts";

export const SPEC_FILES: readonly string[] = ["requirements.md", "design.md", "tasks.md", "spec.md", "plan.md"];

const KIRO_FOLDER = /(?:^|\/)\.(?:pdlc|kiro|claude)\/specs\/./;
const SPEC_KIT_FOLDER = /^specs\/[^/]+$/;

const nameOf = (path: string): string => posix.basename(path).toLowerCase();

/** The folders that hold a spec. An extra glob may match a spec's folder, its files, or the folder above it. */
export function findSpecFolders(paths: readonly string[], extraGlobs: readonly string[]): string[] {
  const globs = extraGlobs.map((glob) => glob.replace(/^\.\/|\/$/g, "")).filter((glob) => glob !== "");
  const isExtra = picomatch(globs, { dot: true });
  const files = paths.filter((path) => SPEC_FILES.includes(nameOf(path)));
  const folders = files.filter((path) => {
    const folder = posix.dirname(path);
    if (KIRO_FOLDER.test(folder) || [path, folder, posix.dirname(folder)].some((candidate) => isExtra(candidate)))
      return true;
    return SPEC_KIT_FOLDER.test(folder);
  });
  return unique(folders.map((path) => posix.dirname(path))).sort();
}

export function specFilesOf(folder: string, paths: readonly string[]): string[] {
  const home = posix.join(folder, ".").replace(/(?<=.)\/$/, "");
  return paths.filter((path) => SPEC_FILES.includes(nameOf(path)) && posix.dirname(posix.normalize(path)) === home);
}

/** `files` maps full paths to their text. A missing file gives no criteria, or no tasks. */
export function readSpec(folder: string, files: ReadonlyMap<string, string>): Spec {
  const byName = groupBy(specFilesOf(folder, [...files.keys()]), nameOf);
  const read = <T>(name: string, parse: (path: string, text: string) => T): T | undefined => {
    const [path, twin] = byName.get(name) ?? [];
    if (twin) throw new PdlcError(`${path} and ${twin} differ only in letter case.`, "Keep one of them.");
    return path === undefined ? undefined : parse(path, files.get(path) ?? "");
  };
  const kiro = read("requirements.md", parseCriteria) ?? [];
  const criteria = kiro.length > 0 ? kiro : (read("spec.md", parseCriteria) ?? []);
  const design = ["design.md", "plan.md"].map((name) => read(name, (_, text) => text) ?? "").join("\n");
  const tasks = read("tasks.md", (path, text) => parseTasks(path, text, design)) ?? [];
  const expand = expander(criteria);
  return {
    name: posix.basename(folder),
    folder,
    criteria,
    tasks: tasks.map((task) => ({ ...task, criteria: unique(task.criteria.flatMap(expand)) })),
  };
}

/** A task that cites a whole requirement builds all its criteria. */
function expander(criteria: readonly Criterion[]): (id: string) => string[] {
  const ids = new Set(criteria.map(({ id }) => id));
  const byRequirement = groupBy(ids, (id) => id.replace(/\.\d+$/, ""));
  return (id) => (ids.has(id) ? [id] : (byRequirement.get(id) ?? [id]));
}
