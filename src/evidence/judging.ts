import { CONFIG_PATH } from "../config/schema.ts";
import { type Alteration, alterationOf, alteredParts, PDLC_OWN_FILES } from "../gate/judging/altered.ts";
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
  const sides = [change.base, change.head].map((view) => ({
    view,
    files: new Set(view.files),
    texts: new Map<string, string>(),
  }));
  const altered = async (
    commands: (string | undefined)[],
    settings: readonly Settings[],
  ): Promise<ReturnType<typeof alteredParts>> => {
    if ([...change.touched].every(isPlain)) return [];
    const given = commands.filter((command) => command !== undefined);
    const [before = new Map(), after = new Map()] = await Promise.all(
      sides.map((side) => reach(given, settings, side, paths)),
    );
    return alteredParts(before, after, change.touched);
  };
  const installing = await altered([setup], [...SETTINGS, ...INSTALL_SETTINGS]);
  const checking = await altered([build, lint, test, testFiles, e2e], SETTINGS);

  const doubtful = [...installing, ...checking].filter(({ part }) => part.doubtful).map(({ part }) => part.file);
  const isNew = (file: string): boolean => !change.base.files.includes(file);
  const importers = (view: View, files: string[]): Promise<Map<string, string[]>> =>
    referrers(view, files, (path) => paths.isSource(path) || paths.roleOf(path) === "test");
  const imported = new Map([
    ...(await importers(
      change.base,
      doubtful.filter((file) => !isNew(file)),
    )),
    ...(await importers(change.head, doubtful.filter(isNew))),
  ]);
  const isScript = ({ part }: { part: Part }): boolean => !imported.get(part.file)?.length;

  const own = await readOwnFiles(change);
  const installed = new Set(installing.map(({ part }) => part.label));
  const alterations = [
    ...own.alterations,
    ...installing
      .filter(isScript)
      .map(({ part, verb }) => alterationOf(part, verb, byModel ? "install-hook" : "judging")),
    ...checking
      .filter(
        (one) =>
          isScript(one) &&
          !(installed.has(one.part.label) && installing.some(({ part }) => part.content === one.part.content)),
      )
      .map(({ part, verb }) => alterationOf(part, verb, "judging")),
  ];
  return {
    // Until a repository has a configuration, nothing judges it, and so there is no judging to alter.
    alterations: policy.isFirst && !byModel ? [] : alterations,
    scripts: new Set(doubtful.filter((file) => !imported.get(file)?.length)),
    configFault: own.configFault,
  };
}

async function reach(
  commands: readonly string[],
  settings: readonly Settings[],
  side: { view: View; files: ReadonlySet<string>; texts: Map<string, string> },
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
    alterations: alteredParts(partsOf(before), partsOf(after), change.touched).map(({ part, verb }) =>
      alterationOf(part, verb, "judging"),
    ),
    configFault: left && "cause" in left ? left : undefined,
  };
}
