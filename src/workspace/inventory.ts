import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { LIMITS } from "../core/limits.ts";

/** Each path under some folders, parents first, with a mark that changes whenever the entry does. Needs GNU find. */
export type Inventory = Map<string, string>;

// No program can set a change time. A folder's own changes with its entries, which are listed themselves.
const FORMAT = ["-type", "d", "-printf", "d%m\\0%p\\0", "-o", "-printf", "%i %C@\\0%p\\0"];

export async function takeInventory(root: string, folders: readonly string[]): Promise<Inventory> {
  const options = { cwd: root, maxBuffer: LIMITS.gitOutputBytes };
  const { stdout } = await promisify(execFile)("find", [...folders, ...FORMAT], options);
  const inventory: Inventory = new Map();
  for (const [, mark = "", name = ""] of stdout.matchAll(/([^\0]*)\0([^\0]*)\0/g)) inventory.set(name, mark);
  return inventory;
}

/** What to delete, and then what to copy back, so that `now` becomes `was`. A folder stands for all that is in it. */
export function differences(was: Inventory, now: Inventory): { stale: string[]; lost: string[] } {
  const outermost = (side: Inventory, other: Inventory): string[] => {
    const changed = new Set<string>();
    for (const [name, mark] of side) if (other.get(name) !== mark) changed.add(name);
    const isInside = (name: string): boolean =>
      name.includes("/") && (changed.has(path.dirname(name)) || isInside(path.dirname(name)));
    return [...changed].filter((name) => !isInside(name));
  };
  return { stale: outermost(now, was), lost: outermost(was, now) };
}

/** Undoes every change under `root` since `was` was taken of it, as a copy of `original`. No command may be running. */
export async function putBack(
  root: string,
  original: string,
  folders: readonly string[],
  was: Inventory,
): Promise<Inventory> {
  const { stale, lost } = differences(was, await takeInventory(root, folders));
  await onEach(root, stale, ["rm", "-rf", "--"]);
  await onEach(original, lost, ["cp", "-a", "--reflink=auto", "--parents", "-t", root, "--"]);
  const now = await takeInventory(root, folders);
  // A name that is not UTF-8 cannot be passed on, and so stays.
  if (now.size !== was.size || [...now.keys()].some((name) => !was.has(name) || name.includes("\uFFFD")))
    throw new Error("The folder could not be put back as it was.");
  return now;
}

async function onEach(cwd: string, names: readonly string[], command: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  const running = promisify(execFile)("xargs", ["-0", ...command], { cwd });
  running.child.stdin?.on("error", () => {}).end(names.join("\0"));
  await running;
}
