import { NO_COMMIT } from "./bare.ts";
import type { Hub } from "./hub.ts";
import { announce } from "./issues.ts";
import type { Caller, RefUpdate } from "./model.ts";
import { closeNamedIssues, markMerged, movePull, refreshTestMerge, setPullState } from "./pulls.ts";

export async function moveRef(hub: Hub, by: Caller, update: RefUpdate): Promise<void> {
  await hub.bare.setRef(update.ref, update.after, update.before ?? NO_COMMIT);
  await followRef(hub, by, update);
}

/** Brings pull requests up to date with a ref that has moved, and sends the events. Custom refs send none. */
export async function followRef(hub: Hub, by: Caller, update: RefUpdate): Promise<void> {
  const { ref, before, after } = update;
  if (after && /^refs\/(heads|tags)\//.test(ref)) await announcePush(hub, by, ref, before, after);
  for (const pull of hub.pulls.filter(({ state }) => state === "open")) {
    const isHead = ref === hub.branchRef(pull.head, pull.fork);
    if (!isHead && ref !== hub.branchRef(pull.base)) continue;
    if (!after) await setPullState(hub, by, pull, "closed");
    else if (isHead) {
      if (hub.settings.headsLag) continue;
      // Two pushes can be followed out of order, so the branch itself says where the head is.
      const [headSha, baseSha] = await Promise.all([hub.tip(pull.head, pull.fork), hub.tip(pull.base)]);
      if (!headSha || !baseSha || headSha === pull.headSha) continue;
      await movePull(hub, pull, { headSha, baseSha });
      if (pull.commits.length === 0) await setPullState(hub, by, pull, "closed");
      else await announce(hub, by, pull, "synchronize", { before, after: headSha });
    } else if (await hub.bare.contains(after, pull.headSha)) await markMerged(hub, by, pull, before ?? after, after);
    else await refreshTestMerge(hub, pull, after);
  }
  if (before && after && ref === hub.branchRef(hub.defaultBranch)) {
    for (const { message } of await hub.bare.log(before, after)) await closeNamedIssues(hub, by, message);
  }
}

function announcePush(hub: Hub, by: Caller, ref: string, before: string | undefined, after: string): Promise<void> {
  const range = before ? `${before}..${after}` : `${hub.branchRef(hub.defaultBranch)}...${after}`;
  return hub.emit({
    name: "push",
    by,
    ref,
    sha: after,
    payload: { ref, before: before ?? NO_COMMIT, after, created: !before, deleted: false },
    changedFiles: () => hub.bare.lines(["diff", "--name-only", range]),
  });
}
