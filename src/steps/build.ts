import { actor, devRel, type WriterResult } from "../agents/roles/actor.ts";
import { unique } from "../core/lists.ts";
import { clip, clipMiddle } from "../core/text.ts";
import { runRelatedTests } from "../evidence/related.ts";
import { classifier } from "../gate/paths.ts";
import { done } from "../run/history.ts";
import { workBranchOf } from "../run/names.ts";
import type { Work } from "../run/outcomes.ts";
import { stackOf } from "../run/stack.ts";
import type { StepOf } from "../run/steps.ts";
import { defuse } from "../view/markdown.ts";
import { actorBrief, actorModel, actorPack, batchOf, mergeBrief } from "./assignment.ts";
import { Bench } from "./bench.ts";
import { citationFault, relocated } from "./citations.ts";
import { addedDependencies, flowsOf, markerFaults } from "./claims.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { CHECKS, implement, type Made, NO_CLAIMS } from "./implement.ts";
import { loadSpec } from "./planning.ts";
import { isProtected, protectedPaths } from "./protected.ts";
import { isUprooted, mergeWork } from "./rewritten.ts";
import { frontFiles } from "./starting-files.ts";
import { buildHalf, joinParts, settleGaps } from "./teamwork.ts";

/** An Actor's job, on a branch of its own. Nothing that it says counts before code has checked it. */
export const build: StepRunner<"build"> = async (step, context) => {
  const { state, repository, head, id } = context;
  const made = await make(step, context);
  if ("blocked" in made) return { outcome: { kind: "build", blocked: made.blocked } };

  const { tree, parents = [head], ...claims } = made;
  const title = step.job.kind === "batch" && !step.job.part ? batchOf(state, step.job)?.title : undefined;
  const subject = clip((title ?? claims.summary).replace(/\s+/g, " "), 72);
  const [lines, fresh] = await Promise.all([
    repository.changedLines(head, tree),
    repository.commit(tree, parents, defuse(`${subject}\n\n${claims.summary}\n`)),
  ]);
  const commit = parents.length === 1 && lines === 0 && tree === (await repository.treeOf(head)) ? head : fresh;
  return {
    outcome: { kind: "build", work: { ...claims, base: head, commit, lines } },
    refs: [{ ref: `refs/heads/${workBranchOf(state, id)}`, commit }],
  };
};

async function make(step: StepOf<"build">, context: StepContext): Promise<Made> {
  const { state, repository, base, head } = context;
  const earlier = done(state, "build").find(({ id }) => id === step.redo)?.outcome.work;
  if (earlier) {
    const problem = done(state, "integrate").find((one) => one.step.build === step.redo)?.outcome.problem;
    await context.resolve(earlier.commit);
    // A copy of a merge would lack its second parent, so an uprooted one is made afresh.
    if (step.job.kind !== "sync" || !(await isUprooted(repository, head, earlier)))
      return reconcile(step, context, earlier, earlier, problem);
  }
  if (step.job.kind === "sync")
    return reconcile(
      step,
      context,
      { base: head, commit: base },
      {
        ...NO_CLAIMS,
        summary: `Merge ${stackOf(state)?.branch ?? state.base} into the branch.`,
        files: [],
      },
    );
  const { part, joins } = step.job;
  if (joins) return joinParts(step, context);
  if (part === "product") return settleGaps(step, context);
  if (part === "tester" || part === "builder") return buildHalf(step, context);
  return step.job.kind === "docs" || step.job.kind === "demo" ? document(step, context) : implement(step, context);
}

