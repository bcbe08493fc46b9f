import { realpathSync } from "node:fs";

/** One thing that the sandbox has at the path `at`. */
export type Mount = { at: string } & (
  | { kind: "show" | "write"; from?: string }
  | { kind: "link"; to: string }
  | { kind: "text"; text: string }
  | { kind: "hide" }
  | { kind: "scratch"; bytes: number }
);

/** A host path, read-only, at its own place. */
export function show(at: string): Mount {
  return { kind: "show", at };
}

export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** Whether the innermost of the mounts around a host path lets it be read. */
export function isShown(mounts: readonly Mount[], file: string): boolean {
  const kind = outermostFirst(mounts.filter(({ at }) => isWithin(at, file))).at(-1)?.kind;
  return kind === "show" || kind === "link";
}

/** Where a path leads, if it leads anywhere that this user can reach. */
export function realPath(file: string): string | undefined {
  try {
    return realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/** Bubblewrap's options for the mounts, and the texts that it is to read from descriptors `firstFd` and up. */
export function mountOptions(mounts: readonly Mount[], firstFd: number): { options: string[]; texts: string[] } {
  const texts: string[] = [];
  const options = outermostFirst(mounts).flatMap((mount) => {
    switch (mount.kind) {
      case "show":
        return ["--ro-bind-try", mount.from ?? mount.at, mount.at];
      case "write":
        return ["--bind", mount.from ?? mount.at, mount.at];
      case "link":
        return ["--symlink", mount.to, mount.at];
      case "text":
        return ["--ro-bind-data", String(firstFd + texts.push(mount.text) - 1), mount.at];
      case "hide":
        return ["--size", "4096", "--tmpfs", mount.at];
      case "scratch":
        return ["--size", String(mount.bytes), "--perms", "1777", "--tmpfs", mount.at];
    }
  });
  return { options, texts };
}

/** A later mount covers an earlier one, so a folder must come before what lies in it. */
function outermostFirst(mounts: readonly Mount[]): Mount[] {
  return mounts.toSorted((one, other) => one.at.length - other.at.length);
}
