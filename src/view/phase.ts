import { plural } from "../core/text.ts";
import type { Wait } from "../run/events.ts";
import { batchesOf, isGreen, landings, openFindings, planOf, running, verdictOf } from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { Job, Step } from "../run/steps.ts";
import { familyPhase } from "./family.ts";

const APPROVE_OR_REVISE = "`/pdlc approve` goes on, and `/pdlc revise <text>` changes the spec first.";

/** For each reason to wait: what to call it, and the commands that go on. */
export const WAITS: Record<Wait["reason"], { title: string; next: string }> = {
  setup: { title: "pdlc cannot start", next: "Then comment `/pdlc resume`." },
  fault: { title: "A step failed", next: "`/pdlc resume` tries again." },
  budget: { title: "The budget is spent", next: "Raise it with `/pdlc budget <usd>`, and the run goes on." },
  "monthly-cap": {
    title: "The monthly cap is reached",
    next: "Raise `limits.monthlyUsd` in `.pdlc/config.yml`, or wait for next month. Then comment `/pdlc resume`.",
  },
  unclear: { title: "A question about the request", next: "Reply with `/pdlc answer <text>`." },
  context: {
    title: "Check the product context",
    next: "`/pdlc approve` takes the proposed answers, and `/pdlc answer <text>` gives yours.",
  },
  decision: {
    title: "A product decision is needed",
    next: "`/pdlc approve` takes the proposed answers, and `/pdlc answer <text>` gives yours.",
  },
  requirements: { title: "Paused after the requirements", next: APPROVE_OR_REVISE },
  plan: { title: "Paused after planning", next: APPROVE_OR_REVISE },
  outsider: { title: "The spec needs approval", next: APPROVE_OR_REVISE },
  kill: {
    title: "The Product Skeptic says KILL",
    next: "Close this pull request to agree. `/pdlc approve` builds it anyway, on the record, and `/pdlc revise <text>` changes it.",
  },
  equipment: { title: "Approve the additions to the project", next: APPROVE_OR_REVISE },
  blocked: {
    title: "An Actor is blocked",
    next: "`/pdlc answer <text>` helps it on, and `/pdlc revise <text>` changes the spec.",
  },
  findings: {
    title: "Findings need a person",
    next: "`/pdlc fix [text]` gives another cycle, `/pdlc dismiss <finding> <reason>` sets one aside, or push a fix yourself.",
  },
  qa: {
    title: "The checks keep failing",
    next: "`/pdlc fix [text]` tries again, `/pdlc revise <text>` changes the design, or push a fix yourself.",
  },
  gate: { title: "The gate stays red", next: "`/pdlc fix [text]` tries again, or push a fix yourself." },
  "too-big": {
    title: "This is too big for one review",
    next: "`/pdlc split [text]` divides it into sub-issues, and `/pdlc approve` builds it whole.",
  },
  prerequisite: {
    title: "Waiting for a prerequisite",
    next: "Nothing: pdlc goes on by itself. `/pdlc approve` goes on now, without it.",
  },
  orphaned: {
    title: "Stopped: a prerequisite is closed",
    next: "Reopen it, and pdlc goes on by itself. `/pdlc approve` goes on without it, and takes its code out of this change.",
  },
  approval: { title: "The gate needs an approval", next: "If you agree with what is listed, comment `/pdlc approve`." },
};

const JOBS: Record<Exclude<Job["kind"], "batch">, string> = {
  findings: "Fixing findings",
  qa: "Fixing a failed check",
  gate: "Mending the red gate",
  feedback: "Working on feedback",
  docs: "Writing docs",
  demo: "Writing the demo",
  sync: "Merging the base in",
};

interface Phase {
  title: string;
  /** What a person must do, if anything. */
  next?: string;
}

