import { groupBy, unique } from "../core/lists.ts";
import { type Mention, refersTo, wordsFor } from "../gate/references.ts";
import type { Repository } from "../git/repository.ts";
import type { Worktree } from "../git/worktree.ts";
import { readInside } from "./tree-files.ts";

/** Some files that can be read and searched, in git or on disk. */
export interface View {
  files: readonly string[];
  read(files: readonly string[]): Promise<Map<string, string>>;
  search(words: readonly string[]): Promise<Mention[]>;
}

/** Past this length a line is a bundler's, and imports nothing that a person wrote. */
const MAX_LINE = 1000;

export function viewOfTree(repository: Repository, treeish: string, files: readonly string[]): View {
  return {
    files,
    read: (wanted) => repository.readFiles(treeish, wanted),
    search: (words) => repository.search(treeish, words),
  };
}

/** The worktree as it is now, uncommitted files included. */
export async function viewOfWorktree(worktree: Worktree): Promise<View> {
  const [tracked, untracked] = await Promise.all([worktree.tracked(), worktree.untracked()]);
  return {
    files: [...tracked, ...untracked],
    async read(wanted) {
      const texts = new Map<string, string>();
      for (const file of wanted) {
        const text = await readInside(worktree.dir, file);
        if (text !== undefined) texts.set(file, text);
      }
      return texts;
    },
    search: (words) => worktree.search(words),
  };
}

/** For each of `files`, the files that `accepts` takes and that import or name it. */
export async function referrers(
  view: View,
  files: readonly string[],
  accepts: (path: string) => boolean,
): Promise<Map<string, string[]>> {
  const found = await view.search(unique(files.flatMap(wordsFor)));
  const accepted = new Set(unique(found.map(({ path }) => path)).filter(accepts));
  const mentions = found.filter(({ path, text }) => accepted.has(path) && text.length <= MAX_LINE);
  const keysOf = (file: string): string[] => wordsFor(file).map((word) => /\w+/.exec(word)?.[0] ?? "");
  const keys = new Set(files.flatMap(keysOf));
  const byKey = groupBy(
    mentions.flatMap((mention) =>
      unique(mention.text.split(/\W+/)).flatMap((key) => (keys.has(key) ? [{ key, mention }] : [])),
    ),
    ({ key }) => key,
  );
  const usersOf = (file: string): string[] =>
    keysOf(file)
      .flatMap((key) => byKey.get(key) ?? [])
      .flatMap(({ mention }) => (refersTo(mention, file) ? [mention.path] : []));
  return new Map(files.map((file) => [file, unique(usersOf(file))]));
}
