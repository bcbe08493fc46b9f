import { type ActorResult, actor } from "../agents/roles/actor.ts";
import { tagged } from "../agents/roles/role.ts";
import { proveBatch } from "../evidence/batch.ts";
import type { Work } from "../run/outcomes.ts";
import type { StepOf } from "../run/steps.ts";
import { actorBrief, actorModel, actorPack, findingsOf, tasksOf } from "./assignment.ts";
import { Bench } from "./bench.ts";
import { addedDependencies, claimFaults, flowsOf, retiresOf } from "./claims.ts";
import type { StepContext } from "./context.ts";
import { loadSpec } from "./planning.ts";
import { Rehearsal } from "./rehearsal.ts";

/** Checked work that is not committed yet, or the reason why there is none. */
export type Made = (Omit<Work, "base" | "commit"> & { tree: string; parents?: string[] }) | { blocked: string };

/** How a teammate's job differs from that of an Actor who works alone. */
interface Variation {
  /** Work to begin from, its commits, and what is claimed for it. If that passes every check, no Actor is needed. */
  start?: string;
  parents?: string[];
  claimed?: ActorResult;
  /** Takes the place of the job's usual opening words. */
  brief?: string[];
  isUnproven?: boolean;
  amend?(result: ActorResult): ActorResult;
  faults?(checked: { tree: string; files: string[] }): Promise<string[]>;
}

export const CHECKS = 5;
export const NO_CLAIMS = { tasks: [], flows: [], retires: [] };

/** Has an Actor do a job, and sends it back until code finds nothing wrong with its work and its claims. */
export async function implement(
  { job, answers }: StepOf<"build">,
  context: StepContext,
  variation: Variation = {},
): Promise<Made> {
  const { state, config, repository, base, head, workshop, signal } = context;
  const proofs = Object.fromEntries(
    findingsOf(state, job).flatMap(({ test }) => (test ? [[test.file, test.content]] : [])),
  );
  const proofFiles = Object.keys(proofs);
  const start =
    variation.start ??
    (proofFiles.length > 0 ? await repository.commitEdits(head, proofs, "Add the critics' tests") : head);
  const due = tasksOf(state, job);
  // Read while the project is being set up.
  const reading = Promise.all([
    loadSpec(context),
    actorPack(context, job, start, proofFiles),
    job.kind === "batch" ? undefined : repository.mergeBase(base, head),
  ]);
  reading.catch(() => {});

  return workshop.soonReady(context, start, async (coming) => {
    const opening = coming.then((workspace) => Bench.open(workspace, context, head));
    opening.catch(() => {});
    const [spec, pack, trunk] = await reading;
    // A service behind a port is shared, and the Actor's own commands would have to wait for a rehearsal's.
    const isRehearsed = !variation.isUnproven && config.sandbox.ports.length === 0;
    const rehearsal = isRehearsed ? new Rehearsal(context, { base: head, trunk }) : undefined;
    let checked = { tree: "", files: [] as string[] };
    const check = async (result: ActorResult): Promise<string | undefined> => {
      if (result.blocked) return undefined;
      const bench = await opening;
      checked = await bench.result();
      const { tree, files } = checked;
      const [added, kept, own = []] = await Promise.all([
        addedDependencies(repository, head, tree, files),
        repository.readFiles(tree, proofFiles),
        variation.faults?.(checked),
      ]);
      const faults = [
        ...own,
        ...claimFaults(result, job, due, spec, files),
        ...added.map((name) => `You added the dependency ${name}. Do without it, or finish with \`blocked\`.`),
        ...proofFiles
          .filter((file) => essence(kept.get(file)) !== essence(proofs[file]))
          .map((file) => `${file} is a critic's test: restore it, and make it pass.`),
      ];
      if (faults.length > 0) return faults.join("\n");
      if (variation.isUnproven || (files.length === 0 && result.flows.length === 0)) return undefined;
      const proof = await proveBatch({
        workspace: bench.workspace,
        config,
        base: head,
        tree,
        flows: flowsOf(result),
        retires: result.retires ?? [],
        trunk,
        rehearsed: rehearsal?.end(),
        signal,
      });
      return proof.proven ? undefined : proof.report;
    };
    const amend = (result: ActorResult): ActorResult => variation.amend?.(result) ?? result;
    const play = (problem: string | undefined): Promise<ActorResult> =>
      context
        .play(actor, actorModel(state, job), {
          ...pack,
          brief: actorBrief(
            context,
            job,
            spec,
            answers,
            variation.brief && [...variation.brief, tagged("problem", problem ?? "")],
          ),
          tools: Bench.tools(opening, context),
          // A Tester's tests cannot pass yet, and being told so would only tempt it to write the code.
          afterEdits: job.part === "tester" ? undefined : async (files) => (await opening).afterEdits(files, rehearsal),
          check: (result) => check(amend(result)),
          maxChecks: CHECKS,
        })
        .finally(async () => {
          await (await opening).settled();
          rehearsal?.end();
        });
    const problem = variation.claimed && (await check(variation.claimed));
    const result = variation.claimed && !problem ? variation.claimed : amend(await play(problem));
    if (result.blocked) return { blocked: result.blocked };
    const reopened =
      job.kind === "gate" ? spec.tasks.flatMap(({ id, done }) => (!done && result.tasks.includes(id) ? id : [])) : [];
    const { summary, notes, workflowPatch } = result;
    return {
      ...checked,
      parents: variation.parents,
      summary,
      notes,
      tasks: [...due, ...reopened],
      flows: flowsOf(result),
      retires: await retiresOf(result, context),
      workflowPatch,
    };
  });
}

/** A test's text, less all that a formatter may change. */
function essence(text: string | undefined): string | undefined {
  return text?.replace(/[\s"'`,;()]/g, "");
}
