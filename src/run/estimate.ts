import type { Config } from "../config/schema.ts";
import type { ModelRole } from "../config/models.ts";
import { sum } from "../core/lists.ts";
import type { Complexity } from "../spec/types.ts";
import type { Plan } from "./outcomes.ts";
import type { Path } from "./steps.ts";

export const ACTOR_ROLES: Record<Complexity, ModelRole> = {
  low: "actorLow",
  standard: "actorStandard",
  high: "actorHigh",
};

interface Tokens {
  fresh: number;
  cached: number;
  output: number;
}

// Assumed sizes, not measured ones: a task is some ten turns over a growing context, a critique some five.
const TASK: Tokens = { fresh: 30_000, cached: 250_000, output: 10_000 };
const CRITIQUE: Tokens = { fresh: 25_000, cached: 100_000, output: 5_000 };

/** What building and reviewing a plan may cost: with clean reviews, and with one fix cycle for everything. */
export function estimateUsd(plan: Plan, path: Path, { models }: Config): { low: number; high: number } {
  const cost = (role: ModelRole, { fresh, cached, output }: Tokens): number => {
    const price = models.prices[models[role]];
    return price ? (fresh * price.input * 1.25 + cached * price.cacheRead + output * price.output) / 1e6 : 0;
  };
  const building = sum(plan.batches.map((batch) => batch.tasks.length * cost(ACTOR_ROLES[batch.complexity], TASK)));
  const reviews = path === "full" ? plan.batches.length + 1 : 1;
  const low = building + reviews * 2 * cost("critic", CRITIQUE);
  return { low, high: low * 2 };
}
