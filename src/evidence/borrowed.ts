import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import path from "node:path";
import { unique } from "../core/lists.ts";
import type { Invocation, Runner } from "../sandbox/runner.ts";
import type { Checkout } from "./checkout.ts";

const DEPENDENCIES = /(^|\/)(node_modules|\.venv|venv|vendor)\/?$/;
/** Where tools write while they run. */
const CACHES = /^\.(cache|vite|vitest|vite-temp|tmp)$/;

/** The checkout's untracked folders of dependencies, which stand in where no `setup` command installs any. */
export async function dependencyFolders({ git }: Pick<Checkout, "git">): Promise<string[]> {
  const strays = await git.list(["ls-files", "-z", "--others", "--directory"]);
  return strays.filter((stray) => DEPENDENCIES.test(stray)).map((stray) => stray.replace(/\/$/, ""));
}

/** Links the checkout's dependencies into `tree`. Copying them would often take longer than the tests. */
export function lend(top: string, folders: readonly string[], tree: string): void {
  for (const folder of folders) {
    const [from, to] = [path.join(top, folder), path.join(tree, folder)];
    if (!existsSync(from) || !existsSync(path.dirname(to)) || existsSync(to)) continue;
    if (path.basename(folder) === "node_modules") mirror(from, to);
    else symlinkSync(from, to);
  }
}

/** A runner whose commands find the checkout's Python environment, with the tree's code in place of the checkout's. */
export function withBorrowedPython(runner: Runner, top: string, folders: readonly string[]): Runner {
  const venv = folders
    .map((folder) => path.join(top, folder))
    .find((folder) => existsSync(path.join(folder, "pyvenv.cfg")));
  if (!venv) return runner;
  const editable = editableFolders(venv, top);
  const run = (invocation: Invocation): ReturnType<Runner["run"]> => {
    const root = runner.rootOf(invocation.place);
    const PYTHONPATH = editable.map((folder) => path.join(root, folder)).join(path.delimiter);
    return runner.run({
      ...invocation,
      argv: ["sh", "-c", 'PATH="$0:$PATH" exec "$@"', path.join(venv, "bin"), ...invocation.argv],
      env: { ...invocation.env, ...(PYTHONPATH && { PYTHONPATH }) },
    });
  };
  return { confined: runner.confined, rootOf: (place) => runner.rootOf(place), run };
}

/** A workspace's own packages are relative links. Copied as they are, they lead into the new tree, not the checkout. */
function mirror(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) mirror(source, target);
    else if (!CACHES.test(entry.name)) symlinkSync(source, target);
  }
}

/** The folders of the checkout that editable installs put on Python's path. */
function editableFolders(venv: string, top: string): string[] {
  const list = (folder: string): string[] =>
    existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
  const files = list(path.join(venv, "lib")).flatMap((python) => list(path.join(python, "site-packages")));
  const folders = files.flatMap((file) => {
    if (file.endsWith(".pth")) return readFileSync(file, "utf8").split(/\r?\n/);
    if (!/__editable__.*finder\.py$/.test(file)) return [];
    const mapping = /^MAPPING\b.*/m.exec(readFileSync(file, "utf8"))?.[0] ?? "";
    return [...mapping.matchAll(/'(\/[^']+)'/g)].map(([, folder = ""]) => path.dirname(folder));
  });
  return unique(
    folders.filter((folder) => `${folder}/`.startsWith(`${top}/`)).map((folder) => path.relative(top, folder)),
  );
}
