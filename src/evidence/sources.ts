import { normalise } from "../core/text.ts";
import type { FileChange } from "../gate/change.ts";
import type { ChangedSource } from "../gate/checks/coverage.ts";
import { saysSomething } from "../gate/lines.ts";
import { type Classifier, globMatcher, isCode } from "../gate/paths.ts";
import { generatedMark } from "../gate/pragmas.ts";
import { type Halves, halve, type Range, within } from "../gate/tests/inline.ts";
import { hasInlineTests } from "../gate/tests/locate.ts";
import type { Change } from "./change.ts";
import { referrers } from "./views.ts";

/** A source file that holds tests on either side of the change. */
interface InlineTests {
  path: string;
  base: Halves | undefined;
  head: Halves | undefined;
}

export interface SourceChange {
  sources: ChangedSource[];
  /** Whether anything that runs was added, altered or removed. */
  isChanged: boolean;
  /** All that ships, types and data too: these go back to the base's version to give the tree without the change. */
  shipped: string[];
  inline: InlineTests[];
}

interface SourceQuestion {
  paths: Classifier;
  /** Files that are scripts though their paths say source. */
  scripts: ReadonlySet<string>;
  /** Whether to look for source in unusual places, and to parse every file. Otherwise only those that `isDoubtful` picks. */
  thorough: boolean;
  isDoubtful?: (path: string) => boolean;
}

/** Where an import is by class or module name alone, a mention proves little. */
const IMPORTED_BY_PATH = /\.([cm]?[jt]s|[jt]sx|vue|svelte|py|go|rb)$/;
/** Names that generators give. With a header that says so too, a new file is believed to be generated. */
const GENERATOR_NAME = /(_string|\.sql|_enum|_mocks?)\.go$|(^|\/)mock_\w+\.go$|(^|\/)(gen|mocks?|sqlc|proto)\//;

export async function readSources(change: Change, question: SourceQuestion): Promise<SourceChange> {
  const { paths, scripts, thorough, isDoubtful } = question;
  const imported = thorough ? await importedBySource(change, paths) : new Set<string>();
  const isSource = (path: string): boolean =>
    (paths.isSource(path) && !scripts.has(path)) || (imported.has(path) && isCode(path));
  const files = change.files.filter(({ path, was }) => isSource(path) || (was !== undefined && isSource(was)));
  const [headTexts, baseTexts] = await Promise.all([
    change.head.read(files.map(({ path }) => path).filter(isSource)),
    change.base.read(files.length > 0 ? [".gitattributes", ...files.flatMap(({ was }) => was ?? [])] : []),
  ]);
  const isDeclaredGenerated = generatedByAttributes(baseTexts.get(".gitattributes") ?? "");

  const result: SourceChange = { sources: [], isChanged: false, shipped: [], inline: [] };
  for (const file of files) {
    const { path, was } = file;
    const text = headTexts.get(path);
    const old = was === undefined ? undefined : baseTexts.get(was);
    if (!paths.isStated(path) && (isDeclaredGenerated(path) || isMarkedGenerated(path, text, old))) continue;
    const [head, base] = await Promise.all([split(path, text), split(path, old)]);
    if ((head?.tests || base?.tests) && (was ?? path) === path) result.inline.push({ path, base, head });
    const isParsed = text !== undefined && (thorough || isDoubtful?.(path));
    const executable = isParsed ? await (await import("./syntax.ts")).executableLines(path, text) : undefined;
    if (executable?.size === 0) continue;
    const cameFromElsewhere = was !== undefined && !isSource(was);
    result.isChanged ||= cameFromElsewhere || meaningOf(base) !== meaningOf(head);
    const lines = changedLines(file, text ?? "", cameFromElsewhere).filter((line) => !within(head?.ranges ?? [], line));
    if (text !== undefined && lines.length > 0) result.sources.push({ path, text, lines, executable });
  }
  const gone = new Set(change.files.flatMap(({ path, was, deleted }) => (deleted || was !== path ? (was ?? []) : [])));
  result.shipped = [...change.touched].filter((path) => {
    if (isSource(path) || imported.has(path)) return true;
    const role = paths.roleOf(path);
    return isCode(path) ? role === "generated" || role === "other" : role === "other" && gone.has(path);
  });
  return result;
}

/** A header that the change itself adds to an ordinary file is only a claim: the coverage check takes it for a pragma. */
function isMarkedGenerated(path: string, text: string | undefined, old: string | undefined): boolean {
  const isMarked = generatedMark(text ?? old ?? "") !== undefined;
  return isMarked && (old === undefined ? GENERATOR_NAME.test(path) : generatedMark(old) !== undefined);
}

/** Changed files that are not source by their paths, but that source imports or names, directly or through each other. */
async function importedBySource(change: Change, paths: Classifier): Promise<Set<string>> {
  const candidates = [...change.touched].filter((path) => {
    const role = paths.roleOf(path);
    if (paths.isStated(path) || /^\.|\.md$|_test\.go$/.test(path)) return false;
    return isCode(path) ? (role === "script" || paths.isTest(path)) && IMPORTED_BY_PATH.test(path) : role === "other";
  });
  const changedCode = new Set(candidates.filter(isCode));
  const importers = await referrers(change.head, candidates, (path) => paths.isSource(path) || changedCode.has(path));
  const imported = new Set<string>();
  for (let size = -1; size < imported.size; ) {
    size = imported.size;
    for (const [file, users] of importers)
      if (users.some((user) => paths.isSource(user) || imported.has(user))) imported.add(file);
  }
  return imported;
}

function changedLines({ binary, added }: FileChange, text: string, isAllNew: boolean): number[] {
  return binary || isAllNew ? text.split("\n").map((_, index) => index + 1) : added.map(({ line }) => line);
}

/** The code, less its comments and blank lines. */
function meaningOf(halves: Halves | undefined): string {
  const isCodeLine = (line: string): boolean => saysSomething(line) || /^\s*[{}()[\];,]/.test(line);
  return normalise(halves?.code ?? "")
    .split("\n")
    .filter(isCodeLine)
    .join("\n");
}

async function split(path: string, text: string | undefined): Promise<(Halves & { ranges: Range[] }) | undefined> {
  if (text === undefined) return undefined;
  const ranges = hasInlineTests(text) ? await (await import("./syntax.ts")).inlineTestRanges(path, text) : [];
  return { ...halve(text, ranges), ranges };
}

function generatedByAttributes(attributes: string): (path: string) => boolean {
  const patterns = attributes.split("\n").flatMap((line) => {
    const [pattern = "", ...marks] = line.trim().split(/\s+/);
    const isGenerated =
      !pattern.startsWith("#") && marks.some((mark) => /^linguist-(generated|vendored)(=true)?$/.test(mark));
    return isGenerated ? [pattern.includes("/") ? pattern : `**/${pattern}`] : [];
  });
  return globMatcher(patterns);
}
