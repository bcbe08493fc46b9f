import { criticalPath } from "../../src/spec/graph.ts";
import { planBatches } from "../../src/spec/plan.ts";
import { readSpec } from "../../src/spec/spec.ts";
import { renderTasks } from "../../src/spec/write.ts";
import { seeded } from "./random.ts";

const TASKS = 2000;

/** From the text of a tasks.md to its batches and critical path, on the first call. */
export function benchPlanning(seed: number) {
  const draw = seeded(seed);
  const text = renderTasks(
    Array.from({ length: TASKS }, (_, index) => ({
      id: String(index + 1),
      title: `Add part ${index + 1}`,
      details: ["It is exported and tested."],
      files: [`src/part${draw(800)}.js`, `test/part${index}.test.js`],
      after: Array.from({ length: index > 0 ? draw(3) : 0 }, () => String(1 + draw(index))),
      criteria: [],
      complexity: "standard" as const,
      done: false,
      optional: false,
      blocked: false,
    })),
  );
  const start = performance.now();
  const batches = planBatches(readSpec("spec", new Map([["spec/tasks.md", text]])).tasks);
  criticalPath(batches);
  const seconds = (performance.now() - start) / 1000;
  const planned = batches.flatMap(({ tasks }) => tasks).length;
  if (planned !== TASKS) throw new Error(`${planned} of ${TASKS} tasks were planned.`);
  return { plan2000TasksSeconds: seconds };
}
