import { PdlcError } from "../core/errors.ts";
import { ancestorsOf, type Box, readChecklist } from "./checklist.ts";

/** Ticks the given leaves, and each container of theirs whose required tasks are then done. Every other byte stays. */
export function tickTasks(text: string, ids: readonly string[]): string {
  const boxes = readChecklist("tasks.md", text);
  const leaves = new Map(boxes.filter((box) => box.children.length === 0).map((box) => [box.id, box]));
  const asked = new Set<Box>();
  for (const id of ids) {
    const leaf = leaves.get(id);
    if (!leaf) throw new PdlcError(`tasks.md has no task ${id} to tick.`, "Restore the task, or plan the work again.");
    for (const box of [leaf, ...ancestorsOf(leaf)]) asked.add(box);
  }
  const finished = new Set<Box>();
  // Children follow their containers, so going backwards settles them first.
  for (const box of boxes.toReversed()) {
    const isDone =
      box.children.length === 0
        ? box.done || asked.has(box)
        : box.children.every((child) => child.optional || finished.has(child));
    if (isDone) finished.add(box);
  }
  const ticked = new Set([...asked].filter((box) => finished.has(box) && !box.done).map((box) => box.line));
  return text
    .split(/(?<=\n|\r(?!\n))/)
    .map((line, index) => (ticked.has(index + 1) ? line.replace(/\[[^\]]*\]/, "[x]") : line))
    .join("");
}
