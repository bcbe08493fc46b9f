// The project's "code" is lines of text. A marker in a line is a fault that one kind of check can see.
import type { Objects, Tree } from "./objects.ts";

export const MARKERS = { critics: "FLAW", qa: "LINT", gate: "BUG" } as const;
/** Lists the files that the plan promises, as a spec's criteria do. */
export const PROMISED = "promised.txt";

export function marked(files: Tree, marker: string): string[] {
  return [...files].flatMap(([path, text]) => (path.startsWith("src/") && text.includes(marker) ? path : []));
}

/** The files for which the gate must be red. */
export function gateFaults(files: Tree): string[] {
  const promised = files.get(PROMISED)?.trim().split("\n") ?? [];
  return [...marked(files, MARKERS.gate), ...promised.filter((path) => !files.has(path))];
}

/** What a commit changes, less the records that are written after the last review. */
export function changeOf(objects: Objects, trunk: string, head: string): string {
  const changed = objects.changed(objects.mergeBase(trunk, head)!, head);
  return JSON.stringify(changed.filter(({ path }) => !/\/retro\.md$|^\.pdlc\/decisions\//.test(path)));
}