/** Where the run is, in pdlc's own words alone. */
export function phaseOf(state: RunState): Phase {
  const inFamily = familyPhase(state);
  if (inFamily) return inFamily;
  const isOwn = state.origin.kind === "issue";
  if (state.pullState === "merged" && !isOwn) return { title: "Merged" };
  if (state.pullState === "merged")
    return { title: "Merged", next: "Optionally, `/pdlc accept [ref or URL]` checks a release or a deployment." };
  if (state.pullState === "closed") return { title: "Closed", next: "Reopen the pull request to go on." };
  if (state.held)
    return { title: state.held.how === "paused" ? "Paused" : "Cancelled", next: "`/pdlc resume` goes on." };
  if (state.waiting) {
    const { title, next } = WAITS[state.waiting.reason];
    return { title, next: state.waiting.fix ? `See pdlc's latest comment. ${next}` : next };
  }
  const [step] = running(state).map((record) => record.step);
  if (step) return { title: activity(state, step) };
  if (!isOwn) return gatePhase(state);
  if (isGreen(state))
    return {
      title: "Ready to merge",
      next: "Review the change and merge it, or ask for more with `/pdlc fix <text>`.",
    };
  if (state.gateRequest) return { title: "The gate is judging" };
  return { title: verdictOf(state) ? "The gate is red, so pdlc is going back to work" : "Waiting for a runner" };
}

/** On a person's pull request pdlc mends nothing, and a verdict that was green from the start is in no log. */
function gatePhase(state: RunState): Phase {
  if (state.gateRequest) return { title: "The gate is judging" };
  const verdict = verdictOf(state);
  if (!verdict)
    return {
      title: "Nothing is under way",
      next: "See the `pdlc/gate` check for the verdict. `/pdlc gate` judges again, and `/pdlc review` asks the critics.",
    };
  return verdict.green
    ? { title: "The gate is green" }
    : { title: "The gate is red", next: "Push a fix for what pdlc's comment lists. `/pdlc gate` judges again." };
}

export function activity(state: RunState, step: Step): string {
  const batches = planOf(state)?.batches ?? [];
  const inside = batches.filter(({ id }) => batchStatus(state, id) === "done").length;
  const building = `Building: ${inside} of ${plural(batches.length, "batch", "batches")} done`;
  switch (step.kind) {
    case "branch":
    case "pull":
    case "triage":
    case "adopt":
      return "Reading the request";
    case "context":
      return "Drafting the product context";
    case "requirements":
    case "design":
    case "cut":
      return "Writing the spec";
    case "product":
      return "Judging the spec";
    case "equip":
      return "Adding what was approved";
    case "build":
      return step.job.kind === "batch" ? building : JOBS[step.job.kind];
    case "integrate":
      return inside < batches.length ? building : "Bringing the work in";
    case "review":
    case "rule":
      return (
        { spec: "Judging the spec", final: "Final review", panel: "Panel review", pull: "Reviewing" }[step.subject] ??
        building
      );
    case "qa":
      return "Running build, lint and tests";
    case "retro":
      return "Writing the retrospective";
    case "split":
    case "delegate":
      return "Splitting the issue";
    case "stack":
    case "retarget":
      return "Moving onto its prerequisites";
    case "accept":
      return "Running the acceptance checks";
  }
}

export type BatchStatus = "waiting" | "blocked" | "building" | "in review" | "fixing" | "done";

export function batchStatus(state: RunState, id: string): BatchStatus {
  const steps = running(state).map(({ step }) => step);
  if (!landings(state).some(({ job }) => job.key === id)) {
    const last = state.steps.findLast(({ step }) => step.kind === "build" && step.job.subject === id);
    if (last?.outcome?.kind === "build" && !last.outcome.work) return "blocked";
    return last ? "building" : "waiting";
  }
  if (steps.some((step) => step.kind === "review" && batchesOf(step.subject).includes(id))) return "in review";
  return openFindings(state).some(({ subject }) => batchesOf(subject).includes(id)) ? "fixing" : "done";
}
