import { type ActorResult, TEAM_BRIEFS, teammate } from "../agents/roles/actor.ts";
import { tagged } from "../agents/roles/role.ts";
import { readTools } from "../agents/tools/index.ts";
import { unique } from "../core/lists.ts";
import { classifier } from "../gate/paths.ts";
import { done } from "../run/history.ts";
import type { Work } from "../run/outcomes.ts";
import type { StepOf } from "../run/steps.ts";
import { actorPack, taskTexts } from "./assignment.ts";
import { markerFaults } from "./claims.ts";
import type { StepContext } from "./context.ts";
import { implement, type Made, NO_CLAIMS } from "./implement.ts";
import { productContext, request } from "./pack.ts";
import { loadSpec } from "./planning.ts";
import { mergeWork } from "./rewritten.ts";

/** A Tester's or a Builder's half. Neither proves anything alone, so that is left to the build that joins them. */
export function buildHalf(step: StepOf<"build">, context: StepContext): Promise<Made> {
  const paths = classifier(context.config);
  const isTester = step.job.part === "tester";
  return implement(step, context, {
    isUnproven: true,
    amend: (result) => (isTester ? result : { ...result, flows: [], retires: [] }),
    faults: async ({ files }) =>
      files
        .filter((file) => (isTester ? paths.isSource(file) : paths.isTest(file)))
        .map((file) => `${file} is the ${isTester ? "Builder" : "Tester"}'s to write. Undo your change to it.`),
  });
}

/** The Product teammate changes no file. Its rulings reach the Tester, the Builder and the critics. */
export async function settleGaps({ job, answers }: StepOf<"build">, context: StepContext): Promise<Made> {
  const { state, repository, head, workshop } = context;
  const [spec, { pack, own }, ...purpose] = await Promise.all([
    loadSpec(context),
    actorPack(context, job, head, []),
    productContext(context),
    request(context),
  ]);
  const brief = [
    ...taskTexts(state, job, spec),
    job.text ? `A teammate has stopped. Settle this:\n${tagged("question", job.text)}` : "Settle these tasks' gaps.",
    ...answers.map((answer) => `A maintainer says:\n${answer}`),
  ];
  const { rulings, blocked } = await workshop.bare(head, (open) =>
    context.play(teammate, "architect", {
      pack: [...purpose.flat(), ...pack],
      own,
      brief: brief.join("\n\n"),
      tools: readTools(open),
      check: async (result) =>
        job.text && !result.blocked && result.rulings.length === 0
          ? "Rule on the question, or finish with `blocked`."
          : undefined,
    }),
  );
  if (blocked) return { blocked };
  return { ...NO_CLAIMS, tree: await repository.treeOf(head), files: [], summary: "Settled the gaps.", rulings };
}

/** Merges teammates' work and proves it as one batch. An Actor is needed only if that fails. */
export async function joinParts(step: StepOf<"build">, context: StepContext): Promise<Made> {
  const { state, repository, head } = context;
  const works = done(state, "build").flatMap(({ id, outcome }) => (step.job.joins?.includes(id) && outcome.work) || []);
  const conflicts: string[] = [];
  let start = head;
  const parents = [head];
  for (const work of works) {
    await context.resolve(work.commit);
    const merged = await mergeWork(repository, start, work);
    parents.push(...merged.parents.slice(1));
    conflicts.push(...merged.conflicts);
    start = await repository.commit(merged.tree, unique(merged.parents), "Join the parts");
  }
  const claimed = claimsOf(works);
  return implement(step, context, {
    start,
    parents: unique(parents),
    claimed,
    brief: [TEAM_BRIEFS.join.trim(), ...works.map(({ summary }) => `One part: ${summary}`)],
    amend: (result) => ({
      ...result,
      tasks: claimed.tasks,
      summary: `${claimed.summary} ${result.summary}`,
      flows: [...claimed.flows.filter(({ id }) => !result.flows.some((flow) => flow.id === id)), ...result.flows],
      retires: [...(claimed.retires ?? []), ...(result.retires ?? [])],
      workflowPatch: result.workflowPatch ?? claimed.workflowPatch,
    }),
    faults: ({ tree }) => markerFaults(repository, tree, unique(conflicts)),
  });
}

function claimsOf(works: readonly Work[]): ActorResult {
  const flows = works.flatMap((work) => work.flows);
  return {
    summary: works.map(({ summary }) => summary).join(" "),
    tasks: unique(works.flatMap(({ tasks }) => tasks)),
    // Two teammates may happen to choose one name.
    flows: flows.map((flow, index) =>
      flows.findIndex(({ id }) => id === flow.id) < index ? { ...flow, id: `${flow.id}-${index + 1}` } : flow,
    ),
    retires: works.flatMap(({ retires }) => retires.flatMap(({ test, reason }) => (test ? { test, reason } : []))),
    workflowPatch: works.flatMap(({ workflowPatch }) => workflowPatch ?? []).join("\n") || undefined,
  };
}
