// Stand-ins for the steps that need a sandbox. Each still plays its agents through the real loop and allowance.
import { z } from "zod";
import type { ModelRole } from "../../src/config/models.ts";
import { allSettled } from "../../src/core/promises.ts";
import { done, openFindings, planOf } from "../../src/run/history.ts";
import { CONTEXT_PATH, specFolderOf, workBranchOf } from "../../src/run/names.ts";
import type { Step, StepKind, StepOf } from "../../src/run/steps.ts";
import type { StepContext, StepResult, StepRunner } from "../../src/steps/context.ts";
import { runStep } from "../../src/steps/index.ts";
import { critiques, finding, plan } from "../support/log.ts";
import { changeOf, gateFaults, MARKERS, marked, PROMISED } from "./code.ts";
import type { World } from "./world.ts";

const ROLE = { system: "Do the work.", effort: "low", result: z.object({ summary: z.string() }) } as const;
const REQUIREMENTS = { title: "Points", introduction: "Points.", requirements: [], constraints: [], outOfScope: [] };

const think = (context: StepContext, role: ModelRole) =>
  context.play(ROLE, role, { pack: [], brief: "Go.", tools: [] });

export function stepsOf(world: World): typeof runStep {
  const { story, dice, bare } = world;
  const write = ({ repository, head }: StepContext, edits: Record<string, string>) =>
    repository.commitEdits(head, edits, `Write ${Object.keys(edits).join(", ")}`);
  const planned = async (context: StepContext) => ({
    plan: { ...plan(story.batches), folder: specFolderOf(context.state) },
    land: await write(context, { [PROMISED]: `${story.batches.map(({ files }) => files[0]).join("\n")}\n` }),
  });
  const runners: { [K in StepKind]?: StepRunner<K> } = {
    build: (step, context) => build(world, step, context),
    review: (step, context) => review(world, step, context),
    async triage(_step, context) {
      await think(context, "triage");
      const outcome = { kind: "triage", path: story.path, reason: "It fits." } as const;
      if (story.path === "full") return { outcome };
      const { land, ...rest } = await planned(context);
      return { outcome: { ...outcome, ...rest, requirements: REQUIREMENTS }, land };
    },
    async context(_step, context) {
      await think(context, "context");
      const questions = [{ question: "One shop?", proposed: "Yes." }];
      const land = await write(context, { [CONTEXT_PATH]: "# Product context\n" });
      return { outcome: { kind: "context", context: { tier: 0 }, questions }, land };
    },
    async requirements(_step, context) {
      await think(context, "analyst");
      const land = await write(context, { "requirements.txt": `${context.id}\n` });
      return { outcome: { kind: "requirements", requirements: REQUIREMENTS, holdouts: [], questions: [] }, land };
    },
    async design(_step, context) {
      await think(context, "architect");
      const { land, ...rest } = await planned(context);
      return {
        outcome: {
          kind: "design",
          ...rest,
          design: "Simple.",
          tasks: "All.",
          rulings: [],
          tradeOffs: [],
          traits: story.traits,
        },
        land,
      };
    },
    async product(_step, context) {
      await think(context, "productSkeptic");
      const verdict = dice.chance(story.mishap / 2) ? "KILL" : "APPROVE";
      return { outcome: { kind: "product", verdict, reason: "So it seems.", cut: [] } };
    },
    async rule(step, context) {
      await think(context, "director");
      return { outcome: { kind: "rule", upheld: step.findings, reason: "It does go wrong." } };
    },
    async qa(_step, { state, head, clock, signal }) {
      await clock.sleep(dice.between(1000, 8000), signal);
      const [file] = marked(bare.objects.files(head), MARKERS.qa);
      const failure = file ? { report: `${file} does not pass the linter.`, signature: file } : undefined;
      return { outcome: { kind: "qa", digest: state.digest ?? "", failure } };
    },
    async retro({ reflect }, context) {
      if (reflect) await think(context, "writer");
      return runStep({ kind: "retro", reflect: false }, context);
    },
  };
  return (step: Step, context) => ((runners[step.kind] as StepRunner<StepKind>) ?? runStep)(step, context);
}

async function build(world: World, { job, redo }: StepOf<"build">, context: StepContext): Promise<StepResult<"build">> {
  const { story, dice, bare } = world;
  const { state, repository, head, id } = context;
  await think(context, "actorStandard");
  if (dice.chance(story.mishap / 4)) return { outcome: { kind: "build", blocked: "Which shop is meant?" } };

  const files = bare.objects.files(head);
  const marker = { findings: MARKERS.critics, qa: MARKERS.qa, gate: MARKERS.gate }[job.kind as string];
  const due = job.kind === "gate" ? gateFaults(files) : job.kind === "qa" ? marked(files, MARKERS.qa) : job.files;
  const edits: Record<string, string> = {};
  for (const path of due.length > 0 ? due : ["src/feedback.js"]) {
    const old = files.get(path) ?? "";
    const mended = marker && !dice.chance(story.mishap) ? old.replaceAll(marker, "") : old;
    const faults = marker ? [] : Object.values(MARKERS).filter(() => dice.chance(story.mishap));
    edits[path] = `${mended}${[id, ...faults].join(" ")}\n`;
  }
  // An attempt that did not merge, and the shares of teammates.
  const earlier = done(state, "build").flatMap(({ id: other, step, outcome }) =>
    other === redo || (!job.part && step.job.part && step.job.subject === job.key) ? (outcome.work?.commit ?? []) : [],
  );
  for (const commit of earlier) await context.resolve(commit);
  const parents = [head, ...earlier];
  const commit = await repository.commit(await repository.editTree(head, edits), parents, `Work on ${job.key}`);
  const claims = { summary: "Done.", files: Object.keys(edits), tasks: [], flows: [], retires: [] };
  return {
    outcome: { kind: "build", work: { ...claims, base: head, commit, ...(dice.chance(0.5) && { lines: 10 }) } },
    refs: [{ ref: `refs/heads/${workBranchOf(state, id)}`, commit }],
  };
}

async function review(world: World, step: StepOf<"review">, context: StepContext): Promise<StepResult<"review">> {
  const { dice, bare, truth, time } = world;
  const { state, head, trunk } = context;
  await allSettled(step.roles.map(() => think(context, "critic")));
  const batches = planOf(state)?.batches.filter(({ id }) => step.subject.split("+").includes(id)) ?? [];
  const isWhole = ["final", "pull"].includes(step.subject);
  const flawed = marked(bare.objects.files(head), MARKERS.critics).filter(
    (file) => isWhole || batches.some(({ files }) => files[0] === file),
  );
  const known = openFindings(state, step.subject).filter(({ file }) => flawed.includes(file));
  const fresh = flawed.filter((path) => !known.some(({ file }) => file === path)).map((file) => finding({ file }));
  const heard = step.roles.map((role, index) => [
    role,
    {
      findings: index === 0 || dice.chance(0.5) ? fresh : [],
      stillOpen: known.flatMap((one) => (one.role === role ? one.id : [])),
    },
  ]);
  const change = changeOf(bare.objects, trunk, head);
  if (step.subject === "final" && !truth.reviewed.has(change)) truth.reviewed.set(change, time.now);
  const digest = state.digest ?? "";
  return { outcome: { kind: "review", commit: head, digest, ...critiques(step, Object.fromEntries(heard)) } };
}
