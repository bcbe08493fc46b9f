import { PdlcError } from "../core/errors.ts";
import { unique } from "../core/lists.ts";
import { clipMiddle } from "../core/text.ts";
import { prerequisitesFirst } from "./graph.ts";
import type { Task } from "./types.ts";

/**
 * The open, required tasks that wait for no blocked one, prerequisites first. Their `after` names only each other:
 * a task that waits for a finished or optional one waits for what that one waits for.
 */
export function workableTasks(tasks: readonly Task[]): Task[] {
  const { order, cycle } = prerequisitesFirst(withLiveDependencies(tasks));
  if (cycle) {
    throw new PdlcError(
      `Tasks wait for each other in a cycle: ${clipMiddle(cycle.join(" → "), 400)}.`,
      "Remove one of those dependencies.",
    );
  }
  const stuck = new Set<string>();
  const standsFor = new Map<string, string[]>();
  const workable: Task[] = [];
  for (const task of order) {
    if (!task.done && (task.blocked || task.after.some((id) => stuck.has(id)))) stuck.add(task.id);
    const after = unique(task.after.flatMap((id) => standsFor.get(id) ?? []));
    const isSkipped = task.done || task.optional || stuck.has(task.id);
    standsFor.set(task.id, isSkipped ? after : [task.id]);
    if (!isSkipped) workable.push({ ...task, after });
  }
  return workable;
}

/** A finished task passes on the order of the file, and nothing else. */
function withLiveDependencies(tasks: readonly Task[]): Task[] {
  const places = new Map(tasks.map((task, place) => [task.id, { place, done: task.done }]));
  const repeated = tasks.find((task, place) => places.get(task.id)?.place !== place);
  if (repeated) throw new PdlcError(`There is more than one task ${repeated.id}.`, "Give each a number of its own.");
  return tasks.map((task, place) => {
    const after = task.after.filter((id) => {
      const needed = places.get(id);
      if (!needed && !task.done)
        throw new PdlcError(
          `Task ${task.id} depends on ${id}, and there is no such task.`,
          "Correct its `_Depends:_` line.",
        );
      return needed && (needed.place < place || !(task.done || needed.done));
    });
    return { ...task, after };
  });
}
