import { posix } from "node:path";
import { unescape } from "node:querystring";
import { PdlcError } from "../../core/errors.ts";
import { indexBy } from "../../core/lists.ts";

/** With forward slashes, and no scheme, drive letter case or dot segments to differ by. */
export function tidyPath(path: string): string {
  const plain = /^file:/i.test(path) && URL.canParse(path) ? unescape(new URL(path).pathname) : path;
  const slashed = plain
    .replaceAll("\\", "/")
    .replace(/^\/?([a-z]):\//i, (_, drive: string) => `/${drive.toUpperCase()}:/`);
  return joinPath("", slashed);
}

/** The repository's root is "". */
export function joinPath(folder: string, path: string): string {
  const joined = posix.join(folder, path).replace(/(?<=.)\/$/, "");
  return joined === "." ? "" : joined;
}

/** `path` less its first segment, less its first two, and so on. */
export function tails(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, index) => parts.slice(index + 1).join("/"));
}

/** Finds the files that end in a path. The index is built on first use, since most reports never need it. */
export function suffixFinder(files: readonly string[]): (suffix: string) => readonly string[] {
  let index: Map<string, string[]> | undefined;
  return (suffix) => {
    index ??= indexBy(files, (file) => [file, ...tails(file)]);
    return index.get(suffix) ?? [];
  };
}

/** Those of `items` that do best by the first measure, then by the second, and so on. */
export function best<T>(items: readonly T[], ...measures: ((item: T) => number | boolean)[]): readonly T[] {
  return measures.reduce((left, measure) => {
    if (left.length < 2) return left;
    const scores = left.map((item) => Number(measure(item)));
    const top = scores.reduce((a, b) => Math.max(a, b));
    return left.filter((_, index) => scores[index] === top);
  }, items);
}

export function onlyMatch(matches: readonly string[], reported: string, reportFile: string): string | undefined {
  const [first] = matches;
  const other = matches.find((match) => match !== first);
  if (other === undefined) return first;
  throw new PdlcError(
    `The report ${reportFile} is ambiguous: ${reported} could be ${first} or ${other}.`,
    "Have the tool write paths from the repository's root, or one report inside each package.",
  );
}
