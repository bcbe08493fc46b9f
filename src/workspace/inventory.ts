import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

/** Each path, parents first, with a mark that changes whenever the entry does. */
type Inventory = Map<string, string>;

/** Beside the folders that it lists, where no command can reach it. */
const FILE = "inventory";

/** Writes down what some folders under `root` hold. Needs GNU find. */
export async function takeInventory(root: string, folders: readonly string[]): Promise<void> {
  // No program can set a change time. A folder's own changes with its entries, which are listed themselves.
  const marks = ["-type", "d", "-fprintf", FILE, "d%m\\0%p\\0", "-o", "-fprintf", FILE, "%i %C@\\0%p\\0"];
  await promisify(execFile)("find", [...folders, ...marks], { cwd: root });
}

async function readInventory(root: string): Promise<Inventory> {
  const text = await readFile(path.join(root, FILE), "utf8");
  // A name that is not UTF-8 could not be passed on to be removed.
  if (text.includes("\uFFFD")) throw new Error("A file's name is not UTF-8.");
  const inventory: Inventory = new Map();
  for (const [, mark = "", name = ""] of text.matchAll(/([^\0]*)\0([^\0]*)\0/g)) inventory.set(name, mark);
  return inventory;
}

/** What to delete, and then what to copy back, so that `now` becomes `was`. A folder stands for all that is in it. */
function differences(was: Inventory, now: Inventory): { stale: string[]; lost: string[] } {
  const outermost = (side: Inventory, other: Inventory): string[] => {
    const changed = new Set<string>();
    for (const [name, mark] of side) if (other.get(name) !== mark) changed.add(name);
    const isInside = (name: string): boolean =>
      name.includes("/") && (changed.has(path.dirname(name)) || isInside(path.dirname(name)));
    return [...changed].filter((name) => !isInside(name));
  };
  return { stale: outermost(now, was), lost: outermost(was, now) };
}

/** Undoes every change since the inventory of `root`, a copy of `original`, was taken. No command may be running. */
export async function putBack(root: string, original: string, folders: readonly string[]): Promise<void> {
  const was = await readInventory(root);
  await takeInventory(root, folders);
  const { stale, lost } = differences(was, await readInventory(root));
  await onEach(root, stale, ["rm", "-rf", "--"]);
  await onEach(original, lost, ["cp", "-a", "--reflink=auto", "--parents", "-t", root, "--"]);
  if (lost.length > 0 || stale.length > 0) await takeInventory(root, folders);
}

async function onEach(cwd: string, names: readonly string[], command: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  const running = promisify(execFile)("xargs", ["-0", ...command], { cwd });
  running.child.stdin?.on("error", () => {}).end(names.join("\0"));
  await running;
}
