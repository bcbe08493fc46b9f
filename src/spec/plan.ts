import { groupBy, unique } from "../core/lists.ts";
import { claimsOf, Owners } from "./ownership.ts";
import type { Batch, Complexity, Task } from "./types.ts";
import { workableTasks } from "./workable.ts";

const BATCH_SIZE = 5;
const HARDEST_FIRST: readonly Complexity[] = ["high", "standard", "low"];

interface Group {
  tasks: Task[];
  after: Set<Group>;
  /** Higher than the rank of every group that it waits for, so no cycle can form. */
  rank: number;
  awaited: boolean;
}

/** Groups the work that can be done by the files that it owns. Prerequisites come first in the list. */
export function planBatches(tasks: readonly Task[]): Batch[] {
  const groups = joinChains(simplify(groupByFile(workableTasks(tasks))));
  const ids = new Map(groups.map((group, index) => [group, `b${index + 1}`]));
  const batches = groups.map((group, index) => ({
    id: `b${index + 1}`,
    tasks: group.tasks.map(({ id }) => id),
    after: [...group.after].sort(byRank).flatMap((earlier) => ids.get(earlier) ?? []),
    files: unique(group.tasks.flatMap(({ files }) => files)),
    complexity: HARDEST_FIRST.find((level) => group.tasks.some(({ complexity }) => complexity === level)) ?? "standard",
  }));
  const strategy = strategyOf(batches);
  return batches.map((batch) => ({ ...batch, strategy }));
}

/** The team shape that a plan's graph calls for. Prerequisites come first, so in a chain each waits for the one before. */
export function strategyOf(batches: readonly Pick<Batch, "id" | "after">[]): "S1" | "S4" | "single" {
  const isChain = batches.every(({ after }, index) => index === 0 || after.includes(batches[index - 1]?.id ?? ""));
  return !isChain ? "S1" : batches.length > 1 ? "S4" : "single";
}

/** A batch's tasks in groups that do not depend on each other; nothing if they are all one. */
export function concernsOf(tasks: readonly Task[]): string[][] | undefined {
  let groups: string[][] = [];
  for (const { id, after } of tasks) {
    const needed = groups.filter((group) => group.some((one) => after.includes(one)));
    groups = [...groups.filter((group) => !needed.includes(group)), [...needed.flat(), id]];
  }
  return groups.length > 1 ? groups : undefined;
}

const byRank = (a: Group, b: Group): number => a.rank - b.rank;

/** Each task joins the last owner of one of its files, if that has room and need not wait for one of its own dependants. */
function groupByFile(tasks: readonly Task[]): Group[] {
  const owners = new Owners<Group>();
  const homes = new Map<string, Group>();
  for (const [rank, task] of tasks.entries()) {
    const claims = claimsOf(task.files);
    const needed = unique([...task.after.flatMap((id) => homes.get(id) ?? []), ...owners.overlapping(claims)]);
    const isLast = (group: Group): boolean => needed.every((other) => other.rank <= group.rank);
    const fits = (group: Group): boolean => group.tasks.length < BATCH_SIZE && (!group.awaited || isLast(group));
    const home = owners.of(claims).sort(byRank).findLast(fits) ?? {
      tasks: [],
      after: new Set<Group>(),
      rank,
      awaited: false,
    };
    if (!isLast(home)) home.rank = rank;
    for (const earlier of needed.filter((group) => group !== home)) {
      home.after.add(earlier);
      earlier.awaited = true;
    }
    home.tasks.push(task);
    homes.set(task.id, home);
    owners.claim(claims, home);
  }
  return unique(homes.values()).sort(byRank);
}

/** Drops each dependency that another one implies. A bit for each rank says what a group waits for, however indirectly. */
function simplify(groups: Group[]): Group[] {
  const reach = new Map<Group, bigint>();
  for (const group of groups) {
    let reached = 0n;
    for (const earlier of [...group.after].sort(byRank).reverse()) {
      const bit = 1n << BigInt(earlier.rank);
      if (reached & bit) group.after.delete(earlier);
      else reached |= bit | (reach.get(earlier) ?? 0n);
    }
    reach.set(group, reached);
  }
  return groups;
}

/** Joins links of an unbranched chain that come back to the same files. They could not overlap in time anyway. */
function joinChains(groups: readonly Group[]): Group[] {
  const edges = groups.flatMap((group) => [...group.after].map((earlier) => ({ earlier, group })));
  const dependants = groupBy(edges, ({ earlier }) => earlier);
  const nextLink = (group: Group): Group | undefined => {
    const [only, other] = dependants.get(group) ?? [];
    return only?.group.after.size === 1 && !other ? only.group : undefined;
  };
  const joinedTo = new Map<Group, Group>();
  for (const head of groups) {
    if (joinedTo.has(head)) continue;
    const owners = new Owners<Group>();
    const chain: Group[] = [];
    let length = 1;
    let size = 0;
    for (let link: Group | undefined = head; link && size + link.tasks.length <= BATCH_SIZE; link = nextLink(link)) {
      const claims = link.tasks.flatMap(({ files }) => claimsOf(files));
      chain.push(link);
      size += link.tasks.length;
      if (owners.overlapping(claims).length > 0) length = chain.length;
      owners.claim(claims, link);
    }
    for (const link of chain.slice(1, length)) {
      head.tasks.push(...link.tasks);
      joinedTo.set(link, head);
    }
  }
  const kept = groups.filter((group) => !joinedTo.has(group));
  for (const group of kept) group.after = new Set([...group.after].map((earlier) => joinedTo.get(earlier) ?? earlier));
  return kept;
}
