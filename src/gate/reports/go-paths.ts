import { posix } from "node:path";
import { unique } from "../../core/lists.ts";
import { best, foldersAbove, isInside, joinPath, tails } from "./path-index.ts";

/** A reading of an import path: the module called `prefix` lives in `folder`. */
interface Mount {
  prefix: string;
  folder: string;
}

/**
 * Go names a file by its module's path, which a profile does not set apart from the folders below it.
 * The right split is the one that explains most of the profile's `packages`.
 */
export function goMatcher(
  files: ReadonlySet<string>,
): (path: string, reportFile: string, packages: readonly string[]) => string[] {
  const folderOf = (file: string): string => joinPath(file, "..");
  const all = [...files];
  const goFolders = new Set(all.filter((file) => file.endsWith(".go")).map(folderOf));
  const modules = all.filter((file) => posix.basename(file) === "go.mod").map(folderOf);
  const scores = new WeakMap<readonly string[], Map<string, number>>();

  function explained({ prefix, folder }: Mount, packages: readonly string[]): number {
    const known = scores.get(packages) ?? new Map<string, number>();
    const key = `${prefix}\0${folder}`;
    const score =
      known.get(key) ??
      packages.filter(
        (name) => isInside(name, prefix) && goFolders.has(joinPath(folder, `.${name.slice(prefix.length)}`)),
      ).length;
    scores.set(packages, known.set(key, score));
    return score;
  }

  return (path, reportFile, packages) => {
    const folders = unique([...modules, ...foldersAbove(reportFile)]);
    const mounts = tails(path).flatMap((tail) =>
      folders
        .map((folder) => ({ prefix: path.slice(0, -tail.length - 1), folder, file: joinPath(folder, tail) }))
        .filter(({ file }) => files.has(file)),
    );
    // An untracked gen/main.go must not be taken for main.go.
    const cutsTooDeep = (mount: Mount): boolean =>
      foldersAbove(mount.prefix).some(
        (prefix) => prefix !== "" && explained({ prefix, folder: mount.folder }, packages) > explained(mount, packages),
      );
    return best(
      mounts.filter((mount) => !cutsTooDeep(mount)),
      (mount) => explained(mount, packages),
      (mount) => (isInside(reportFile, mount.folder) && modules.includes(mount.folder) ? mount.folder.length : 0),
      (mount) => -mount.prefix.length,
      (mount) => posix.basename(mount.folder) === posix.basename(mount.prefix.replace(/\/v\d+$/, "")),
    ).map((mount) => mount.file);
  };
}