/** Merges `theirs` into the branch. An Actor is needed only for a conflict, or for tests that the merge breaks. */
async function reconcile(
  { job, answers }: StepOf<"build">,
  context: StepContext,
  theirs: Pick<Work, "base" | "commit">,
  claims: Omit<Work, "base" | "commit">,
  problem?: string,
): Promise<Made> {
  const { state, config, repository, head, workshop, signal } = context;
  if (await repository.contains(head, theirs.commit))
    return { ...claims, tree: await repository.treeOf(head), summary: "The branch already has all of its base." };
  const { tree: merged, conflicts, parents } = await mergeWork(repository, head, theirs);
  if (conflicts.length === 0 && !problem) return { ...claims, tree: merged, parents };
  const locked = conflicts.filter((file) => isProtected(state, file));
  if (locked.length > 0)
    return {
      blocked: `The merge conflicts in ${locked.join(", ")}, which only a person may change. Merge by hand and push, then comment \`/pdlc resume\`.`,
    };

  const start = await repository.commit(merged, parents, "Merge");
  const pack = await actorPack(context, job, start, [...conflicts, ...claims.files]);
  return workshop.ready(context, start, async (workspace) => {
    const bench = await Bench.open(workspace, context, start);
    let checked = { tree: "", files: [] as string[] };
    const result = await context.play(actor, "actorStandard", {
      ...pack,
      brief: [mergeBrief(state, problem ?? `Conflicts in ${conflicts.join(", ")}.`, claims.summary), ...answers].join(
        "\n\n",
      ),
      tools: Bench.tools(bench, context),
      afterEdits: (files) => bench.afterEdits(files),
      maxChecks: CHECKS,
      async check({ blocked }) {
        if (blocked) return undefined;
        checked = await bench.result();
        const [marked] = await markerFaults(repository, checked.tree, conflicts);
        if (marked) return marked;
        const added = await addedDependencies(
          repository,
          start,
          checked.tree,
          checked.files.filter((file) => !conflicts.includes(file)),
        );
        if (added.length > 0) return `You added the dependency ${added.join(", ")}. Do without it.`;
        const tests = await runRelatedTests(
          workspace,
          config,
          unique([...conflicts, ...claims.files, ...checked.files]),
          { signal, isBinding: true },
        );
        return tests && !tests.passed ? tests.report : undefined;
      },
    });
    if (result.blocked) return { blocked: result.blocked };
    const replaced = flowsOf(result);
    const flows = [...claims.flows.filter(({ id }) => !replaced.some((flow) => flow.id === id)), ...replaced];
    return {
      ...claims,
      flows,
      tree: checked.tree,
      parents,
      files: unique([...claims.files, ...checked.files]),
      summary: `${claims.summary} ${result.summary}`,
    };
  });
}

/** P2 and P3. Each claim is compared with the code, and the demo is run. */
async function document({ job, answers }: StepOf<"build">, context: StepContext): Promise<Made> {
  const { state, config, repository, head, workshop, signal } = context;
  const paths = classifier(config);
  const front = frontFiles(await repository.listFiles(head), paths);
  const [spec, pack] = await Promise.all([loadSpec(context), actorPack(context, job, head, front)]);
  return workshop.ready(context, head, async (workspace) => {
    const bench = await Bench.open(workspace, context, head);
    let checked = { tree: "", files: [] as string[] };
    let demo: Work["demo"];
    const check = async ({ blocked, claims, demoCommand }: WriterResult): Promise<string | undefined> => {
      if (blocked) return undefined;
      checked = await bench.result();
      const texts = await repository.readFiles(
        head,
        claims.map(({ file }) => file),
      );
      const faults = [
        checked.files.length === 0 && "No file has changed.",
        claims.length === 0 && "List the claims that you make.",
        job.kind === "demo" && !demoCommand && "Give `demoCommand`.",
        ...checked.files.map(
          (file) =>
            (paths.isSource(file) || paths.isTest(file) || paths.isManifest(file)) &&
            `${file} is part of the product. Undo that, and put scripts under examples/.`,
        ),
        ...claims.map((claim) => {
          // A writer is shown its files without numbers, so a true quote may be some lines off.
          const text = texts.get(claim.file);
          const fault = !relocated(claim, text) && citationFault(claim, text);
          return fault && `"${claim.claim}" is not shown by its evidence. ${fault}`;
        }),
      ].filter(Boolean);
      if (faults.length > 0 || job.kind !== "demo" || !demoCommand) return faults.join("\n") || undefined;
      const { exitCode, output } = await workspace.shell(demoCommand, { readOnly: protectedPaths(state), signal });
      demo = { command: demoCommand, output: clipMiddle(output, 4000) };
      return exitCode === 0 ? undefined : `The demo failed:\n${demo.output}`;
    };
    const result = await context.play(devRel, actorModel(state, job), {
      ...pack,
      brief: actorBrief(context, job, spec, answers),
      tools: Bench.tools(bench, context),
      check,
      maxChecks: CHECKS,
    });
    return result.blocked
      ? { blocked: result.blocked }
      : { ...NO_CLAIMS, tree: checked.tree, files: checked.files, summary: result.summary, demo };
  });
}
