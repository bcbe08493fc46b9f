import { digest } from "../core/text.ts";
import type { Repository } from "./repository.ts";

/**
 * A digest of what a branch itself changes. Line numbers and context are left out, so it holds when the base is
 * merged in or the branch is rebased.
 */
export async function changeDigest(
  repository: Repository,
  base: string,
  head: string,
  ignored: readonly string[],
): Promise<string> {
  const from = await repository.mergeBase(base, head);
  const args = [
    "diff-tree",
    "-r",
    "-p",
    "-U0",
    "--binary",
    "--no-renames",
    "--no-ext-diff",
    "--no-textconv",
    from,
    head,
  ];
  const { stdout } = await repository.git.run(
    [...args, "--", ...ignored.map((file) => `:(top,literal,exclude)${file}`)],
    {
      env: { GIT_LITERAL_PATHSPECS: "0" },
    },
  );
  return digest(stdout.toString("latin1").replace(/^(?:index |@@ )[^\n]*/gm, "@"));
}
