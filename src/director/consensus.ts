import { plural } from "../core/text.ts";
import { type Done, fails, openFindings, reviewsOf } from "../run/history.ts";
import type { Finding, RunState } from "../run/state.ts";
import { ask, type Move, run } from "./move.ts";

/** PASS and PASS proceeds, FAIL and FAIL blocks, and a split needs a ruling. On the panel, one rejection blocks. */
function consensus({ step, outcome }: Done<"review">): "pass" | "fail" | "split" {
  const failing = outcome.critiques.filter(fails).length;
  if (failing === 0) return "pass";
  return failing === outcome.critiques.length || step.subject === "panel" ? "fail" : "split";
}

/** What must happen before a subject's open findings may be fixed: a ruling, or a person's word. */
export function beforeFixing(state: RunState, subject: string, cycles: number): Move | undefined {
  const reviews = reviewsOf(state, subject);
  const open = openFindings(state, subject);
  // A failing test needs no ruling: code has seen the fault.
  const isDisputed = (finding: Finding): boolean =>
    !finding.ruled &&
    !finding.test &&
    reviews.some((review) => review.id === finding.review && consensus(review) === "split");
  const disputed = open.filter(isDisputed).map(({ id }) => id);
  if (disputed.length > 0) return run({ kind: "rule", subject, findings: disputed });

  const used = reviews.length - 1 - reviews.findLastIndex(({ step }) => step.recheck.length === 0);
  if (used < cycles) return undefined;
  return ask(state, {
    key: findingsKey(state, subject),
    reason: "findings",
    cause: `${plural(open.length, "finding is", "findings are")} still open after ${plural(used, "fix cycle")}.`,
    findings: open.map(({ id }) => id),
  });
}

/** Names the fixing of what the subject's latest review left open. */
export function findingsKey(state: RunState, subject: string): string {
  return `findings:${reviewsOf(state, subject).at(-1)?.id}`;
}
