// Scores what the run log says. No I/O, and no model's word on its own work.
import { sum } from "../../src/core/lists.ts";
import type { Critique } from "../../src/run/outcomes.ts";
import type { Case, Place } from "./cases.ts";

type Review = ReturnType<typeof scoreReview>;

export interface TaskScore {
  ending: string;
  expected: string[];
  /** Why the run waits, in its own words. */
  cause?: string;
  path?: string;
  batches: number;
  approvals: number;
  acceptance?: { passed: boolean; output: string };
  passed: boolean;
}

/** A trial with an `error` has no score: it did not start, or did not end. */
export interface Result {
  id: string;
  requests: number;
  costUsd: number;
  review?: Review;
  task?: TaskScore;
  error?: string;
}

const meets = (one: Place, other: Place) => one.file === other.file && one.start <= other.end && other.start <= one.end;

export function scoreReview({ fault }: Case, critiques: Critique[]) {
  const findings = critiques.flatMap(({ role, findings }) =>
    findings.map(({ severity, title, why, input, file, start, end, test }) => {
      const onFault = fault?.places.some((place) => meets(place, { file, start, end })) ?? false;
      return { role, severity, title, why, input, file, start, end, proven: test !== undefined, onFault };
    }),
  );
  const blocking = findings.filter(({ severity }) => severity === "blocking");
  return {
    planted: fault !== undefined,
    found: blocking.some(({ onFault }) => onFault),
    blocking,
    minor: findings.filter(({ severity }) => severity === "minor"),
    dropped: sum(critiques.map(({ dropped }) => dropped)),
  };
}

function summariseReviews(results: Result[]) {
  const reviews = results.flatMap(({ review }) => review ?? []);
  const clean = reviews.filter(({ planted }) => !planted);
  const blocking = reviews.flatMap((review) => review.blocking);
  const real = blocking.filter(({ onFault }) => onFault).length;
  const figures = {
    faults: reviews.length - clean.length,
    found: reviews.filter(({ found }) => found).length,
    blocking: blocking.length,
    real,
    realShare: blocking.length > 0 ? real / blocking.length : null,
    clean: clean.length,
    cleanBlocked: clean.filter((review) => review.blocking.length > 0).length,
    unscored: results.length - reviews.length,
  };
  const { faults, found, realShare, cleanBlocked, unscored } = figures;
  const met = unscored === 0 && found * 6 >= faults * 5 && (realShare ?? 1) >= 0.8 && cleanBlocked === 0;
  return { ...figures, met };
}

const totals = (results: Result[]) => ({
  requests: sum(results.map(({ requests }) => requests)),
  costUsd: sum(results.map(({ costUsd }) => costUsd)),
});

export function summarise(results: Result[]) {
  const inSet = (set: string) => results.filter(({ id }) => id.startsWith(`${set}/`));
  const critics = ["tune", "report"]
    .filter((set) => inSet(set).length > 0)
    .map((set) => ({ set, ...summariseReviews(inSet(set)), ...totals(inSet(set)) }));
  const tasks = { run: inSet("tasks").length, passed: results.filter(({ task }) => task?.passed).length };
  const met = critics.every((set) => set.met) && tasks.passed === tasks.run;
  return { met, critics, tasks, ...totals(results), results };
}
