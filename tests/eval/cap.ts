// Runs trials side by side under one spending cap. pdlc itself keeps each trial within the budget that it is given.
import pLimit from "p-limit";
import type { Case } from "./cases.ts";
import type { Result } from "./score.ts";

const BUDGET_USD = { tune: 3, report: 3, tasks: 15 };
const LEAST_USD = 1;

export function runUnderCap(
  cases: Case[],
  { maxUsd, parallel }: { maxUsd: number; parallel: number },
  run: (one: Case, budgetUsd: number) => Promise<Result>,
): Promise<Result[]> {
  let freeUsd = maxUsd;
  const running = new Set<Promise<unknown>>();
  return pLimit(parallel).map(cases, async (one): Promise<Result> => {
    // A trial that ends gives back what it did not spend.
    while (freeUsd < BUDGET_USD[one.set] && running.size > 0) await Promise.race(running);
    const budgetUsd = Math.min(BUDGET_USD[one.set], Math.floor(freeUsd * 100) / 100);
    if (budgetUsd < LEAST_USD) {
      return { id: one.id, requests: 0, costUsd: 0, error: "Too little of the cap is left. Raise --max-usd." };
    }
    freeUsd -= budgetUsd;
    const trial = run(one, budgetUsd).then((result) => {
      freeUsd += budgetUsd - result.costUsd;
      running.delete(trial);
      return result;
    });
    running.add(trial);
    return trial;
  });
}
