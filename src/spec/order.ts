import { PdlcError } from "../core/errors.ts";
import { groupBy, unique } from "../core/lists.ts";
import { ancestorsOf, type Box } from "./checklist.ts";
import type { Citation } from "./fields.ts";
import { prerequisitesFirst } from "./graph.ts";

export interface Leaf {
  box: Box;
  blocked: boolean;
  /** What its own `_Depends:_` and its containers' say. */
  depends: Citation[];
}

interface Step extends Leaf {
  id: string;
  after: string[];
  /** Marked as parallel, with a plain list of what it needs: order adds nothing. */
  free: boolean;
}

/** Past this many tasks on both sides, one stage waits for another through its first task, which keeps the lists short. */
const WIDE = 12;

/** For each leaf, the leaves that come before it: those that it states, and those that its place implies. */
export function orderTasks(file: string, leaves: readonly Leaf[]): Map<string, string[]> {
  const named = leavesByName(leaves);
  // A stated dependency on a later task outranks the order of the file.
  const { order } = prerequisitesFirst(leaves.map((leaf) => stated(file, leaf, named)));
  relayWideContainers(order);
  const unawaited = new Set<string>();
  for (const stage of stages(order)) {
    let before = stage.every((step) => step.free) ? [] : [...unawaited];
    for (const step of stage) {
      if (!step.free) step.after = unique([...before, ...step.after]);
      // A blocked task is skipped: only those that name it wait for it.
      if (step.blocked) continue;
      for (const id of step.after) unawaited.delete(id);
      unawaited.add(step.id);
      if (!step.free && before.length > WIDE && stage.length > WIDE) before = [step.id];
    }
  }
  return new Map(order.map(({ id, after }) => [id, [...after]]));
}

/** A container's id stands for its leaves, and so does the number of a heading. */
function leavesByName(leaves: readonly Leaf[]): Map<string, string[]> {
  const pairs = leaves.flatMap(({ box }) => namesOf(box).map((name) => ({ name, id: box.id })));
  return new Map([...groupBy(pairs, ({ name }) => name)].map(([name, group]) => [name, group.map(({ id }) => id)]));
}

function namesOf(box: Box): string[] {
  const prefixes = box.id.split(".").map((_, index, parts) => parts.slice(0, index + 1).join("."));
  return unique([...prefixes, ...ancestorsOf(box).map(({ id }) => id)]);
}

function stated(file: string, leaf: Leaf, named: ReadonlyMap<string, string[]>): Step {
  const { box, depends } = leaf;
  const cited = depends.flatMap(({ ids, prose }) => (prose ? ids.filter((id) => named.has(id)) : ids));
  const repeated = cited.find((id) => named.has(`${id}#2`));
  if (repeated) {
    throw new PdlcError(
      `${file}:${box.line}: task ${box.id} depends on ${repeated}, and two tasks have that id.`,
      "Renumber one of them.",
    );
  }
  const containers = namesOf(box).filter((name) => name !== box.id);
  const others = cited.filter((id) => !containers.includes(id));
  const free =
    box.mark === "(P)" && depends.length > 0 && others.length === cited.length && !depends.some(({ prose }) => prose);
  const lists = others.map((id) => named.get(id) ?? [id]);
  return { ...leaf, id: box.id, after: lists.length === 1 && lists[0] ? lists[0] : unique(lists.flat()), free };
}

/** Of many tasks that name the same wide container, and so share its list, the later ones wait through an earlier one. */
function relayWideContainers(order: readonly Step[]): void {
  const waiting = order.filter(({ after, blocked }) => after.length > WIDE && !blocked);
  for (const [first, ...rest] of groupBy(waiting, ({ after }) => after).values()) {
    if (first && rest.length > WIDE) for (const step of rest) step.after = [first.id];
  }
}

/** Runs of tasks that may be built side by side. Each waits for all that came before it. */
function stages(steps: readonly Step[]): Step[][] {
  const marked = (step: Step | undefined): boolean => step !== undefined && markedBox(step.box) !== undefined;
  const arePeers = (a: Step, b: Step): boolean => {
    const [first, second] = [markedBox(a.box) ?? a.box, markedBox(b.box) ?? b.box];
    return first.section === second.section && first.parent === second.parent;
  };
  const result: Step[][] = [];
  for (const [index, step] of steps.entries()) {
    const [previous, next] = [steps[index - 1], steps[index + 1]];
    // A lone `(P)` has only the task before it to run beside.
    const isLone = step.box.mark === "(P)" && !(next && marked(next) && arePeers(step, next));
    const joins = previous && marked(step) && arePeers(previous, step) && (marked(previous) || isLone);
    if (!joins) result.push([step]);
    else result.at(-1)?.push(step);
    // The unmarked children of a marked container still follow one another.
    if (joins && !step.box.mark && markedBox(previous.box) === markedBox(step.box) && !previous.blocked)
      step.after = [...step.after, previous.id];
  }
  return result;
}

function markedBox(box: Box): Box | undefined {
  return [box, ...ancestorsOf(box)].findLast((candidate) => candidate.mark !== undefined);
}
