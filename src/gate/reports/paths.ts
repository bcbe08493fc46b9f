import { posix } from "node:path";
import { goMatcher } from "./go-paths.ts";
import { foldersAbove, isInside } from "../../core/paths.ts";
import { best, joinPath, onlyMatch, suffixFinder, tails, tidyPath } from "./path-index.ts";

interface PathHint {
  reportFile: string;
  roots?: readonly string[];
}

const MANIFESTS = ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "composer.json", "Gemfile"];
const DEPENDENCY =
  /(^|\/)(node_modules|\.cargo|\.rustup|rustc|pkg\/mod|vendor|gems)\/|^\/usr\/(local\/)?(lib|include)\//;
const BUILT = /(^|\/)(dist|build|out|target|coverage|\.[^/.]+)\//;
const JVM = /\.(java|kt|scala|groovy)$/;

/**
 * Maps a path in a report to a file of the repository, whose tree the commands saw at `root`.
 * The answer is undefined for any other file, and an error where two files fit equally.
 */
export function pathResolver(
  repoFiles: readonly string[],
  root: string,
): (reported: string, hint: PathHint) => string | undefined {
  const files = new Set(repoFiles);
  const topFolders = new Set(repoFiles.map((file) => file.split("/", 1)[0]));
  const top = tidyPath(root);
  const endingIn = suffixFinder(repoFiles);
  let matchGo: ReturnType<typeof goMatcher> | undefined;

  const inTree = (path: string): boolean => path.startsWith("/") && isInside(path, top);
  const fromTop = (path: string): string => (inTree(path) ? path.slice(top.length + 1) : path);
  const firstOf = (paths: string[]): string[] => paths.filter((path) => files.has(path)).slice(0, 1);
  const nearReport = (path: string, report: string): string[] =>
    firstOf(foldersAbove(report).map((folder) => joinPath(folder, path)));

  function absolute(path: string, report: string): readonly string[] {
    if (files.has(fromTop(path))) return [fromTop(path)];
    return inTree(path) ? installed(path, report) : prefixed(path, report, 1);
  }

  /** The project's own Python package, installed as a copy. */
  function installed(path: string, report: string): readonly string[] {
    const inside = /\/(?:site|dist)-packages\/(.+\/.+)$/.exec(path)?.[1];
    return inside === undefined ? [] : bySuffix(inside, report, []);
  }

  /** A path from a container, another machine or a bundler: its end is a path of ours. */
  function prefixed(path: string, report: string, fewestSegments: number): readonly string[] {
    if (/\/(site|dist)-packages\//.test(path)) return installed(path, report);
    for (const tail of tails(path)) {
      const prefix = path.slice(0, -tail.length);
      if (DEPENDENCY.test(prefix) || tail.split("/").length < fewestSegments) break;
      const found = nearReport(tail, report);
      if (found.length > 0) return BUILT.test(`${posix.basename(prefix)}/`) ? [] : found;
    }
    return [];
  }

  /** A path that starts at a source folder, such as src/main/java. */
  function bySuffix(path: string, report: string, roots: readonly string[]): readonly string[] {
    const above = foldersAbove(report);
    // Only the JVM's tools gather other modules' coverage into one module's report.
    const home = JVM.test(path)
      ? ""
      : above.find((folder) => MANIFESTS.some((name) => files.has(joinPath(folder, name))));
    // Kotlin's folders may leave out the start of the package.
    const suffix = path.endsWith(".kt") ? [path, ...tails(path)].find((tail) => endingIn(tail).length > 0) : path;
    return best(
      endingIn(suffix ?? path).filter((file) => isInside(file, home ?? "")),
      (file) => roots.some((name) => `/${file}`.includes(`/${name}/`)),
      (file) => above.filter((folder) => isInside(file, folder)).length,
      (file) => JVM.test(file) && `/${file}`.includes("/src/main/"),
    );
  }

  function relative(path: string, report: string, hinted: readonly string[]): readonly string[] {
    if (path.endsWith(".go") && !hinted.some((name) => name.startsWith("/"))) return goFile(path, report, hinted);
    const roots = hinted.map(tidyPath);
    const rooted = roots.flatMap((folder) =>
      folder.startsWith("/") ? absolute(joinPath(folder, path), report) : nearReport(joinPath(folder, path), report),
    );
    if (rooted.length > 0) return rooted;
    if (path.endsWith(".go")) return goFile(path, report, []);
    const near = nearReport(path, report);
    if (near.length > 0 || (roots.length > 0 && roots.every(inTree) && !JVM.test(path))) return near;
    const deeper = bySuffix(path, report, roots);
    const startsInTree = topFolders.has(path.split("/", 1)[0]);
    return deeper.length > 0 || JVM.test(path) || startsInTree ? deeper : prefixed(path, report, 2);
  }

  function goFile(path: string, report: string, packages: readonly string[]): readonly string[] {
    matchGo ??= goMatcher(files);
    // A profile always starts with the module, even one that is named like a folder. A converted report may not.
    const exact = nearReport(path, report);
    const mounted = packages.length === 0 && exact.length > 0 ? [] : matchGo(path, report, packages);
    return mounted.length > 0 ? mounted : exact;
  }

  return (reported, { reportFile, roots = [] }) => {
    const path = tidyPath(reported);
    const report = fromTop(tidyPath(reportFile));
    const matches = path.startsWith("/") ? absolute(path, report) : relative(path, report, roots);
    return onlyMatch(matches, reported, reportFile);
  };
}
