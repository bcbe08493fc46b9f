import { issueList } from "../core/format.ts";
import { unique } from "../core/lists.ts";
import type { Repository } from "../git/repository.ts";
import type { Prerequisite } from "../run/family.ts";
import { baseBranchOf } from "../run/identity.ts";
import { foundationOf } from "../run/stack.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { trackerOf } from "./split.ts";

type Joined = { tree: string; parents: string[] } | { conflicts: string[] };

/**
 * Puts the run on its prerequisites as they now are. The new foundation has the old one as a parent, so merging it
 * swaps the one for the other and leaves the run's own change, however a prerequisite was merged or rewritten.
 */
export const stack: StepRunner<"stack"> = async ({ on }, context) => {
  const { state, repository, head } = context;
  const open = on.flatMap(({ standing, work }) => (standing === "converged" && work ? [work] : []));
  const joined = await join(on, context);
  if ("conflicts" in joined) return { outcome: { kind: "stack", conflicts: joined.conflicts } };

  const { tree } = joined;
  const trees = await Promise.all(open.map((work) => repository.treeOf(work.head)));
  const holdsAll = open[trees.indexOf(tree)];
  const shared = baseBranchOf(state.origin.number);
  const branch = open.length === 0 ? state.origin.base : (holdsAll?.branch ?? shared);
  const before = state.head && foundationOf(state);
  const parents = await newest(repository, [
    ...(holdsAll ? [holdsAll.head] : joined.parents),
    ...(before ? [before] : []),
  ]);
  const [only] = parents;
  const what = open.length === 0 ? branch : issueList(on.map(({ number }) => number));
  const commit =
    only && parents.length === 1 && (await repository.treeOf(only)) === tree
      ? only
      : await repository.commit(tree, parents, `Build on ${what}`);

  const { land, conflicts } = state.head ? await takeIn(repository, head, commit, what) : { conflicts: [] };
  // After a conflict, the branch keeps the commit until an Actor has merged it.
  const refs = branch === shared || conflicts.length > 0 ? [{ ref: `refs/heads/${shared}`, commit }] : [];
  return { outcome: { kind: "stack", foundation: { commit, branch }, conflicts }, land, refs };
};

/** The work of all the prerequisites in one tree, with as much of the trunk as they and the run need. */
async function join(on: readonly Prerequisite[], context: StepContext): Promise<Joined> {
  const { state, repository, trunk, head } = context;
  const headsOf = async (standing: Prerequisite["standing"]): Promise<string[]> => {
    const heads: string[] = [];
    for (const { work } of on.filter((one) => one.standing === standing)) {
      const commit = work && (await context.resolve(work.head));
      if (commit) heads.push(commit);
      else if (standing === "converged") throw new Error(`The commit ${work?.head} of a prerequisite is gone.`);
    }
    return heads;
  };
  const open = await headsOf("converged");
  const trunkTree = await repository.treeOf(trunk);
  if (open.length === 0) return { tree: trunkTree, parents: [trunk] };

  const needsTrunk = on.some(({ standing }) => standing === "merged");
  const below = needsTrunk ? [trunk] : state.head ? [await repository.mergeBase(trunk, head)] : [];
  // After a squash or a rebase, only these parents tell git that the trunk has those changes already.
  const seen = needsTrunk
    ? [await repository.commit(trunkTree, unique([trunk, ...(await headsOf("merged"))]), "The trunk")]
    : below;
  const [first = trunk, ...others] = await newest(repository, [...seen, ...open]);
  let commit = first;
  for (const other of others) {
    const { tree, conflicts } = await repository.merge(commit, other);
    if (conflicts.length > 0) return { conflicts };
    commit = await repository.commit(tree, [commit, other], "Join");
  }
  return { tree: await repository.treeOf(commit), parents: [...open, ...below] };
}

/** The commits that none of the others contains. */
async function newest(repository: Repository, commits: readonly string[]): Promise<string[]> {
  for (const one of commits) for (const other of commits) await repository.history?.join(one, other);
  const kept = (await repository.git.text(["merge-base", "--independent", ...commits])).split("\n");
  return unique(commits).filter((commit) => kept.includes(commit));
}

async function takeIn(
  repository: Repository,
  head: string,
  foundation: string,
  what: string,
): Promise<{ land?: string; conflicts: string[] }> {
  if (await repository.contains(head, foundation)) return { land: head, conflicts: [] };
  const { tree, conflicts } = await repository.merge(head, foundation);
  if (conflicts.length > 0) return { conflicts };
  return { land: await repository.commit(tree, [head, foundation], `Merge ${what} into the branch`), conflicts };
}

/** GitHub closes a pull request whose base is deleted, so the branch that joined the prerequisites goes last. */
export const retarget: StepRunner<"retarget"> = async ({ base }, context) => {
  const { state } = context;
  await trackerOf(context).retarget(state, base);
  const shared = baseBranchOf(state.origin.number);
  const isSpare = base !== shared && (await context.resolve(shared)) !== undefined;
  return {
    outcome: { kind: "retarget", base },
    refs: isSpare ? [{ ref: `refs/heads/${shared}`, commit: undefined }] : [],
  };
};
