import { relatedRun } from "../evidence/related.ts";
import { viewOfTree } from "../evidence/views.ts";
import type { FileEdits } from "../git/repository.ts";
import { done } from "../run/history.ts";
import { keptRefOf, specFolderOf, specNameOf, workBranchOf } from "../run/names.ts";
import type { Work } from "../run/outcomes.ts";
import type { Job } from "../run/steps.ts";
import { flowsPath, renderFlows } from "../spec/flows.ts";
import { tickTasks } from "../spec/tick.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { loadFlows } from "./planning.ts";
import { isUprooted, mergeWork } from "./rewritten.ts";

/** Brings one build into the pull request, retested if the branch has moved. Code ticks its tasks and registers its flows. */
export const integrate: StepRunner<"integrate"> = async ({ build }, context) => {
  const { state, head } = context;
  const built = done(state, "build").find(({ id }) => id === build);
  const work = built?.outcome.work;
  if (!built || !work) throw new Error(`Step ${build} built nothing.`);
  await context.resolve(work.commit);
  const merged = await merge(work, built.step.job, context);
  if ("problem" in merged) return { outcome: { kind: "integrate", problem: merged.problem } };

  const [problem, to] = await Promise.all([
    merged.isNew ? retest(work, merged.commit, context) : undefined,
    bookkeeping(work, built.step.job, merged.commit, context).then((edits) =>
      Object.keys(edits).length > 0
        ? context.repository.commitEdits(merged.commit, edits, "Tick the tasks and register the flows")
        : merged.commit,
    ),
  ]);
  if (problem) return { outcome: { kind: "integrate", problem } };
  const attempts = done(state, "build").filter(
    ({ step, outcome }) => step.job.key.split("/")[0] === built.step.job.key && outcome.work,
  );
  const kept = [];
  // Uprooted work goes in as a copy, so its own commit needs another ref once its branch is gone.
  for (const {
    started,
    outcome: { work: attempt },
  } of attempts) {
    if (!attempt || (state.personPushedSeq ?? -1) < started.seq || !(await context.resolve(attempt.commit))) continue;
    const { commit } = attempt;
    if (!(await context.repository.contains(to, commit))) kept.push({ ref: keptRefOf(state, commit), commit });
  }
  return {
    outcome: { kind: "integrate", landed: { from: head, to } },
    land: to,
    refs: [...attempts.map(({ id }) => ({ ref: `refs/heads/${workBranchOf(state, id)}`, commit: undefined })), ...kept],
  };
};

async function merge(
  work: Work,
  job: Job,
  context: StepContext,
): Promise<{ commit: string; isNew?: boolean } | { problem: string }> {
  const { repository, head } = context;
  if (work.base === head) return { commit: work.commit };
  if (await repository.contains(head, work.commit)) return { commit: head };
  if (job.kind === "sync" && (await isUprooted(repository, head, work)))
    return { problem: "The branch was rewritten meanwhile." };
  const { tree, conflicts, parents } = await mergeWork(repository, head, work);
  if (conflicts.length > 0) return { problem: `Conflicts in ${conflicts.join(", ")}.` };
  const commit = await repository.commit(
    tree,
    parents,
    `Merge the work on ${job.kind === "batch" ? "batch " : ""}${job.subject}`,
  );
  return { commit, isNew: true };
}

/** A test that the merge breaks must reach a file that the merge changes, so only those run. */
async function retest(work: Work, commit: string, context: StepContext): Promise<string | undefined> {
  const { config, repository, head, workshop, signal } = context;
  const changed = async (from: string, to: string): Promise<string[]> =>
    (await repository.changedFiles(from, to)).map(({ path }) => path).filter((file) => !file.startsWith(".pdlc/"));
  const [meanwhile, own, files] = await Promise.all([
    changed(work.base, head),
    changed(head, commit),
    repository.listFiles(commit),
  ]);
  if (meanwhile.length === 0) return undefined;
  const choosing = relatedRun(viewOfTree(repository, commit, files), config, own);
  const [, tests] = await Promise.all([
    choosing,
    workshop.ready(context, commit, async (workspace) => (await choosing)?.(workspace, { signal, isBinding: true })),
  ]);
  return tests && !tests.passed ? `The merge is clean, but tests fail on it.\n${tests.report}` : undefined;
}

async function bookkeeping(work: Work, job: Job, commit: string, context: StepContext): Promise<FileEdits> {
  const { state, repository } = context;
  const edits: FileEdits = {};
  const tasksPath = `${specFolderOf(state)}/tasks.md`;
  const hasClaims = work.flows.length + work.retires.length > 0;
  const [tasks, registered] = await Promise.all([
    work.tasks.length > 0 ? repository.readFile(commit, tasksPath) : undefined,
    hasClaims ? loadFlows(context, commit) : undefined,
  ]);
  if (tasks !== undefined) edits[tasksPath] = tickTasks(tasks, work.tasks);
  if (!registered) return edits;

  const flows = new Map(registered.flows.map((flow) => [flow.id, flow]));
  for (const flow of work.flows) {
    // A fix replaces a flow on purpose; two batches only happen to choose one name.
    const id = job.kind === "batch" && flows.has(flow.id) ? `${flow.id}-${job.subject}` : flow.id;
    flows.set(id, { ...flow, id });
  }
  const retires = [
    ...registered.retires,
    ...work.retires.filter(({ test }) => !registered.retires.some((one) => one.test === test)),
  ];
  edits[flowsPath(specNameOf(state))] = renderFlows({ ...registered, flows: [...flows.values()], retires });
  return edits;
}
