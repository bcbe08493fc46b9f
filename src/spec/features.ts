import { unique } from "../core/lists.ts";
import { claimsOf, Owners } from "./ownership.ts";
import type { Criterion } from "./types.ts";

/** A feature as a model gives it: its prerequisites are places in the model's own list, from 1. */
interface DraftFeature {
  title: string;
  criteria: string[];
  files: string[];
  after: number[];
}

type Shares = { place: number; files: string[] }[];

/** What the writer must mend before the features can become issues. */
export function featureFaults(features: readonly DraftFeature[], criteria: readonly Criterion[]): string[] {
  if (features.length === 0) return [];
  const known = new Set(criteria.map(({ id }) => id));
  const titles = new Set(features.map(({ title }) => title.trim().toLowerCase()));
  return [
    features.length === 1 && "Give at least two features, or none if the work is best left whole.",
    titles.size < features.length && "Each feature needs a title of its own.",
    ...features.flatMap((feature, index) => [
      !feature.title.trim() && `Feature ${index + 1} has no title.`,
      feature.after.some((place) => place < 1 || place > index) &&
        `Feature ${index + 1} can only come after features that are earlier in the list.`,
      known.size > 0 && feature.criteria.length === 0 && `Feature ${index + 1} has no criterion.`,
      ...feature.criteria.map((id) => !known.has(id) && `Feature ${index + 1} cites ${id}, which is no criterion.`),
    ]),
    ...criteria.map(({ id }) => {
      const count = features.filter((feature) => feature.criteria.includes(id)).length;
      return count !== 1 && `Criterion ${id} is in ${count} features, and must be in exactly one.`;
    }),
  ].filter((fault) => fault !== false);
}

/** Those of `files` that are among `others`, lie in one of its folders, or hold one of them. */
export function sharedFiles(files: readonly string[], others: readonly string[]): string[] {
  if (others.length === 0) return [];
  const owners = new Owners<true>();
  owners.claim(claimsOf(others), true);
  return files.filter((file) => owners.overlapping(claimsOf([file])).length > 0);
}

/** For each feature, the places of all that it comes after, directly or not. */
export function ancestry(features: readonly { after: readonly number[] }[]): Set<number>[] {
  const all: Set<number>[] = [];
  for (const { after } of features) all.push(new Set(after.flatMap((place) => [place, ...(all[place - 1] ?? [])])));
  return all;
}

/** Puts features that share a file one after the other, since side by side they would conflict at the merge. */
export function orderFeatures<T extends DraftFeature>(features: readonly T[]): (T & { shares: Shares })[] {
  const ordered: (T & { shares: Shares })[] = [];
  for (const feature of features) {
    const placed = { ...feature, after: unique(feature.after), shares: [] as Shares };
    ordered.push(placed);
    // The latest first, since it may already come after the others.
    for (let place = ordered.length - 1; place >= 1; place -= 1) {
      const files = sharedFiles(feature.files, ordered[place - 1]?.files ?? []);
      if (files.length === 0 || ancestry(ordered).at(-1)?.has(place)) continue;
      placed.after.push(place);
      placed.shares.push({ place, files });
    }
  }
  return ordered;
}
