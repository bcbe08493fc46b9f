import { tagged } from "../agents/roles/role.ts";
import { LIMITS } from "../core/limits.ts";
import { linesOf, listing } from "../core/lines.ts";
import { unique } from "../core/lists.ts";
import { type Classifier, classifier, isAsset } from "../gate/paths.ts";
import type { StepContext } from "./context.ts";
import { diffParts, type Range } from "./diff.ts";
import { callersOf, declarationsOf, importsOf } from "./neighbours.ts";
import { isLockfile } from "./protected.ts";
import { roomFor } from "./room.ts";
import { isTellingManifest } from "./starting-files.ts";

type Source = Pick<StepContext, "repository" | "head" | "config">;

const SHORT_LINES = 300;
const README = /^readme(\.(md|rst|txt))?$/i;
const README_CHARACTERS = 6000;
/** Of each kind of file, no more are even read. */
const CANDIDATES = 40;
const WHOLE =
  "The files just above, and those that a diff marks as whole, are complete and numbered as in the reviewed commit. They are a selection: read or search for others only if you need them.";

/** The diff in its parts, and the code around it that a critic would otherwise spend its first turn on fetching. */
export async function codeUnderReview(
  source: Source,
  ranges: readonly Range[],
  isShown: (file: string) => boolean,
  basis: readonly string[] = [],
): Promise<{ parts: string[]; around: string[] }> {
  const { repository, head, config } = source;
  const paths = classifier(config);
  const [all, changes] = await Promise.all([
    repository.listFiles(head),
    Promise.all(ranges.map(({ from, to }) => repository.changedFiles(from, to))),
  ]);
  const changed = changes.flat().filter(({ path }) => isShown(path));
  const names = unique(changed.map(({ path }) => path));
  const readable = names.filter((file) => !isLockfile(file) && !isAsset(file));
  const texts = await repository.readFiles(
    head,
    unique([...readable.filter(paths.isSource), ...readable]).slice(0, CANDIDATES),
  );
  const sources = readable.filter(paths.isSource).slice(0, CANDIDATES);
  const [imports, callers] = await Promise.all([
    importsOf(texts, all, paths),
    callersOf(repository, head, sources, all, paths),
  ]);

  // The diff holds all of a new file anyway, so that takes no room.
  const added = new Set(changed.flatMap(({ path, status }) => (status === "added" ? path : [])));
  const fits = room();
  const short = new Map(
    [...texts].filter(([file, text]) => linesOf(text).length <= SHORT_LINES && (added.has(file) || fits(text))),
  );
  const { parts, whole } = await diffParts(repository, ranges, isShown, short);
  // Each part would pay again for files that are mostly about the others.
  if (parts.length > 1) return { parts, around: [] };

  const later = [...short].filter(([file, text]) => !whole.has(file) && (!added.has(file) || fits(text)));
  const long = [...texts].filter(([file, text]) => !short.has(file) && !added.has(file) && fits(text));
  const declarations = declarationsOf(sources, all, paths);
  const inDiff = new Set(names);
  const wanted = [declarations, imports, callers, basis, readmes(all), manifests(all, paths)].flatMap((files) =>
    files.filter((file) => !inDiff.has(file)).slice(0, CANDIDATES),
  );
  const others = [...(await repository.readFiles(head, unique(wanted)))].filter(
    ([file, text]) => !isLongReadme(file, text) && fits(text),
  );
  return { parts, around: shown([...later, ...long, ...others]) };
}

/** What a spec's critics check it against: those of its tasks' files that exist, a short README and the root manifests. */
export async function codeUnderSpec({ repository, head, config }: Source, named: readonly string[]): Promise<string[]> {
  const all = await repository.listFiles(head);
  const existing = new Set(all);
  const files = unique(named).filter((file) => existing.has(file) && !isLockfile(file));
  const wanted = unique([...files.slice(0, CANDIDATES), ...readmes(all), ...manifests(all, classifier(config))]);
  const fits = room();
  const texts = [...(await repository.readFiles(head, wanted))].filter(
    ([file, text]) => (files.includes(file) || !isLongReadme(file, text)) && fits(text),
  );
  return texts.length > 0 ? shown(texts) : [];
}

function readmes(all: readonly string[]): string[] {
  return all.filter((file) => README.test(file));
}

function isLongReadme(file: string, text: string): boolean {
  return README.test(file) && text.length > README_CHARACTERS;
}

function manifests(all: readonly string[], paths: Classifier): string[] {
  return all.filter((file) => !file.includes("/") && isTellingManifest(file, paths));
}

/** Takes texts while there is room for them. No single one gets more than half of it. */
function room(): (text: string) => boolean {
  const fits = roomFor(LIMITS.reviewCodeCharacters);
  return (text) =>
    text.trim() !== "" &&
    !text.includes("\0") &&
    text.length <= LIMITS.reviewCodeCharacters / 2 &&
    fits(listing(text).length);
}

function shown(files: readonly [string, string][]): string[] {
  // As one block, since the API looks back only so many blocks for a cached prefix.
  return [[...files.map(([file, text]) => tagged("file", listing(text), file)), WHOLE].join("\n")];
}
