import { CONFIG_PATH } from "../config/schema.ts";
import {
  type Alteration,
  type AlteredPart,
  alterationOf,
  alteredParts,
  PDLC_OWN_FILES,
} from "../gate/judging/altered.ts";
import { type Part, Reach } from "../gate/judging/reach.ts";
import { INSTALL_SETTINGS, SETTINGS, type Settings } from "../gate/judging/tools.ts";
import type { Classifier } from "../gate/paths.ts";
import type { Fault } from "../gate/runs.ts";
import type { Change } from "./change.ts";
import { type Policy, usableConfig } from "./policy.ts";
import { referrers, type View } from "./views.ts";

export interface Judging {
  alterations: Alteration[];
  /** Files whose paths say source, but which are scripts that the commands reach. */
  scripts: ReadonlySet<string>;
  /** Why the configuration that the change leaves behind cannot be used. */
  configFault: Fault | undefined;
}

/** One side of the change, with the texts read from it so far. */
interface Side {
  view: View;
  files: ReadonlySet<string>;
  texts: Map<string, string>;
}

/** How the change alters its own judging. What `setup` runs is an install hook, if a model wrote the change. */
export async function readJudging(
  change: Change,
  policy: Policy,
  paths: Classifier,
  byModel: boolean,
): Promise<Judging> {
  const { setup, build, lint, test, testFiles, e2e } = policy.config.commands;
  const isPlain = (file: string): boolean =>
    paths.roleOf(file) === "test" || file.endsWith(".md") || (paths.isSource(file) && /(^|\/)(src|lib)\//.test(file));
  const [base, head] = [sideOf(change.base), sideOf(change.head)];
  const altered = async (commands: (string | undefined)[], settings: readonly Settings[]): Promise<AlteredPart[]> => {
    if ([...change.touched].every(isPlain)) return [];
    const given = commands.filter((command) => command !== undefined);
    const [before, after] = await Promise.all([
      reach(given, settings, base, paths),
      reach(given, settings, head, paths),
    ]);
    return alteredParts(before, after, change.touched);
  };
  const installing = await altered([setup], [...SETTINGS, ...INSTALL_SETTINGS]);
  const checking = (await altered([build, lint, test, testFiles, e2e], SETTINGS)).filter(
    ({ part }) => !installing.some((other) => other.part.label === part.label && other.part.content === part.content),
  );
  const doubtful = [...installing, ...checking].flatMap(({ part }) => (part.doubtful ? [part.file] : []));
  // The base decides for the files that it has, or a change could turn its runner into source by importing it.
  const scripts = new Set([
    ...(await unimported(
      change.base,
      doubtful.filter((file) => base.files.has(file)),
      paths,
    )),
    ...(await unimported(
      change.head,
      doubtful.filter((file) => !base.files.has(file)),
      paths,
    )),
  ]);
  const counts = ({ part }: AlteredPart): boolean => !part.doubtful || scripts.has(part.file);
  const own = await readOwnFiles(change);
  const alterations = [
    ...own.alterations,
    ...installing.filter(counts).map((one) => alterationOf(one, byModel ? "install-hook" : "judging")),
    ...checking.filter(counts).map((one) => alterationOf(one, "judging")),
  ];
  // Until a repository has a configuration, nothing judges it, and so there is no judging to alter.
  return { alterations: policy.isFirst && !byModel ? [] : alterations, scripts, configFault: own.configFault };
}

function sideOf(view: View): Side {
  return { view, files: new Set(view.files), texts: new Map() };
}

async function unimported(view: View, files: readonly string[], paths: Classifier): Promise<string[]> {
  const importers = await referrers(view, files, (path) => paths.isSource(path) || paths.roleOf(path) === "test");
  return files.filter((file) => importers.get(file)?.length === 0);
}

async function reach(
  commands: readonly string[],
  settings: readonly Settings[],
  side: Side,
  paths: Classifier,
): Promise<ReadonlyMap<string, Part>> {
  const { parts, unread } = new Reach(commands, settings, side, paths);
  if (unread.size === 0) return parts;
  const texts = await side.view.read([...unread]);
  for (const file of unread) side.texts.set(file, texts.get(file) ?? "");
  return reach(commands, settings, side, paths);
}

async function readOwnFiles(change: Change): Promise<Pick<Judging, "alterations" | "configFault">> {
  const files = [...change.touched].filter((file) => file === CONFIG_PATH || PDLC_OWN_FILES.test(file));
  const [before, after] = await Promise.all([change.base.read(files), change.head.read(files)]);
  const meaningOf = (file: string, text: string): string => {
    const config = file === CONFIG_PATH ? usableConfig(text) : undefined;
    return config && !("cause" in config) ? JSON.stringify(config) : text;
  };
  const partsOf = (texts: Map<string, string>): Map<string, Part> =>
    new Map([...texts].map(([file, text]) => [file, { file, label: file, content: meaningOf(file, text) }]));
  const left = after.has(CONFIG_PATH) ? usableConfig(after.get(CONFIG_PATH)) : undefined;
  return {
    alterations: alteredParts(partsOf(before), partsOf(after), change.touched).map((one) =>
      alterationOf(one, "judging"),
    ),
    configFault: left && "cause" in left ? left : undefined,
  };
}
