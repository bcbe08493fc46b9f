import type { Repository } from "../git/repository.ts";

/** A commit, and the head of the branch that it was made on. */
export interface Built {
  base: string;
  commit: string;
}

/** Whether a force-push has taken what the work was built on off the branch. */
export async function isUprooted(repository: Repository, head: string, { base }: Built): Promise<boolean> {
  return base !== head && !(await repository.contains(head, base));
}

/** Merges work into a head. Of uprooted work it takes only its own change, or the dropped commits would come back. */
export async function mergeWork(
  repository: Repository,
  head: string,
  work: Built,
): Promise<{ tree: string; conflicts: string[]; parents: string[] }> {
  if (!(await isUprooted(repository, head, work)))
    return { ...(await repository.merge(head, work.commit)), parents: [head, work.commit] };
  // The head's files on the work's base make that the merge base, which older git has no option for.
  const ours = await repository.commit(await repository.treeOf(head), [work.base], "The branch as it is");
  return { ...(await repository.merge(ours, work.commit)), parents: [head] };
}
