import { sum } from "../core/lists.ts";
import { printable } from "../core/terminal.ts";
import { clip, plural } from "../core/text.ts";
import { SHAPE_NAMES } from "../run/team.ts";
import { criticalPath } from "../spec/graph.ts";
import type { Batch, Spec, Task } from "../spec/types.ts";

/** An Actor and two critics. */
const RUNS_IN_A_TRIO = 3;
const SHAPES: Readonly<Record<string, string>> = SHAPE_NAMES;

/** The plan for a terminal: batches by stage, the critical path, and what batching saves. */
export function renderPlan(spec: Spec, batches: readonly Batch[]): string {
  const done = spec.tasks.filter((task) => task.done).length;
  const summary = `${line(spec.name)}: ${plural(spec.criteria.length, "criterion", "criteria")}, ${plural(spec.tasks.length, "task")} (${done} done), ${plural(batches.length, "batch", "batches")}`;
  const blocks = [
    summary,
    ...(batches.length > 0 ? work(spec, batches) : ["Nothing to build."]),
    leftOut(spec.tasks, batches),
  ];
  return `${printable(blocks.filter((block) => block !== "").join("\n\n"))}\n`;
}

function work(spec: Spec, batches: readonly Batch[]): string[] {
  const titles = new Map(spec.tasks.map(({ id, title }) => [id, title]));
  const path = criticalPath(batches);
  const critical = new Set(path);
  const graph = stages(batches).map((stage) =>
    stage
      .flatMap((batch, index) => {
        const isLast = index === stage.length - 1;
        const corner = stage.length === 1 ? "──" : index === 0 ? "┬─" : isLast ? "└─" : "├─";
        const after = batch.after.length > 0 ? ` ← ${batch.after.join(", ")}` : "";
        const body = [
          ...batch.tasks.map((id) => `${id} ${line(titles.get(id) ?? "")}`),
          `files: ${line(batch.files.join(", ")) || "none named, so it runs alone"}`,
        ];
        const head = `${corner} ${critical.has(batch.id) ? "●" : "○"} ${batch.id}${after}  (${SHAPES[batch.strategy] ?? batch.strategy}, ${batch.complexity})`;
        return [head, ...body.map((text) => `${isLast ? " " : "│"}      ${text}`)];
      })
      .join("\n"),
  );
  const unbatched = RUNS_IN_A_TRIO * sum(batches.map(({ tasks }) => tasks.length));
  const batched = RUNS_IN_A_TRIO * batches.length;
  return [
    graph.join("\n▼\n"),
    `Critical path (●): ${path.join(" → ")}\nAgent runs: ${batched}, against ${unbatched} at three for each task (${unbatched - batched} saved)`,
  ];
}

/** Batches by how many must come before them, one after another. */
function stages(batches: readonly Batch[]): Batch[][] {
  const depths = new Map<string, number>();
  const result: Batch[][] = [];
  for (const batch of batches) {
    const depth = batch.after.reduce((deepest, id) => Math.max(deepest, (depths.get(id) ?? 0) + 1), 0);
    depths.set(batch.id, depth);
    (result[depth] ??= []).push(batch);
  }
  return result;
}

function leftOut(tasks: readonly Task[], batches: readonly Batch[]): string {
  const planned = new Set(batches.flatMap((batch) => batch.tasks));
  const open = tasks.filter((task) => !task.done && !planned.has(task.id));
  const kinds: [string, Task[]][] = [
    ["Blocked", open.filter((task) => task.blocked)],
    ["Waiting for a blocked task", open.filter((task) => !task.blocked && !task.optional)],
    ["Optional, not planned", open.filter((task) => !task.blocked && task.optional)],
  ];
  return kinds
    .flatMap(([kind, list]) => (list.length > 0 ? `${kind}: ${list.map(({ id }) => id).join(", ")}` : []))
    .join("\n");
}

function line(text: string): string {
  return clip(printable(text).replace(/\s+/g, " "), 100);
}
