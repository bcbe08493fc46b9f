import { productSkeptic } from "../agents/roles/critics.ts";
import { analyst } from "../agents/roles/writers.ts";
import { readTools } from "../agents/tools/index.ts";
import { PdlcError } from "../core/errors.ts";
import { contextOf, latest, requirementVersions } from "../run/history.ts";
import { specFolderOf } from "../run/names.ts";
import { numberRequirements, survivingTasks } from "../spec/revision.ts";
import { renderRequirements, renderTasks } from "../spec/write.ts";
import type { StepRunner } from "./context.ts";
import { houseRules, noteText, productContext, request, specDocuments, writerPack } from "./pack.ts";
import { loadSpec, makePlan, taskEdits, usedCriterionIds } from "./planning.ts";

export const writeRequirements: StepRunner<"requirements"> = async ({ notes }, context) => {
  const { state, repository, head, workshop } = context;
  const [before, shown] = await Promise.all([
    loadSpec(context),
    writerPack(context, { spec: /(requirements|spec)\.md$/ }),
  ]);
  if (before.criteria.some(({ id }) => !/^\d+\.\d+$/.test(id))) {
    throw new PdlcError(
      `pdlc cannot rewrite the spec-kit spec in ${before.folder}.`,
      "Edit its spec.md and tasks.md yourself, and label a new issue that names the folder.",
    );
  }
  const isRevision = before.criteria.length > 0;
  const brief = `${isRevision ? "Revise the requirements above." : "Write the requirements."}\n${noteText(notes)}`;
  const { questions, holdouts, files, ...draft } = await workshop.bare(head, (open) =>
    context.play(analyst, "analyst", { ...shown, brief, tools: readTools(open) }),
  );
  const numbered = numberRequirements(draft.requirements, before.criteria, usedCriterionIds(state));
  const requirements = { ...draft, title: state.origin.title, requirements: numbered };
  const edits = { [`${specFolderOf(state)}/requirements.md`]: renderRequirements(requirements) };
  return {
    outcome: { kind: "requirements", requirements, holdouts, questions, files },
    land: await repository.commitEdits(head, edits, isRevision ? "Revise the requirements" : "Write the requirements"),
  };
};

/** Picks a planned spec up where it stands. */
export const adoptSpec: StepRunner<"adopt"> = async ({ folder }, context) => {
  const { criteria, tasks } = await loadSpec(context, folder);
  return { outcome: { kind: "adopt", plan: makePlan(context.state, criteria, tasks) } };
};

export const judgeProduct: StepRunner<"product"> = async (_step, context) => {
  const { state } = context;
  const numbers =
    requirementVersions(state)
      .at(-1)
      ?.requirements.map(({ number }) => number) ?? [];
  const pack = await Promise.all([
    houseRules(context),
    productContext(context),
    request(context),
    specDocuments(context, { only: /(requirements|spec|design|plan)\.md$/ }),
  ]);
  const result = await context.play(productSkeptic, "productSkeptic", {
    pack: pack.flat(),
    brief: `This product is tier ${contextOf(state)?.tier}. Give your verdict.`,
    tools: [],
    async check({ verdict, cut }) {
      if (verdict !== "SCOPE") return undefined;
      if (numbers.length === 0) return "A maintainer wrote these requirements, so none is cut. Say APPROVE or KILL.";
      if (cut.length === 0 || cut.some((number) => !numbers.includes(number)))
        return `SCOPE must name some of the requirements ${numbers.join(", ")}.`;
      return numbers.every((number) => cut.includes(number))
        ? "That cuts everything. Say KILL, or keep a part."
        : undefined;
    },
  });
  return { outcome: { kind: "product", ...result } };
};

/** SCOPE's effect, made by code: the named requirements go, and so do the tasks that served only them. */
export const cutRequirements: StepRunner<"cut"> = async ({ requirements: cut }, context) => {
  const { state, repository, head } = context;
  const before = requirementVersions(state).at(-1);
  if (!before) throw new Error("There are no requirements to cut.");
  const requirements = {
    ...before,
    requirements: before.requirements.filter(({ number }) => !cut.includes(number)),
    outOfScope: [
      ...before.outOfScope,
      ...before.requirements.flatMap(({ number, title }) =>
        cut.includes(number)
          ? `${title} (cut by the Product Skeptic; whatever the design says of it is not to be built)`
          : [],
      ),
    ],
  };
  const criteria = requirements.requirements.flatMap((requirement) => requirement.criteria);
  const tasks = survivingTasks((await loadSpec(context)).tasks, criteria);
  const edits = {
    [`${specFolderOf(state)}/requirements.md`]: renderRequirements(requirements),
    // A cut that comes before the design has no tasks to rewrite.
    ...(latest(state, "design") && (await taskEdits(context, criteria, tasks))),
  };
  return {
    outcome: { kind: "cut", requirements, plan: makePlan(state, criteria, tasks), tasks: renderTasks(tasks) },
    land: await repository.commitEdits(head, edits, "Cut the spec to scope"),
  };
};
