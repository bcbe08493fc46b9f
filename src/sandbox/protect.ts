import { lstatSync, readlinkSync, rmSync, type Stats, symlinkSync } from "node:fs";
import path from "node:path";
import { isWithin, type Mount, realPath } from "./mounts.ts";
import { TREE } from "./system.ts";

interface Protection {
  mounts: Mount[];
  /** Undoes the changes to paths that no mount could cover, and names them. Call it once nothing runs in the tree. */
  restore(): string[];
}

/** Where a walk down a path ends, following no link. */
interface Walk {
  folders: string[];
  /** The path itself, or the first part of it that is not a folder. */
  end: string;
  stats: Stats | undefined;
}

/**
 * The tree's mounts. The source of a mount is looked up on the host, where a planted link could lead anywhere, so only
 * real files and folders are mounted. No other command may be writing to the tree, unless `readOnly` is empty or ".".
 */
export function protect(hostTree: string, readOnly: readonly string[]): Protection {
  const tree = realPath(hostTree) ?? hostTree;
  const inSandbox = (kind: "show" | "write", from: string): Mount => ({
    kind,
    from,
    at: TREE + from.slice(tree.length),
  });
  const wanted = new Set([".git", ...readOnly].map((file) => path.resolve(tree, file)));
  const covered = new Set<string>();
  const pinned = new Set([tree]);
  const restorers: (() => string[])[] = [];

  for (const file of wanted) {
    if (!isWithin(tree, file)) throw new Error(`The read-only path ${file} is not in the tree.`);
    if (file === tree) return { mounts: [inSandbox("show", tree)], restore: () => [] };
    const { folders, end, stats } = walk(tree, file);
    // A mount point cannot be renamed, so the path cannot be moved aside and made anew.
    for (const folder of folders) pinned.add(folder);
    if (!stats) restorers.push(() => removeIfMade(tree, file));
    else if (!stats.isSymbolicLink()) covered.add(end);
    else {
      restorers.push(linkRestorer(end));
      const target = realPath(file);
      if (target && target !== tree && isWithin(tree, target)) wanted.add(target);
    }
  }
  const writable = [...pinned].filter((folder) => ![...covered].some((file) => isWithin(file, folder)));
  return {
    mounts: [
      ...writable.map((folder) => inSandbox("write", folder)),
      ...[...covered].map((file) => inSandbox("show", file)),
    ],
    restore: () => restorers.flatMap((restore) => restore()).map((file) => path.relative(tree, file)),
  };
}

function walk(tree: string, file: string): Walk {
  const folders: string[] = [];
  let end = tree;
  let stats: Stats | undefined;
  for (const name of path.relative(tree, file).split("/")) {
    end = path.join(end, name);
    stats = lstatSync(end, { throwIfNoEntry: false });
    if (end === file || !stats?.isDirectory()) break;
    folders.push(end);
  }
  return { folders, end, stats };
}

function removeIfMade(tree: string, file: string): string[] {
  const { end, stats } = walk(tree, file);
  if (!stats || !(end === file || stats.isSymbolicLink())) return [];
  rmSync(end, { recursive: true });
  return [end];
}

function linkRestorer(link: string): () => string[] {
  const target = readlinkSync(link);
  return () => {
    if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(link) === target) return [];
    rmSync(link, { recursive: true, force: true });
    symlinkSync(target, link);
    return [link];
  };
}
