import { LIMITS } from "../core/limits.ts";
import { type FileChange, readDiff, sameEdits, touchedPaths } from "../gate/change.ts";
import { isAsset } from "../gate/paths.ts";
import type { Repository } from "../git/repository.ts";
import { type View, viewOfTree } from "./views.ts";

/** Two commits or trees, and how they differ. */
export interface Change {
  repository: Repository;
  from: string;
  to: string;
  files: FileChange[];
  touched: ReadonlySet<string>;
  base: View;
  head: View;
}

/** A merged change, by the commits before and after it. */
export interface Merged {
  before: string;
  after: string;
}

const MAX_REVERTS = 20;

export async function readChange(repository: Repository, from: string, to: string): Promise<Change> {
  const [files, headFiles] = await Promise.all([diff(repository, from, to), repository.listFiles(to)]);
  const touched = new Set(touchedPaths(files));
  const baseFiles = [
    ...headFiles.filter((file) => !touched.has(file)),
    ...files.flatMap(({ was }) => was ?? []),
  ].sort();
  return {
    repository,
    from,
    to,
    files,
    touched,
    base: viewOfTree(repository, from, baseFiles),
    head: viewOfTree(repository, to, headFiles),
  };
}

/** The changed files, with the lines that git left out for a NUL or an attribute. */
export async function withHiddenLines({ repository, from, to, files }: Change): Promise<FileChange[]> {
  const hidden = files.filter(({ binary, deleted, path }) => binary && !deleted && !isAsset(path));
  if (hidden.length === 0) return files;
  const input = hidden.map(({ blobs: [, after] }) => `${after}\n`).join("");
  const sizes = (await repository.git.text(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n");
  const all = [...files];
  // In UTF-16 every other byte of a token is a NUL. Elsewhere one may stand between two words.
  const readable = (text: string): string => `${text} ${text.replaceAll("\0", "")}`;
  for (const [index, { path, was = path }] of hidden.entries()) {
    if (Number(sizes[index]) > LIMITS.scannedBinaryBytes) continue;
    for (const file of readDiff(await repository.diff(from, to, { context: 0, files: [was, path], asText: true }))) {
      const added = file.added.map(({ line, text }) => ({ line, text: readable(text) }));
      all.push({ ...file, added, removed: file.removed.map(readable) });
    }
  }
  return all;
}

/** Whether the change undoes one of `candidates` exactly, and does nothing else. */
export async function isExactRevert(
  { repository, from, files }: Change,
  candidates: readonly Merged[],
): Promise<boolean> {
  // What a change reverts may be of any age.
  if (candidates.length > 0) await repository.history?.deepenUntil();
  for (const candidate of candidates) {
    const [before, after] = await Promise.all([
      repository.resolve(candidate.before),
      repository.resolve(candidate.after),
    ]);
    if (!before || !after || !(await repository.contains(from, after)) || !(await repository.contains(after, before)))
      continue;
    if (sameEdits(files, await diff(repository, after, before))) return true;
  }
  return false;
}

/** What the commits between `base` and `head` say that they revert: each commit alone, and all of them as one stretch. */
export async function claimedReverts(repository: Repository, base: string, head: string): Promise<Merged[]> {
  const messages = await repository.git.text([
    "log",
    "--format=%B",
    "--grep=This reverts commit",
    `${base}..${head}`,
    "--",
  ]);
  const commits = [...messages.matchAll(/This reverts commit ([0-9a-f]{7,64})/g)]
    .map(([, commit = ""]) => commit)
    .slice(0, MAX_REVERTS);
  const [first, last] = [commits[0], commits.at(-1)];
  const stretches =
    first && last && first !== last
      ? [
          [first, last],
          [last, first],
        ]
      : [];
  return [...stretches, ...commits.map((commit) => [commit, commit])].map(([oldest = "", newest = ""]) => ({
    before: `${oldest}^`,
    after: newest,
  }));
}

async function diff(repository: Repository, from: string, to: string): Promise<FileChange[]> {
  return readDiff(await repository.diff(from, to, { context: 0 }));
}
