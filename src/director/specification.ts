import { plural } from "../core/text.ts";
import { done, isAfter, latest, openFindings, pathOf, planning, planOf, reviewsOf } from "../run/history.ts";
import type { Finding, RunState } from "../run/state.ts";
import type { Note } from "../run/steps.ts";
import { beforeFixing, findingsKey } from "./consensus.ts";
import { ask, type Move, type Policy, run, type Stage, together } from "./move.ts";
import { clarifications, revisions, unaskedQuestions } from "./opening.ts";

/** The full path's spec: written, judged, cut to scope and mended. A spec that is already planned is taken as it is. */
export const specification: Stage = (state, policy) => {
  if (pathOf(state) !== "full") return undefined;
  const existing = latest(state, "branch")?.outcome.spec;
  // Only a design can propose the commands that a project lacks.
  const needsDesign = !policy.config.commands.test || latest(state, "design") || revisions(state).length > 0;
  if (existing?.planned && !needsDesign) {
    return latest(state, "adopt") ? undefined : run({ kind: "adopt", folder: existing.folder });
  }
  return (
    writing(state, policy) ?? judging(state) ?? productVerdict(state) ?? mending(state, policy) ?? decisions(state)
  );
};

function writing(state: RunState, { config }: Policy): Move | undefined {
  const versions = done(state, "requirements");
  const used = new Set(versions.flatMap(({ step }) => step.notes.map(({ key }) => key)));
  const notes = [...clarifications(state), ...revisions(state), ...decided(state)].filter(({ key }) => !used.has(key));
  // Requirements that a person wrote stand as they are, until someone asks for a change.
  const isWritten = versions.length > 0 || latest(state, "branch")?.outcome.spec;
  if (!isWritten || notes.length > 0) return run({ kind: "requirements", notes });

  const design = latest(state, "design");
  if (isAfter(design, versions.at(-1))) return undefined;
  const pause =
    config.lifecycle.pauseAfterRequirements && !design && versions.length > 0
      ? ask(state, {
          key: `requirements:${versions.at(-1)?.id}`,
          reason: "requirements",
          cause: "The requirements are written.",
        })
      : undefined;
  return earlyVerdict(state) ?? pause ?? run({ kind: "design", notes: versions.at(-1)?.step.notes ?? [] });
}

/** What the product context seems to rule out is judged before a design is paid for. */
function earlyVerdict(state: RunState): Move | undefined {
  if (!latest(state, "triage")?.outcome.ruledOut || latest(state, "design")) return undefined;
  return latest(state, "product") ? productVerdict(state) : run({ kind: "product" });
}

/** The Product Skeptic speaks once. A later revision is a person's choice, which outranks it. */
function judging(state: RunState): Move | undefined {
  const recheck = openFindings(state, "spec").map(({ id }) => id);
  const unread = isAfter(latest(state, "design"), reviewsOf(state, "spec").at(-1));
  return together([
    unread ? run({ kind: "review", subject: "spec", roles: ["advocate", "skeptic"], ranges: [], recheck }) : undefined,
    latest(state, "product") ? undefined : run({ kind: "product" }),
  ]);
}

function productVerdict(state: RunState): Move | undefined {
  const product = latest(state, "product");
  if (!product || isAfter(latest(state, "requirements"), product)) return undefined;
  const { verdict, reason, cut } = product.outcome;
  if (verdict === "KILL") return ask(state, { key: `kill:${product.id}`, reason: "kill", cause: reason });
  return verdict === "SCOPE" && !latest(state, "cut") ? run({ kind: "cut", requirements: cut }) : undefined;
}

function mending(state: RunState, { config }: Policy): Move | undefined {
  const open = openFindings(state, "spec");
  if (open.length === 0) return undefined;
  const key = findingsKey(state, "spec");
  const advice = state.answers.get(key)?.text;
  const notes = [...open.map(describe), ...(advice ? [`A maintainer adds: ${advice}`] : [])].map((text) => ({
    key,
    text,
  }));
  const inRequirements = open.some(({ file }) => /(requirements|spec)\.md$/i.test(file));
  return (
    beforeFixing(state, "spec", config.limits.fixCycles) ??
    run({ kind: inRequirements ? "requirements" : "design", notes })
  );
}

function describe({ file, start, title, why }: Finding): string {
  return `A critic found a fault at ${file}:${start}. ${title}: ${why}`;
}

/** Procedural questions were ruled on in the design. Real product decisions go to a person before any Actor starts. */
function decisions(state: RunState): Move | undefined {
  const design = latest(state, "design");
  const asked = (question: string): boolean =>
    state.waits.some((wait) => state.answers.has(wait.key) && wait.questions?.some((one) => one.question === question));
  const open = design?.outcome.rulings.filter(({ forPerson, question }) => forPerson && !asked(question)) ?? [];
  if (!design || open.length === 0) return undefined;
  return ask(state, {
    key: `decision:${design.id}`,
    reason: "decision",
    cause: `The spec leaves ${plural(open.length, "product decision")} to you.`,
    questions: open.map(({ question, ruling }) => ({ question, proposed: ruling })),
  });
}

function decided(state: RunState): Note[] {
  return state.waits.flatMap(({ key, reason, questions = [] }) => {
    const answer = state.answers.get(key)?.text;
    if (!["decision", "equipment"].includes(reason) || !answer) return [];
    const asked = questions.map(({ question }, index) => `${index + 1}. ${question}`).join(" ");
    return [{ key, text: `These are settled and no longer open. Asked: ${asked} A maintainer answered: ${answer}` }];
  });
}

/** A person's go-ahead, where one is needed. One approval covers the plan and all that it asks for. */
export const goAhead: Stage = (state, { config }) => {
  const isFull = pathOf(state) === "full";
  const design = isFull ? latest(state, "design") : undefined;
  const key = `plan:${planning(state)?.id}`;
  if (design?.outcome.equipment) {
    if (done(state, "equip").some(({ step }) => step.proposal === design.id)) return undefined;
    const cause = design.outcome.equipment.config
      ? "This project has no test command yet, so the design proposes its stack."
      : "The design needs new dependencies.";
    const questions = unaskedQuestions(state);
    return ask(state, { key, reason: "equipment", cause, questions }) ?? run({ kind: "equip", proposal: design.id });
  }
  const { author, authorCanWrite } = state.origin;
  if (!authorCanWrite) {
    const cause = `The issue was written by ${author}, who has no write access, so the spec needs a maintainer's approval.`;
    return ask(state, { key, reason: "outsider", cause });
  }
  // A short path writes its requirements and its plan in one step, so either pause holds there.
  const { pauseAfterPlanning, pauseAfterRequirements } = config.lifecycle;
  if (!pauseAfterPlanning && (isFull || !pauseAfterRequirements)) return undefined;
  const cause = `The plan is ready: ${plural(planOf(state)?.batches.length ?? 0, "batch", "batches")}.`;
  return ask(state, { key, reason: "plan", cause });
};
