import { explain } from "../core/errors.ts";
import { type Judgement, resultFor } from "../director/verdict.ts";
import { claimedReverts, judge } from "../evidence/judge.ts";
import type { ResultStore } from "../evidence/results.ts";
import type { Journal } from "../log/journal.ts";
import { specNameOf } from "../run/names.ts";
import type { Environment } from "./host.ts";
import { approvedInRun } from "./judging.ts";
import { passedSecrets } from "./secrets.ts";

/** The judge and publish jobs in one: runs the gate on a commit of the run, and writes the verdict to its log. */
export async function judgeHere(
  environment: Environment,
  journal: Journal,
  head: string,
  results: ResultStore,
  onStep: (text: string) => void,
): Promise<void> {
  const { host, repository, scratch, signal } = environment;
  const state = await journal.reload();
  if (!state) return;
  const { trunk: base } = await host.tips(state);
  const judgement: Judgement = { pull: journal.run, base: state.base, seq: state.last.seq };
  try {
    const approved = await approvedInRun(repository, state, base);
    judgement.report = await judge({
      repository,
      base,
      head,
      scratch,
      signal,
      results,
      onStep,
      reverts: await claimedReverts(repository, base, head),
      async openRunner(config) {
        const runner = await environment.openSandbox(config);
        environment.secrets.push(...[...(await passedSecrets(runner, repository, base)).values()].flat());
        return runner;
      },
      isApproved: ({ id }) => approved.has(id),
      requireSpec: specNameOf(state),
    });
  } catch (error) {
    judgement.error = explain(error);
  }
  // A gate that was interrupted has judged nothing, and its request stays in the log.
  if (signal.aborted) return;
  await journal.commit((draft) => {
    const pull = { head, base: state.base, isOwn: true };
    const green = resultFor({ pull, isStacked: false, run: draft.state, judgement }).state === "success";
    const { report, error } = judgement;
    draft.add({ type: "gate.judged", verdict: { head, report, error, green, url: "" } });
  });
}
