import { accessOf } from "../github/authority.ts";
import { type GitHub, isOwnAccount } from "../github/client.ts";
import { postComment } from "../github/comments.ts";
import { isOwnWorkflow, SIGNAL_WORKFLOW } from "../github/jobs.ts";
import { getPull } from "../github/pulls.ts";
import { startJudge, startWork, wake } from "../github/wake.ts";
import { BUTTONS, keyOfPress } from "../run/buttons.ts";
import { runOfBranch } from "../run/identity.ts";
import { pressedText, staleButtonText } from "../view/app.ts";
import type { Delivered } from "./payload.ts";

const NOTHING = "Nothing to do for this event.";
const OWN = "Ignored pdlc's own event.";

/** Does what the signal workflow and the wake job do for the Action, through the wake job's own code. */
export async function onEvent(github: GitHub, event: string, payload: Delivered): Promise<string> {
  const { action, sender, repository, pull_request: pull, workflow_run: run, merge_group: group } = payload;
  const signal = (
    head_sha: string,
    head_branch: string | null,
    head_repository: { id: number } | null,
  ): Promise<string> =>
    wake(github, "workflow_run", {
      workflow_run: { path: SIGNAL_WORKFLOW, event, head_sha, head_branch, head_repository, repository },
    });

  if (run && isOwnWorkflow(github, run.path)) return isSweep(payload) ? wake(github, "schedule", {}) : OWN;
  if (run)
    return ["skipped", "action_required"].includes(run.conclusion ?? "") ? NOTHING : wake(github, event, payload);
  if (group) return signal(group.head_sha, null, null);
  if (event === "check_run" || event === "check_suite") return onCheck(github, payload);

  // Unlike a workflow, the App also hears what GITHUB_TOKEN does, which is how pdlc pushes its work.
  const isOwn = isOwnAccount(github, sender.login);
  const isBlocking = Boolean(payload.issue?.issue_dependencies_summary?.total_blocking);
  if (event === "issues" && (action === "closed" || action === "reopened") && !isBlocking) return NOTHING;
  if (!pull) return isOwn ? OWN : wake(github, event, payload);
  const { sha, ref, repo } = pull.head;
  const isOwnBranch = repo?.id === repository.id && runOfBranch(ref) !== undefined;
  if (isOwn && isOwnBranch) return OWN;
  if (action === "edited" && !payload.changes?.base) return NOTHING;
  if (action === "submitted" && payload.review?.state.toLowerCase() !== "changes_requested") return NOTHING;
  // A delivery can arrive before GitHub's list of pull requests shows the new commit.
  const needsVerdict = event === "pull_request" && action !== "closed" && !isOwnBranch;
  return needsVerdict ? startJudge(github, sha) : signal(sha, ref, repo);
}

/** The workflow's daily run has no job to run in App mode, but its end tells one copy of the server to sweep. */
export function isSweep({ workflow_run: run }: Delivered): boolean {
  return run?.event === "schedule";
}

async function onCheck(github: GitHub, payload: Delivered): Promise<string> {
  const { action, check_run: check, check_suite: suite, sender, requested_action: button } = payload;
  const { app, head_sha: commit = "" } = check ?? suite ?? {};
  if (app?.id !== github.app?.id) return NOTHING;
  if (action === "rerequested") return startJudge(github, commit);

  const name = BUTTONS.find((one) => one === button?.identifier);
  if (!check || !name || !Number(check.external_id)) return NOTHING;
  if ((await accessOf(github, sender.login)) === "none") return "The button was pressed without write access.";
  const pull = await getPull(github, Number(check.external_id));
  // Whoever approves an old commit has not seen what the new one asks for.
  if (pull.head !== commit) {
    await postComment(github, pull.number, `stale-${check.id}`, staleButtonText(commit));
    return "The button belongs to an older commit.";
  }
  const press = { check: check.id, name, by: sender.login };
  await postComment(github, pull.number, keyOfPress(press), pressedText(press));
  return startWork(github, pull.run || pull.number);
}
