import type { Config } from "../config/schema.ts";
import type { Registry } from "../gate/claims.ts";
import { baseName, folderOf, withoutExtension } from "../gate/paths.ts";
import { isFlowsFile, parseFlows } from "../spec/flows.ts";
import type { Change } from "./change.ts";
import { faultOf } from "./commands.ts";
import type { View } from "./views.ts";

/** Every flow on both sides of the change, with the specs that it touches, or `all` of them. */
export async function readRegistries(
  change: Change,
  config: Config,
  all: boolean,
): Promise<{ base: Registry; head: Registry }> {
  const touched = [...change.touched];
  const names = new Set([
    ...touched.filter(isFlowsFile).map(specNameOf),
    ...touched
      .filter((path) => /(^|\/)(requirements|tasks|spec)\.md$/i.test(path))
      .map((path) => baseName(folderOf(path))),
  ]);
  const read = (view: View): Promise<Registry> => readRegistry(view, config, all ? undefined : names);
  if (names.size === 0) return read(change.head).then((head) => ({ base: head, head }));
  const [base, head] = await Promise.all([read(change.base), read(change.head)]);
  return { base, head };
}

async function readRegistry(view: View, config: Config, names: ReadonlySet<string> | undefined): Promise<Registry> {
  const registry: Registry = { specs: [], flows: new Map(), specFaults: [], flowFaults: [] };
  const hasFile = new Set<string>();
  for (const [file, text] of await view.read(view.files.filter(isFlowsFile))) {
    const name = specNameOf(file);
    try {
      if (!hasFile.has(name)) registry.flows.set(name, { ...parseFlows(file, text), file });
      else registry.flowFaults.push({ cause: `Two flows files are named ${name}.`, fix: "Merge them into one.", file });
    } catch (error) {
      registry.flowFaults.push(faultOf(error, file));
    }
    hasFile.add(name);
  }
  if (names?.size === 0) return registry;

  const { findSpecFolders, readSpec, specFilesOf } = await import("../spec/spec.ts");
  const prose = view.files.filter((file) => /\.md$/i.test(file));
  const folders = findSpecFolders(prose, config.paths.specs).filter((folder) => names?.has(baseName(folder)) ?? true);
  const texts = await view.read(folders.flatMap((folder) => specFilesOf(folder, prose)));
  for (const folder of folders) {
    const own = new Map([...texts].filter(([file]) => folderOf(file) === folder));
    try {
      registry.specs.push(readSpec(folder, own));
    } catch (error) {
      const fault = faultOf(error, folder);
      // A draft that only plans may be as untidy as it likes.
      const isTicked = [...own].some(([file, text]) => /tasks\.md$/i.test(file) && /\[ ?x ?\]/i.test(text));
      if (hasFile.has(baseName(folder)) || isTicked) registry.specFaults.push(fault);
    }
  }
  return registry;
}

function specNameOf(flowsFile: string): string {
  return withoutExtension(baseName(flowsFile));
}
