import { contextWriter } from "../agents/roles/writers.ts";
import { tagged } from "../agents/roles/role.ts";
import { readTools } from "../agents/tools/index.ts";
import { latest } from "../run/history.ts";
import { CONTEXT_PATH, recordPathsOf } from "../run/names.ts";
import type { OutcomeOf } from "../run/outcomes.ts";
import { readContext, renderContext, reviewDateOf } from "../spec/product-context.ts";
import { findSpecFolders } from "../spec/spec.ts";
import { prose } from "../view/prose.ts";
import { decisionLog } from "../view/records.ts";
import type { StepContext, StepRunner } from "./context.ts";
import { CONTEXT_PATHS, guidance, writerPack } from "./pack.ts";
import { loadSpec } from "./planning.ts";

const CONTRIBUTING = /^(\.github\/|docs\/)?contributing[^/]*$/i;

/** Takes stock of what the repository already has, and makes the first commit, without which no PR can open. */
export const openBranch: StepRunner<"branch"> = async (_step, context) => {
  const { state, repository } = context;
  const head = await withParentsContext(context);
  const [known, spec, hasCi, { notes }, land] = await Promise.all([
    existingContext({ ...context, head }),
    existingSpec(context),
    hasOwnCi(context),
    context.screenshots(state),
    repository.commitEdits(head, { [recordPathsOf(state).decisions]: decisionLog(state) }, "Start the decision log"),
  ]);
  return { outcome: { kind: "branch", context: known, spec, hasCi, notes }, land };
};

/** The parts of a split share the product context that was approved for the whole. Equal copies merge cleanly. */
async function withParentsContext(context: StepContext): Promise<string> {
  const { state, repository, head } = context;
  const written = state.origin.parent?.head;
  if (!written || (await repository.readFiles(head, CONTEXT_PATHS)).size > 0) return head;
  const text = (await context.resolve(written)) && (await repository.readFile(written, CONTEXT_PATH));
  return text ? repository.commitEdits(head, { [CONTEXT_PATH]: text }, "Add the product context") : head;
}

export const openPull: StepRunner<"pull"> = async (_step, context) => ({
  outcome: { kind: "pull", number: await context.openPull(context.state) },
});

function isProjectWorkflow(file: string): boolean {
  return file.startsWith(".github/workflows/") && !/\/pdlc(-signal)?\.ya?ml$/.test(file);
}

async function hasOwnCi({ repository, head }: StepContext): Promise<boolean> {
  const others = (await repository.listFiles(head)).filter(isProjectWorkflow);
  return [...(await repository.readFiles(head, others)).values()].some((text) => /\b(pull_request|push)\b/.test(text));
}

async function existingContext({ repository, head, clock }: StepContext): Promise<OutcomeOf<"branch">["context"]> {
  const [found] = await repository.readFiles(head, CONTEXT_PATHS);
  if (!found?.[1].trim()) return undefined;
  const text = guidance(...found);
  return readContext(text, reviewDateOf(text) ?? (await repository.lastChanged(head, found[0])), clock.now());
}

/** The spec whose folder the issue names, or that carries its number, unless all its tasks are done. */
async function existingSpec(context: StepContext): Promise<OutcomeOf<"branch">["spec"]> {
  const {
    state: { origin },
    repository,
    head,
    config,
  } = context;
  const words = new Set(
    `${origin.title} ${origin.body}`.split(/[\s`"'()<>[\],;]+/).map((word) => word.replace(/\.$/, "")),
  );
  const isNamed = (folder: string): boolean =>
    origin.terminal?.spec
      ? folder === origin.terminal.spec
      : folder.startsWith(`.pdlc/specs/${origin.number}-`) ||
        [...words].some((word) => `/${word}/`.includes(`/${folder}/`));
  for (const folder of findSpecFolders(await repository.listFiles(head), config.paths.specs).filter(isNamed)) {
    const { criteria, tasks } = await loadSpec(context, folder);
    const isFinished = tasks.length > 0 && tasks.every(({ done, optional }) => done || optional);
    if (criteria.length > 0 && !isFinished) return { folder, planned: tasks.length > 0 };
  }
  return undefined;
}

/** P0: drafts the product context from the code, or revises the draft with a maintainer's answers. */
export const draftContext: StepRunner<"context"> = async ({ answer }, context) => {
  const { state, repository, head, clock, workshop } = context;
  const asked = latest(state, "context")?.outcome.questions ?? [];
  const all = await repository.listFiles(head);
  const files = [...all.filter((file) => CONTRIBUTING.test(file)), ...all.filter(isProjectWorkflow)];
  const shown = await writerPack(context, { spec: false, files });
  const brief = answer
    ? `Revise the draft. You asked:\n${asked.map(({ question }, index) => `${index + 1}. ${question}`).join("\n")}\n${tagged("answer", answer)}`
    : "Draft the product context.";
  const draft = await workshop.bare(head, (open) =>
    context.play(contextWriter, "context", { ...shown, brief, tools: readTools(open) }),
  );
  const edits = { [CONTEXT_PATH]: `${prose(renderContext(draft, clock.now()), Number.POSITIVE_INFINITY)}\n` };
  return {
    outcome: { kind: "context", context: { tier: draft.tier }, questions: answer ? [] : draft.questions },
    land: await repository.commitEdits(
      head,
      edits,
      answer ? "Revise the product context" : "Draft the product context",
    ),
  };
};
