import type { Config } from "../config/schema.ts";
import type { ModelRole } from "../config/models.ts";
import { sum } from "../core/lists.ts";
import type { Complexity } from "../spec/types.ts";
import type { Plan, PlannedBatch } from "./outcomes.ts";
import type { Path, Shape } from "./steps.ts";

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
export function estimateUsd(plan: Plan, path: Path, shape: Shape, { models }: Config): { low: number; high: number } {
  const cost = (role: ModelRole, { fresh, cached, output }: Tokens): number => {
    const price = models.prices[models[role]];
    return price ? (fresh * price.input * 1.25 + cached * price.cacheRead + output * price.output) / 1e6 : 0;
  };
  const building = sum(
    plan.batches.map((batch) => {
      const { tasks, joins, rulings } = effortOf(batch, shape);
      const joiner = ACTOR_ROLES[batch.complexity === "high" ? "high" : "standard"];
      return (
        tasks * cost(ACTOR_ROLES[batch.complexity], TASK) +
        joins * cost(joiner, TASK) +
        rulings * cost("architect", CRITIQUE)
      );
    }),
  );
  const reviews = path === "full" ? plan.batches.length + 1 : 1;
  const low = building + reviews * 2 * cost("critic", CRITIQUE);
  return { low, high: low * 2 };
}

/** A Tester and a Builder each go through every task. Parts that teammates build may need one more Actor to fit. */
function effortOf({ tasks, concerns }: PlannedBatch, shape: Shape): { tasks: number; joins: number; rulings: number } {
  const isPaired = shape === "S2" || shape === "S3";
  return {
    tasks: tasks.length * (isPaired ? 2 : 1),
    joins: isPaired || (shape === "S5" && concerns) ? 1 : 0,
    rulings: shape === "S3" ? 1 : 0,
  };
}
