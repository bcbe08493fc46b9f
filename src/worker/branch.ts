import { changeDigest } from "../git/change-digest.ts";
import type { Repository } from "../git/repository.ts";
import type { Draft } from "../log/journal.ts";
import type { Failure } from "../run/events.ts";
import { pullOf } from "../run/history.ts";
import { branchOf, keptRefOf, recordPathsOf } from "../run/names.ts";
import { foundationOf } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import { type Built, isUprooted, mergeWork } from "../steps/rewritten.ts";
import type { Ending } from "./execute.ts";
import type { Environment } from "./host.ts";

export interface Tips {
  trunk: string;
  /** The tip of the branch that a person has stacked their pull request on. */
  base?: string;
  head: string | undefined;
}

const OVERTAKEN: Failure = {
  kind: "transient",
  cause: "Someone changed the same lines on the branch while the step ran.",
  fix: "Leave the branch alone for a moment.",
};

const REWRITTEN: Failure = { ...OVERTAKEN, cause: "Someone force-pushed the branch while the step ran." };

/** Records a push that pdlc did not make, or a new base, under which the same commit is another change. */
export async function noticePush(
  draft: Draft,
  { repository, host }: Pick<Environment, "repository" | "host">,
  { trunk, head }: Tips,
  baseChanged: boolean,
): Promise<void> {
  const { state } = draft;
  const isClosing = state?.pullState === "closed" && draft.entries.some(({ event }) => event.type === "pull.changed");
  if (!state || (state.pullState !== "open" && !isClosing) || (head === state.head && !baseChanged)) return;
  const before = state.origin.kind === "issue" && state.head ? await host.resolve(state.head) : undefined;
  // What a force-push drops may be on no other ref, and would go with the server's next clearing.
  const dropped = before && !(head && (await repository.contains(head, before))) ? before : undefined;
  if (dropped) draft.move({ ref: keptRefOf(state, dropped), commit: dropped });
  if (isClosing) return;
  if (!head) return before ? noticeDeletion(draft, state, before) : undefined;
  const digest = await digestOf(repository, state, trunk, head);
  draft.add({ type: "branch.moved", head, digest, byPerson: true, ...(dropped && { dropped }) });
}

/** GitHub closes a pull request whose branch is deleted. Until there is one to close, the branch is put back. */
function noticeDeletion(draft: Draft, state: RunState, head: string): void {
  if (state.origin.terminal) return;
  if (pullOf(state)) return draft.add({ type: "pull.changed", state: "closed", base: state.base });
  draft.move({ ref: `refs/heads/${branchOf(state)}`, commit: head, expected: null });
  draft.add({ type: "branch.moved", head, digest: state.digest ?? "", byPerson: false });
}

/** Adds a step's end to the draft, with the commits that it describes. Nobody's commit is ever overwritten. */
export async function recordEnding(draft: Draft, repository: Repository, trunk: string, ending: Ending): Promise<void> {
  const { state } = draft;
  const { id, costUsd, agents } = ending;
  if (!state || state.steps.find((record) => record.id === id)?.ended) return;
  const fail = (failure: Failure): void => draft.add({ type: "step.failed", id, costUsd, agents, failure });
  if ("failure" in ending) return fail(ending.failure);

  const { outcome, land, refs = [] } = ending.result;
  // On a new foundation, even the same commit is another change.
  const foundation = outcome.kind === "stack" ? outcome.foundation?.commit : undefined;
  if (land && (land !== state.head || foundation)) {
    if (state.pullState !== "open")
      return fail({ kind: "aborted", cause: "The pull request is no longer open.", fix: "" });
    const work = { base: ending.from ?? state.head ?? land, commit: land };
    // Such a step costs nothing to run again, and its outcome names commits that a copy would not hold.
    if (agents === 0 && state.head && (await isUprooted(repository, state.head, work))) return fail(REWRITTEN);
    const head = await onTop(repository, state.head, work);
    if (!head) return fail(OVERTAKEN);
    draft.move({ ref: `refs/heads/${branchOf(state)}`, commit: head, expected: state.head ?? null });
    const digest = await digestOf(repository, state, trunk, head, foundation);
    draft.add({ type: "branch.moved", head, digest, byPerson: false });
  }
  for (const update of refs) draft.move(update);
  draft.add({ type: "step.finished", id, costUsd, agents, outcome });
}

async function onTop(repository: Repository, head: string | undefined, work: Built): Promise<string | undefined> {
  if (!head) return work.commit;
  // A branch that was only wound back is an ancestor of the work too.
  if (!(await isUprooted(repository, head, work)) && (await repository.contains(work.commit, head))) return work.commit;
  const { tree, conflicts, parents } = await mergeWork(repository, head, work);
  return conflicts.length > 0 ? undefined : repository.commit(tree, parents, "Merge pdlc's work into the branch");
}

function digestOf(
  repository: Repository,
  state: RunState,
  trunk: string,
  head: string,
  foundation: string | undefined = foundationOf(state),
): Promise<string> {
  return changeDigest(repository, foundation ?? trunk, head, Object.values(recordPathsOf(state)));
}
