import type { GateReport } from "../gate/report.ts";
import { gateLine } from "../gate/reading.ts";
import { foundationOf } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";

export interface Result {
  state: "success" | "pending" | "failure" | "error";
  description: string;
}

/** What the judge job found for one pull request. */
export interface Judgement {
  pull: number;
  base: string;
  /** How much of the run's log the judge had read. */
  seq: number;
  report?: GateReport;
  error?: string;
}

export interface Case {
  pull: { head: string; base: string; isOwn: boolean };
  isStacked: boolean;
  run: RunState | undefined;
  /** `ahead` for a pull request that is further up the merge queue, and is judged on a commit of its own. */
  judgement: Judgement | "ahead" | undefined;
}

const WORST_FIRST: Result["state"][] = ["error", "failure", "pending", "success"];

/** The required check for one pull request. What cannot be checked never passes. */
export function resultFor({ pull, isStacked, run, judgement }: Case): Result {
  if (pull.isOwn && run?.origin.kind !== "issue")
    return { state: "error", description: "This pdlc/ branch has no run log. Use a branch of another name" };
  if (isStacked || (run && foundationOf(run)))
    return { state: "pending", description: "Stacked on another pull request: it is judged once it is retargeted" };
  const override = pull.isOwn ? undefined : run?.overrides.findLast(({ head }) => head === pull.head);
  if (override) return { state: "success", description: `Overridden by ${override.by}: ${override.reason}` };

  let description = "Judged on its own queue commit";
  if (judgement !== "ahead") {
    if (judgement && judgement.base !== pull.base)
      return { state: "pending", description: "The base changed while the gate was judging" };
    if (judgement && isOutdated(judgement, run)) return { state: "pending", description: "The gate is judging again" };
    if (!judgement?.report)
      return {
        state: "error",
        description: judgement?.error ?? "The judge job left no evidence. Comment /pdlc gate to try again",
      };
    description = gateLine(judgement.report);
    if (judgement.report.verdict !== "pass")
      return { state: judgement.report.verdict === "fail" ? "failure" : "error", description };
  }
  const isFinished = run?.finished !== undefined && run.head === pull.head && run.base === pull.base;
  if (pull.isOwn && !isFinished)
    return { state: "pending", description: "The checks pass, but pdlc has not finished its work and reviews" };
  return { state: "success", description };
}

/** Someone asked for the gate after the judge had read the log, so it may have missed an approval. */
export function isOutdated(judgement: Judgement, run: RunState | undefined): boolean {
  return (run?.gateRequest?.seq ?? -1) > judgement.seq;
}

/** One commit has one status, however many pull requests are on it. */
export function worst(results: readonly Result[]): Result {
  const [first] = results.toSorted((one, other) => WORST_FIRST.indexOf(one.state) - WORST_FIRST.indexOf(other.state));
  return first ?? { state: "error", description: "No open pull request is on this commit" };
}
