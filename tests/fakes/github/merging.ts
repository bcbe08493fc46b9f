import type { Hub } from "./hub.ts";
import type { Caller, MergeMethod, Pull, Status } from "./model.ts";
import { markMerged, openPull } from "./pulls.ts";
import { followRef, moveRef } from "./refs.ts";

export interface MergeResult {
  merged: boolean;
  message: string;
  sha?: string;
}

/** The newest status of each context. Contexts ignore case. */
export function latestStatuses(hub: Hub, sha: string): Status[] {
  const all = hub.statuses.filter((status) => status.sha === sha);
  return [...new Map(all.map((status) => [status.context.toLowerCase(), status])).values()];
}

/** The required checks that are not green on a commit. A status and a check of one name must both pass. */
export function unmetChecks(hub: Hub, sha: string): { context: string; state: "expected" | "pending" | "failing" }[] {
  return hub.settings.requiredChecks.flatMap((context) => {
    const status = latestStatuses(hub, sha).find((found) => found.context.toLowerCase() === context.toLowerCase());
    const pin = hub.settings.requiredChecksFrom;
    const check = hub.checks.findLast(
      (found) => found.sha === sha && found.name === context && (!pin || found.appId === pin),
    );
    const all = [status?.state, check && (check.conclusion ?? "pending")].filter((result) => result !== undefined);
    const results = pin && !check ? [] : all;
    const unmet = results.filter((result) => !["success", "neutral", "skipped"].includes(result));
    if (results.length > 0 && unmet.length === 0) return [];
    const state = unmet.some((result) => result !== "pending") ? "failing" : unmet.length > 0 ? "pending" : "expected";
    return [{ context, state }];
  });
}

/** Why the pull request cannot merge or join the queue, if it cannot. */
export function obstacle(hub: Hub, pull: Pull): string | undefined {
  if (pull.state === "closed") return "Pull Request is closed.";
  if (!pull.mergeSha) return "Pull Request has merge conflicts.";
  const judged = latestStatuses(hub, pull.mergeSha).length > 0 ? pull.mergeSha : pull.headSha;
  const [unmet] = pull.base === hub.defaultBranch ? unmetChecks(hub, judged) : [];
  if (unmet) return `Required status check "${unmet.context}" is ${unmet.state}.`;
  if (hub.settings.requiredSignatures && pull.commits.some(({ sha }) => !hub.verified.has(sha)))
    return "Commits must have verified signatures.";
  return pull.draft ? "Pull Request is still a draft." : undefined;
}

/** The commit that merging onto `onto` makes, or nothing if there is a conflict. */
export async function mergeCommit(
  hub: Hub,
  pull: Pull,
  onto: string,
  method: MergeMethod,
): Promise<string | undefined> {
  if (method === "rebase") return rebase(hub, pull, onto);
  const tree = await hub.bare.mergeTree(onto, pull.headSha);
  if (!tree) return undefined;
  if (method === "squash") {
    const message = [`${pull.title} (#${pull.number})`, ...pull.commits.map((commit) => `* ${commit.message}`)];
    return hub.bare.commit(tree, [onto], message.join("\n\n"), pull.user.login);
  }
  const message = `Merge pull request #${pull.number} from ${pull.fork ?? hub.owner}/${pull.head}\n\n${pull.title}`;
  return hub.bare.commit(tree, [onto, pull.headSha], message, pull.user.login);
}

async function rebase(hub: Hub, pull: Pull, onto: string): Promise<string | undefined> {
  let tip = onto;
  for (const { sha, parents, author, message } of await hub.bare.log(onto, pull.headSha)) {
    if (parents.length > 1) continue;
    const tree = await hub.bare.replay(parents[0]!, sha, tip);
    if (!tree) return undefined;
    tip = await hub.bare.commit(tree, [tip], message, author);
  }
  return tip;
}

export async function land(hub: Hub, by: Caller, pull: Pull, onto: string, sha: string): Promise<void> {
  const ref = hub.branchRef(pull.base);
  await hub.bare.setRef(ref, sha, onto);
  await markMerged(hub, by, pull, onto, sha);
  await followRef(hub, by, { ref, before: onto, after: sha });
}

export async function merge(hub: Hub, by: Caller, pull: Pull, method: MergeMethod): Promise<MergeResult> {
  const mustQueue = hub.settings.mergeQueue && pull.base === hub.defaultBranch;
  const message = obstacle(hub, pull) ?? (mustQueue ? "Changes must be made through the merge queue." : undefined);
  if (message) return { merged: false, message };
  const onto = (await hub.tip(pull.base))!;
  const sha = await mergeCommit(hub, pull, onto, method);
  if (!sha) return { merged: false, message: "This branch can't be rebased." };
  await land(hub, by, pull, onto, sha);
  return { merged: true, message: "Pull Request successfully merged", sha };
}

export async function updateBranch(hub: Hub, by: Caller, pull: Pull): Promise<string> {
  const base = (await hub.tip(pull.base))!;
  if (await hub.bare.contains(pull.headSha, base)) throw new Error("There are no new commits on the base branch.");
  const tree = await hub.bare.mergeTree(pull.headSha, base);
  if (!tree) throw new Error("There is a merge conflict between base and head.");
  const message = `Merge branch '${pull.base}' into ${pull.head}`;
  const after = await hub.bare.commit(tree, [pull.headSha, base], message, by.account.login);
  await moveRef(hub, by, { ref: hub.branchRef(pull.head, pull.fork), before: pull.headSha, after });
  return after;
}

export async function revert(hub: Hub, by: Caller, pull: Pull): Promise<Pull> {
  if (!pull.mergedOnto) throw new Error("Only a merged pull request can be reverted.");
  const base = (await hub.tip(pull.base))!;
  const tree = await hub.bare.replay(pull.mergeSha!, pull.mergedOnto, base);
  if (!tree) throw new Error("This pull request couldn't be reverted automatically.");
  const title = `Revert "${pull.title}"`;
  const head = `revert-${pull.number}-${pull.head}`;
  const after = await hub.bare.commit(tree, [base], title, by.account.login);
  await moveRef(hub, by, { ref: hub.branchRef(head), after });
  return openPull(hub, by, { head, base: pull.base, title, body: `Reverts ${hub.fullName}#${pull.number}` });
}
