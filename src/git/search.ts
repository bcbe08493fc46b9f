import type { Git, GitOptions } from "./git.ts";

export interface FoundLine {
  path: string;
  text: string;
}

/** The lines of text files that hold one of `words` as a whole word. `where` is a tree, or `--untracked`. */
export async function searchLines(
  git: Git,
  words: readonly string[],
  where: string,
  options?: GitOptions,
): Promise<FoundLine[]> {
  if (words.length === 0) return [];
  const args = ["grep", "-I", "-z", "-w", "-F", "--no-color", "-f", "-", where];
  const output = await git.text(args, { input: words.join("\n"), answers: [1], ...options });
  const prefix = where.startsWith("--") ? 0 : where.length + 1;
  return output.split("\n").flatMap((row) => {
    const end = row.indexOf("\0");
    return end < 0 ? [] : [{ path: row.slice(prefix, end), text: row.slice(end + 1) }];
  });
}
