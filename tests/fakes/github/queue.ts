import type { Hub } from "./hub.ts";
import { recordEvent } from "./issues.ts";
import { land, mergeCommit, obstacle, unmetChecks } from "./merging.ts";
import type { Caller, Pull, QueueEntry } from "./model.ts";

export function enqueue(hub: Hub, by: Caller, pull: Pull): { queued: boolean; message: string } {
  if (pull.base !== hub.defaultBranch) return { queued: false, message: `${pull.base} has no merge queue.` };
  if (hub.queue.some((entry) => entry.pull === pull))
    return { queued: false, message: "Pull Request is queued already." };
  const message = obstacle(hub, pull);
  if (message) return { queued: false, message };
  hub.queue.push({ pull, by, headSha: pull.headSha });
  recordEvent(hub, by, pull, "added_to_merge_queue");
  return { queued: true, message: "Pull Request added to the merge queue" };
}

/** Stacks each entry on the one before it, drops those that changed or failed, and lands green ones in order. */
async function advanceQueue(hub: Hub): Promise<void> {
  if (hub.queue.length === 0) return;
  let parent = (await hub.tip())!;
  for (const entry of hub.queue.slice()) {
    const { pull, by } = entry;
    const intact =
      pull.state === "open" && pull.headSha === entry.headSha && pull.base === hub.defaultBranch && !pull.draft;
    if (intact && entry.group?.parent !== parent) await buildGroup(hub, entry, parent);
    const group = intact ? entry.group : undefined;
    const unmet = group ? unmetChecks(hub, group.sha) : [];
    const isFirst = hub.queue[0] === entry;
    // A failure further back may be the fault of an entry ahead, so it counts only at the front.
    if (!group || (isFirst && unmet.some(({ state }) => state === "failing"))) {
      await leave(hub, entry);
      continue;
    }
    if (isFirst && unmet.length === 0) {
      await leave(hub, entry);
      await land(hub, by, pull, parent, group.sha);
    }
    parent = group.sha;
  }
}

async function buildGroup(hub: Hub, entry: QueueEntry, parent: string): Promise<void> {
  const { pull, by } = entry;
  if (entry.group) await hub.bare.setRef(entry.group.ref, undefined);
  const sha = await mergeCommit(hub, pull, parent, hub.settings.mergeQueueMethod);
  const ref = hub.branchRef(`gh-readonly-queue/${pull.base}/pr-${pull.number}-${parent}`);
  entry.group = sha ? { ref, sha, parent } : undefined;
  if (!sha) return;
  await hub.bare.setRef(ref, sha);
  const group = { head_sha: sha, head_ref: ref, base_sha: parent, base_ref: hub.branchRef(pull.base) };
  await hub.emit({ name: "merge_group", by, ref, sha, payload: { action: "checks_requested", merge_group: group } });
}

async function leave(hub: Hub, entry: QueueEntry): Promise<void> {
  hub.queue.splice(hub.queue.indexOf(entry), 1);
  if (entry.group) await hub.bare.setRef(entry.group.ref, undefined);
  recordEvent(hub, entry.by, entry.pull, "removed_from_merge_queue");
}

/** Makes a change in its turn. Almost any change can move the merge queue. */
export function change<T>(hub: Hub, work: () => T | Promise<T>): Promise<T> {
  return hub.inTurn(async () => {
    const result = await work();
    await advanceQueue(hub);
    return result;
  });
}
