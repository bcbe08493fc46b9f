import { groupBy } from "../../core/lists.ts";
import { digest } from "../../core/text.ts";
import type { Mutant } from "./types.ts";

/** A seeded order that visits every file before any twice and, within a file, every line before any twice. */
export function spread(mutants: readonly Mutant[], seed: string): Mutant[] {
  const shuffle = <T>(items: Iterable<T>, nameOf: (item: T) => string): T[] =>
    [...items]
      .map((item) => ({ item, rank: digest(`${seed}\0${nameOf(item)}`) }))
      .sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
      .map(({ item }) => item);

  // Lines are drawn apart from their mutants, or a line with many would tend to come first.
  const files = shuffle(
    groupBy(mutants, ({ file }) => file),
    ([file]) => file,
  ).map(([file, inFile]) => {
    const lines = shuffle(
      groupBy(inFile, ({ line }) => line),
      ([line]) => `${file}:${line}`,
    );
    return takeTurns(lines.map(([line, onLine]) => shuffle(onLine, ({ description }) => `${line} ${description}`)));
  });
  return takeTurns(files);
}

function takeTurns<T>(queues: readonly (readonly T[])[]): T[] {
  const rounds: T[][] = [];
  for (const queue of queues) queue.forEach((item, round) => (rounds[round] ??= []).push(item));
  return rounds.flat();
}
