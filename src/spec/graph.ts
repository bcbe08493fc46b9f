import type { Batch } from "./types.ts";

interface Node {
  id: string;
  after: readonly string[];
}

/** The nodes in their own order, but each after its prerequisites. `cycle` is the first loop met, from a node back to itself. */
export function prerequisitesFirst<T extends Node>(nodes: readonly T[]): { order: T[]; cycle: string[] | undefined } {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const state = new Map<T, "entered" | "placed">();
  const order: T[] = [];
  let cycle: string[] | undefined;
  // The stack is explicit, since a chain can be longer than the call stack is deep.
  const path: { node: T; next: number }[] = [];
  const enter = (node: T): void => {
    state.set(node, "entered");
    path.push({ node, next: 0 });
  };
  for (const start of nodes) {
    if (!state.has(start)) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const id = top.node.after[top.next++];
      const needed = id === undefined ? undefined : byId.get(id);
      if (id === undefined) {
        state.set(top.node, "placed");
        order.push(top.node);
        path.pop();
      } else if (needed && !state.has(needed)) {
        enter(needed);
      } else if (needed && state.get(needed) === "entered") {
        cycle ??= [...path.slice(path.findIndex(({ node }) => node === needed)).map(({ node }) => node.id), id];
      }
    }
  }
  return { order, cycle };
}

/** The weight of the longest chain that starts at each batch. A batch weighs one for each task, and one for its review. */
export function chainLengths(batches: readonly Batch[]): Map<string, number> {
  const lengths = new Map(batches.map(({ id }) => [id, 0]));
  for (const { id, tasks, after } of prerequisitesFirst(batches).order.reverse()) {
    const length = (lengths.get(id) ?? 0) + tasks.length + 1;
    lengths.set(id, length);
    for (const earlier of after) if (length > (lengths.get(earlier) ?? Infinity)) lengths.set(earlier, length);
  }
  return lengths;
}

/** The ids of the batches on the longest chain, first to last. */
export function criticalPath(batches: readonly Batch[]): string[] {
  const lengths = chainLengths(batches);
  const longestFirst = batches.toSorted((a, b) => (lengths.get(b.id) ?? 0) - (lengths.get(a.id) ?? 0));
  const path: string[] = [];
  for (const { id, after } of longestFirst) {
    const last = path.at(-1);
    if (last === undefined || after.includes(last)) path.push(id);
  }
  return path;
}
