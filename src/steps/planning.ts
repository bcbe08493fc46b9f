import { explain } from "../core/errors.ts";
import type { FileEdits } from "../git/repository.ts";
import { plans, requirementVersions } from "../run/history.ts";
import { specFolderOf, specNameOf } from "../run/names.ts";
import type { Plan } from "../run/outcomes.ts";
import type { RunState } from "../run/state.ts";
import { flowsPath, parseFlows, renderFlows } from "../spec/flows.ts";
import { concernsOf, planBatches } from "../spec/plan.ts";
import { survivingFlows, survivingTasks, taskFaults } from "../spec/revision.ts";
import { readSpec, specFilesOf } from "../spec/spec.ts";
import type { Criterion, FlowsFile, Spec, Task } from "../spec/types.ts";
import { renderTasks } from "../spec/write.ts";
import type { StepContext } from "./context.ts";

/** A task as a model gives it: its prerequisites are places in the model's own list, from 1. */
export interface DraftTask extends Pick<Task, "title" | "details" | "files" | "complexity" | "criteria"> {
  after: number[];
}

export async function loadSpec(
  { repository, head, state }: StepContext,
  folder: string = specFolderOf(state),
): Promise<Spec> {
  const files = specFilesOf(folder, await repository.listFiles(head, [folder]));
  return readSpec(folder, await repository.readFiles(head, files));
}

export async function loadFlows({ repository, state }: StepContext, commit: string): Promise<FlowsFile> {
  const file = flowsPath(specNameOf(state));
  const text = await repository.readFile(commit, file);
  return text === undefined ? { flows: [], retires: [], refactoring: false } : parseFlows(file, text);
}

export function usedCriterionIds(state: RunState): string[] {
  return requirementVersions(state).flatMap(({ requirements }) =>
    requirements.flatMap(({ criteria }) => criteria.map(({ id }) => id)),
  );
}

/** The finished tasks that still hold, followed by the drafted ones under ids that no task of the run has had. */
export function combineTasks(
  state: RunState,
  before: readonly Task[],
  drafts: readonly DraftTask[],
  criteria: readonly Criterion[],
): Task[] {
  const used = [
    ...before.map(({ id }) => id),
    ...plans(state).flatMap(({ batches }) => batches.flatMap(({ tasks }) => tasks)),
  ];
  const started = before.some(({ done }) => done);
  const offset = started ? Math.max(0, ...used.map((id) => Number.parseInt(id, 10) || 0)) : 0;
  const finished = before.filter(({ done }) => done).map((task) => ({ ...task, after: [] }));
  return [
    ...survivingTasks(finished, criteria),
    ...drafts.map(({ title, details, files, complexity, criteria: cited, after }, index) => ({
      id: String(offset + index + 1),
      title,
      details,
      files: files.map((file) => file.replace(/^\.\//, "")),
      complexity,
      criteria: cited,
      after: after.map((place) => (place >= 1 ? String(offset + place) : "")),
      done: false,
      optional: false,
      blocked: false,
    })),
  ];
}

/** What a writer must mend, if the tasks miss a checkpoint or cannot be ordered. */
export function planningComplaint(tasks: readonly Task[], criteria: readonly Criterion[]): string | undefined {
  const faults = taskFaults(tasks, criteria);
  if (faults.length > 0) return faults.join("\n");
  try {
    planBatches(tasks);
    return undefined;
  } catch (error) {
    return explain(error);
  }
}

/** Batches are numbered on from those that have been started, so an id never means two things in one run. */
export function makePlan(state: RunState, criteria: readonly Criterion[], tasks: readonly Task[]): Plan {
  const started = state.steps.flatMap(({ step }) =>
    step.kind === "build" && step.job.kind === "batch" ? Number(step.job.subject.slice(1)) : [],
  );
  const offset = Math.max(0, ...started);
  const renamed = (id: string): string => `b${offset + Number(id.slice(1))}`;
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const batches = planBatches(tasks).map((batch) => ({
    ...batch,
    id: renamed(batch.id),
    after: batch.after.map(renamed),
    title: batch.tasks.map((id) => byId.get(id)?.title).join("; "),
    concerns: concernsOf(batch.tasks.flatMap((id) => byId.get(id) ?? [])),
  }));
  return { folder: specFolderOf(state), criteria: [...criteria], batches };
}

/** Writes the tasks, and takes retired criteria out of the flows. */
export async function taskEdits(
  context: StepContext,
  criteria: readonly Criterion[],
  tasks: readonly Task[],
): Promise<FileEdits> {
  const { state, head } = context;
  const registered = await loadFlows(context, head);
  const flows = renderFlows({ ...registered, flows: survivingFlows(registered.flows, criteria) });
  return {
    [`${specFolderOf(state)}/tasks.md`]: renderTasks(tasks),
    ...(registered.flows.length > 0 && { [flowsPath(specNameOf(state))]: flows }),
  };
}
