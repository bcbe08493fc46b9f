import { posix } from "node:path";
import { unique } from "../core/lists.ts";
import { foldersAbove } from "../core/paths.ts";

/** The whole repository, which a task that names no files may touch. */
const EVERYTHING = "";

/** Files as keys to compare. Case is ignored, as some disks do, and a glob claims the folder that it starts in. */
export function claimsOf(files: readonly string[]): string[] {
  const claims = files.map((file) => {
    const parts = posix.normalize(file.replaceAll("\\", "/")).toLowerCase().split("/");
    const glob = parts.findIndex((part) => /[*?{]/.test(part));
    return (glob < 0 ? parts : parts.slice(0, glob)).filter((part) => part !== "" && part !== ".").join("/");
  });
  return claims.length > 0 ? unique(claims) : [EVERYTHING];
}

/** Who last claimed each file and folder. */
export class Owners<T> {
  private readonly last = new Map<string, T>();
  /** For each folder, those who claimed something in it since it was last claimed whole. */
  private readonly within = new Map<string, Set<T>>();

  /** The last owners of these very paths. */
  of(claims: readonly string[]): T[] {
    return unique(claims.flatMap((claim) => this.last.get(claim) ?? []));
  }

  /** The last owners of these paths, of the folders above them and of the files within them. */
  overlapping(claims: readonly string[]): T[] {
    return unique(
      claims.flatMap((claim) => [...this.of([claim, ...foldersAbove(claim)]), ...(this.within.get(claim) ?? [])]),
    );
  }

  claim(claims: readonly string[], owner: T): void {
    for (const claim of claims) {
      this.last.set(claim, owner);
      this.within.delete(claim);
      for (const folder of foldersAbove(claim))
        this.within.set(folder, (this.within.get(folder) ?? new Set<T>()).add(owner));
    }
  }
}
