import { usd } from "../core/format.ts";
import type { Wait } from "../run/events.ts";
import { committedUsd, spentUsd } from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { Step } from "../run/steps.ts";
import type { Policy } from "./move.ts";

/** What one agent is given at a time. It is small because a killed step is charged in full; a step can ask for more. */
const ALLOWANCE_USD = 1;
/** With less than this, no request to a model is worth starting. */
export const LEAST_USD = 0.05;

export function allowanceFor(step: Step): number {
  switch (step.kind) {
    case "branch":
    case "pull":
    case "adopt":
    case "cut":
    case "equip":
    case "integrate":
    case "qa":
    case "accept":
    case "delegate":
    case "stack":
    case "retarget":
      return 0;
    case "retro":
      return step.reflect ? ALLOWANCE_USD : 0;
    case "review":
      return ALLOWANCE_USD * step.roles.length;
    default:
      return ALLOWANCE_USD;
  }
}

/** What may still be reserved, under both the run's budget and the repository's monthly cap. */
export function availableUsd(state: RunState, policy: Policy): number {
  return Math.max(0, Math.min(leftInRun(state, policy), leftInMonth(state, policy)));
}

/** How much to add to a running step's allowance so that it has `shortUsd` more; nothing if that much is not left. */
export function extension(state: RunState, policy: Policy, shortUsd: number): number | undefined {
  const available = availableUsd(state, policy);
  return available < shortUsd ? undefined : Math.min(available, Math.max(shortUsd, ALLOWANCE_USD));
}

export function outOfMoney(state: RunState, policy: Policy, needUsd: number): Wait {
  const { limits } = policy.config;
  const need = `The next step needs up to ${usd(needUsd)}.`;
  const resumes = state.commands.filter(({ name }) => name === "resume").length;
  const occasion = `${state.steps.length}:${state.budgetUsd}:${resumes}`;
  if (leftInMonth(state, policy) < leftInRun(state, policy)) {
    const cause = `This repository's monthly cap of ${usd(limits.monthlyUsd ?? 0)} is used up. ${need}`;
    return { key: `monthly-cap:${occasion}`, reason: "monthly-cap", cause };
  }
  const cause = `${usd(spentUsd(state))} of the ${usd(state.budgetUsd ?? limits.budgetUsd)} budget is spent. ${need}`;
  return { key: `budget:${occasion}`, reason: "budget", cause };
}

function leftInRun(state: RunState, { config }: Policy): number {
  return (state.budgetUsd ?? config.limits.budgetUsd) - committedUsd(state);
}

function leftInMonth(state: RunState, { config, month }: Policy): number {
  return (config.limits.monthlyUsd ?? Number.POSITIVE_INFINITY) - month.elsewhereUsd - committedUsd(state, month.start);
}
