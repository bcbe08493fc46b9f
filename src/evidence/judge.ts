import { PdlcError } from "../core/errors.ts";
import { HOW_TO_APPROVE } from "../gate/approvals.ts";
import { type Finding, finding } from "../gate/checks/finding.ts";
import { CHECK_IDS, type GateReport } from "../gate/report.ts";
import type { Fault } from "../gate/runs.ts";
import { conclude } from "../gate/verdict.ts";
import { GitError } from "../git/git.ts";
import type { Runner } from "../sandbox/runner.ts";
import { Workspace } from "../workspace/workspace.ts";
import { readChange } from "./change.ts";
import { faultOf } from "./commands.ts";
import { runBoth } from "./full-runs.ts";
import { readPolicy } from "./policy.ts";
import type { JudgeRequest } from "./request.ts";
import { survey } from "./survey.ts";
import { weigh } from "./weigh.ts";

export { claimedReverts } from "./change.ts";

/** Judges a commit against its base. Whatever the change or its configuration makes impossible is `unknown`. */
export async function judge(request: JudgeRequest): Promise<GateReport> {
  const { repository, base, head, scratch, isApproved } = request;
  let mergeBase = "";
  let workspace: Workspace | undefined;
  const unjudged = (fault: Fault, rest: Partial<Finding> = {}, carriesSpec = false): GateReport =>
    conclude(
      CHECK_IDS.map((id) =>
        id === "commands"
          ? finding(id, "unknown", fault.cause, { fix: fault.fix, ...rest })
          : finding(id, "unknown", "Not judged, since no command ran.", { onlyApproval: rest.onlyApproval }),
      ),
      {
        tests: { passed: 0, failed: 0, skipped: 0 },
        coverage: null,
        head,
        mergeBase,
        carriesSpec,
        criteria: [],
        uncovered: [],
        survivors: [],
      },
    );
  try {
    const [found, policy] = await Promise.all([repository.mergeBase(base, head), readPolicy(repository, base, head)]);
    mergeBase = found;
    if ("cause" in policy) return unjudged(policy);
    const [runner, facts] = await Promise.all([
      request.openRunner(policy.config),
      readChange(repository, mergeBase, head).then((change) => survey(change, policy, request)),
    ]);
    const approvals = facts.judging.alterations
      .map(({ approval }) => approval)
      .filter((approval) => !isApproved(approval));
    const hook = approvals.find(({ kind }) => kind === "install-hook");
    if (hook) {
      const fix = `Undo that edit, or ${HOW_TO_APPROVE}.`;
      return unjudged({ cause: hook.text, fix }, { approvals, onlyApproval: true }, facts.carriesSpec);
    }
    workspace = await Workspace.create(repository, head, endingWith(runner, request.signal), scratch);
    await request.furnish?.(workspace, policy.config);
    return await weigh(facts, await runBoth(workspace, facts, request), request);
  } catch (error) {
    request.signal?.throwIfAborted();
    const fix = "Check that both commits are fetched in full, and that the change is of a size that git can compare.";
    return unjudged(faultOf(error instanceof GitError ? new PdlcError(error.message, fix) : error));
  } finally {
    if (!request.isThrowaway) await workspace?.dispose();
  }
}

/** A runner whose every command, set-up too, ends when the signal aborts. */
export function endingWith(runner: Runner, signal: AbortSignal | undefined): Runner {
  return {
    confined: runner.confined,
    rootOf: (place) => runner.rootOf(place),
    run: (invocation) => runner.run({ ...invocation, signal }),
  };
}
