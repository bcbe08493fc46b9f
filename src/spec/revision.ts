import { unique } from "../core/lists.ts";
import { unescapeText } from "./escape.ts";
import type { Criterion, Flow, Task } from "./types.ts";

interface Numbered {
  number: number;
  criteria: Criterion[];
}

interface Drafted {
  number?: number;
  criteria: string[];
}

const TASK_FILES_LIMIT = 8;

/**
 * Gives drafted requirements their ids. A criterion whose words are unchanged keeps its id; any other gets one that
 * was never used. `usedIds` holds those of every earlier version.
 */
export function numberRequirements<T extends Drafted>(
  drafts: readonly T[],
  current: readonly Criterion[],
  usedIds: readonly string[],
): (Omit<T, keyof Numbered> & Numbered)[] {
  const highest = new Map<number, number>();
  for (const id of [...usedIds, ...current.map((criterion) => criterion.id)]) {
    const [requirement = 0, place = 0] = id.split(".").map(Number);
    if (place > 0) highest.set(requirement, Math.max(highest.get(requirement) ?? 0, place));
  }
  const known = new Map(current.map(({ id, text }) => [`${id.split(".")[0]} ${words(text)}`, id]));
  const free = new Set(current.map(({ id }) => Number(id.split(".")[0])));
  let last = Math.max(0, ...highest.keys());
  const numbered = drafts.map((draft) => {
    const number = draft.number !== undefined && free.delete(draft.number) ? draft.number : ++last;
    const meant = (text: string): string =>
      readingsOf(text).find((one) => known.has(`${number} ${one}`)) ?? words(text);
    const criteria = unique(draft.criteria.map(meant)).map((text) => {
      const kept = known.get(`${number} ${text}`);
      if (kept) return { id: kept, text };
      highest.set(number, (highest.get(number) ?? 0) + 1);
      return { id: `${number}.${highest.get(number)}`, text };
    });
    return {
      ...draft,
      number,
      criteria: criteria.sort((one, other) => one.id.localeCompare(other.id, "en", { numeric: true })),
    };
  });
  return numbered.sort((one, other) => one.number - other.number);
}

/** What a drafted criterion may stand for. A writer is shown the spec's Markdown, and may copy its escapes. */
export function readingsOf(drafted: string): string[] {
  return [drafted, unescapeText(drafted)].map(words);
}

function words(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** The tasks that still serve a criterion, without their ties to criteria and tasks that are gone. */
export function survivingTasks(tasks: readonly Task[], criteria: readonly Criterion[]): Task[] {
  const kept = narrowed(tasks, "criteria", criteria);
  const ids = new Set(kept.map(({ id }) => id));
  const earlier = new Map(tasks.map(({ id, after }) => [id, after]));
  // What waited for a task that is gone still waits for whatever that task waited for.
  const needs = (id: string): string[] => (ids.has(id) ? [id] : (earlier.get(id) ?? []).flatMap(needs));
  return kept.map((task) => ({ ...task, after: unique(task.after.flatMap(needs)) }));
}

export function survivingFlows(flows: readonly Flow[], criteria: readonly Criterion[]): Flow[] {
  return narrowed(flows, "covers", criteria);
}

function narrowed<K extends string, T extends Record<K, string[]>>(
  items: readonly T[],
  key: K,
  criteria: readonly Criterion[],
): T[] {
  const ids = new Set(criteria.map(({ id }) => id));
  return items.flatMap((item) => {
    const cited = item[key].filter((id) => ids.has(id));
    return cited.length > 0 || item[key].length === 0 ? [{ ...item, [key]: cited }] : [];
  });
}

/** The spec's checkpoints: what a writer must mend before the tasks can be planned. */
export function taskFaults(tasks: readonly Task[], criteria: readonly Criterion[]): string[] {
  const criterionIds = new Set(criteria.map(({ id }) => id));
  const taskIds = new Set(tasks.map(({ id }) => id));
  const cited = new Set(tasks.flatMap((task) => task.criteria));
  const isOutside = (file: string): boolean => /^(\/|\.github\/|\.pdlc\/|\.git\/)|(^|\/)\.\.(\/|$)/.test(file);
  return [
    ...criteria.filter(({ id }) => !cited.has(id)).map(({ id }) => `Criterion ${id} has no task.`),
    ...tasks
      .filter(({ done }) => !done)
      .flatMap(({ title, files, criteria: own, after }) =>
        [
          files.length === 0 && "names no file",
          files.length > TASK_FILES_LIMIT && `has more than ${TASK_FILES_LIMIT} files: split it`,
          ...files.filter(isOutside).map((file) => `names ${file}, which a builder cannot write`),
          ...own.filter((id) => !criterionIds.has(id)).map((id) => `cites ${id}, which is no criterion`),
          after.some((id) => !taskIds.has(id)) && "depends on a task that is not in the list",
        ].flatMap((fault) => (fault ? `The task "${title}" ${fault}.` : [])),
      ),
  ];
}
