import { triager } from "../agents/roles/writers.ts";
import { readTools } from "../agents/tools/index.ts";
import { PdlcError } from "../core/errors.ts";
import { specFolderOf } from "../run/names.ts";
import type { Requirements } from "../run/outcomes.ts";
import { numberRequirements, readingsOf } from "../spec/revision.ts";
import type { Criterion, Spec, Task } from "../spec/types.ts";
import { renderRequirements } from "../spec/write.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { noteText, writerPack } from "./pack.ts";
import {
  combineTasks,
  type DraftTask,
  loadSpec,
  makePlan,
  planningComplaint,
  taskEdits,
  usedCriterionIds,
} from "./planning.ts";

interface SmallSpec {
  summary: string;
  criteria: string[];
  tasks: (Omit<DraftTask, "criteria" | "after"> & { criteria: number[] })[];
}

/** Chooses the path and, on a short one, writes its small spec in the same agent run. */
export const triage: StepRunner<"triage"> = async ({ path: chosen, notes }, context) => {
  const { state, config, repository, head, workshop } = context;
  if (!config.commands.test) {
    if (!chosen)
      return {
        outcome: {
          kind: "triage",
          path: "full",
          reason: "The project has no test command yet, which only a design can propose.",
        },
      };
    throw new PdlcError(
      "The project has no test command, so a short path has nothing to prove its work with.",
      "Set `commands.test` in `.pdlc/config.yml`, or comment `/pdlc start full`.",
    );
  }
  const [before, shown] = await Promise.all([loadSpec(context), writerPack(context)]);
  const brief = [
    chosen ? `The path is settled: \`${chosen}\`. Write its spec.` : "Choose the path.",
    before.criteria.length > 0 &&
      "You are revising the spec above. Keep word for word each criterion that still holds, and give only the tasks that are left to do.",
    noteText(notes),
  ];
  const result = await workshop.bare(head, (open) =>
    context.play(triager, "triage", {
      ...shown,
      brief: brief.filter(Boolean).join("\n"),
      tools: readTools(open),
      async check({ path, question, spec }) {
        if (question || (chosen ?? path) === "full") return undefined;
        if (!spec) return "A fix or a tweak needs its `spec`.";
        const { criteria, tasks } = expand(context, before, spec);
        return planningComplaint(tasks, criteria);
      },
    }),
  );
  const outcome = { kind: "triage", path: chosen ?? result.path, reason: result.reason } as const;
  if (result.question) return { outcome: { ...outcome, question: result.question } };
  if (!result.spec || outcome.path === "full") return { outcome: { ...outcome, ruledOut: result.ruledOut } };

  const { requirements, criteria, tasks } = expand(context, before, result.spec);
  const edits = {
    [`${specFolderOf(state)}/requirements.md`]: renderRequirements(requirements),
    ...(await taskEdits(context, criteria, tasks)),
  };
  return {
    outcome: { ...outcome, requirements, plan: makePlan(state, criteria, tasks) },
    land: await repository.commitEdits(head, edits, before.criteria.length > 0 ? "Revise the spec" : "Write the spec"),
  };
};

function expand(
  { state }: StepContext,
  before: Spec,
  spec: SmallSpec,
): { requirements: Requirements; criteria: Criterion[]; tasks: Task[] } {
  const { title } = state.origin;
  const number = Number.parseInt(before.criteria[0]?.id ?? "1", 10);
  const numbered = numberRequirements(
    [{ number, title, story: "", criteria: spec.criteria }],
    before.criteria,
    usedCriterionIds(state),
  );
  const criteria = numbered.flatMap((requirement) => requirement.criteria);
  const ids = new Map(criteria.map(({ id, text }) => [text, id]));
  const idAt = (place: number): string =>
    readingsOf(spec.criteria[place - 1] ?? "").flatMap((text) => ids.get(text) ?? [])[0] ?? String(place);
  const drafts = spec.tasks.map((task, index) => ({
    ...task,
    criteria: task.criteria.map(idAt),
    after: index > 0 ? [index] : [],
  }));
  return {
    requirements: { title, introduction: spec.summary, requirements: numbered, constraints: [], outOfScope: [] },
    criteria,
    tasks: combineTasks(state, before.tasks, drafts, criteria),
  };
}
