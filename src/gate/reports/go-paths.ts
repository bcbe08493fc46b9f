import { posix } from "node:path";
import { unique } from "../../core/lists.ts";
import { foldersAbove, isInside } from "../../core/paths.ts";
import { best, joinPath, tails } from "./path-index.ts";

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

  function explains({ prefix, folder }: Mount, name: string): boolean {
    return prefix !== "" && isInside(name, prefix) && goFolders.has(joinPath(folder, `.${name.slice(prefix.length)}`));
  }

  function explained(mount: Mount, packages: readonly string[]): number {
    const known = scores.get(packages) ?? new Map<string, number>();
    const key = `${mount.prefix}\0${mount.folder}`;
    const score = known.get(key) ?? packages.filter((name) => explains(mount, name)).length;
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
      foldersAbove(mount.prefix).some((prefix) => {
        const shorter = { prefix, folder: mount.folder };
        const lead = explained(shorter, packages) - explained(mount, packages);
        return lead > 0 || (lead === 0 && packages.length > 1 && !explains(shorter, posix.dirname(path)));
      });
    return best(
      mounts.filter((mount) => !cutsTooDeep(mount)),
      (mount) => explained(mount, packages),
      (mount) => (isInside(reportFile, mount.folder) && modules.includes(mount.folder) ? mount.folder.length : 0),
      (mount) => -mount.prefix.length,
      (mount) => posix.basename(mount.folder) === posix.basename(mount.prefix.replace(/\/v\d+$/, "")),
    ).map((mount) => mount.file);
  };
}
