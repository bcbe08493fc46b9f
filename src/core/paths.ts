/** The folders above `path`, nearest first, down to "". */
export function foldersAbove(path: string): string[] {
  return ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))].reverse();
}

export function isInside(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The first of `paths` that is `file` or holds it. Another case is the same path on some machines. */
export function holderOf(file: string, paths: readonly string[]): string | undefined {
  return paths.find((path) => isInside(file.toLowerCase(), path.toLowerCase().replace(/\/$/, "")));
}
