import { LIMITS } from "../core/limits.ts";
import { linesOf } from "../core/lines.ts";
import { type FilePatch, numbered, readPatches } from "../gate/change.ts";
import { isAsset, isCode } from "../gate/paths.ts";
import type { Repository } from "../git/repository.ts";
import { isLockfile } from "./protected.ts";

const LINE_CHARACTERS = 2000;
const CONTEXT = 8;
const MODES: Record<string, string> = { "100755": "executable", "120000": "a link", "160000": "a submodule" };

type Hunk = FilePatch["hunks"][number];

export interface Range {
  from: string;
  to: string;
}

/**
 * The changes as critics read them, with each line's number in the new file, in as many parts as it takes.
 * Only lockfiles and binary files go unread, and their headings say so.
 * A file that a range leaves with its text in `wanted` is shown with all its lines, and is then among `whole`.
 */
export async function diffParts(
  repository: Repository,
  ranges: readonly Range[],
  isShown: (file: string) => boolean,
  wanted: ReadonlyMap<string, string> = new Map(),
): Promise<{ parts: string[]; whole: Set<string> }> {
  const parts = [""];
  const whole = new Set<string>();
  const add = (heading: string, line: string): void => {
    const current = parts.at(-1) ?? "";
    if (current.length + line.length > LIMITS.reviewPartCharacters) parts.push(`${heading} (continued)\n${line}\n`);
    else parts[parts.length - 1] = `${current}${line}\n`;
  };
  for (const range of ranges) {
    const texts = await repository.readFiles(range.to, [...wanted.keys()]);
    for (const file of await patchesOf(repository, range, isShown)) {
      const text = texts.get(file.path);
      const isWhole = !!text && !file.binary && text === wanted.get(file.path) && !whole.has(file.path);
      if (isWhole) whole.add(file.path);
      const heading = headingOf(file, isWhole);
      const hunks = isWhole ? [widened(file.hunks, linesOf(text))] : file.hunks;
      add(heading, heading);
      for (const hunk of isLockfile(file.path) ? [] : hunks) {
        for (const { line = "", row } of numbered(hunk)) {
          for (let at = 0; at < row.length; at += LINE_CHARACTERS)
            add(heading, `${line}\t${row.slice(at, at + LINE_CHARACTERS)}`);
        }
        if (!isWhole) add(heading, "…");
      }
    }
  }
  return { parts, whole };
}

/** One hunk that holds the others, and all the lines around them. */
function widened(hunks: readonly Hunk[], lines: readonly string[]): Hunk {
  const unchanged = (from: number, to?: number): string[] => lines.slice(from, to).map((line) => ` ${line}`);
  let passed = 0;
  const rows = hunks.flatMap((hunk) => {
    const before = unchanged(passed, hunk.start - 1);
    passed = endOf(hunk);
    return [...before, ...hunk.rows];
  });
  return { start: 1, rows: [...rows, ...unchanged(passed)] };
}

/** The last of its lines in the new file. */
function endOf({ start, rows }: Hunk): number {
  return start + rows.filter((row) => row[0] !== "-").length - 1;
}

/** One NUL in a comment makes git take code for binary, and the code still runs. */
async function patchesOf(
  repository: Repository,
  { from, to }: Range,
  isShown: (file: string) => boolean,
): Promise<FilePatch[]> {
  const all = readPatches(await repository.diff(from, to, { context: CONTEXT })).filter(({ path }) => isShown(path));
  const isHidden = ({ binary, deleted, path }: FilePatch): boolean => binary && !deleted && isCode(path);
  const files = all.filter(isHidden).flatMap(({ path, was = path }) => [was, path]);
  if (files.length === 0) return all;
  const asText = readPatches(await repository.diff(from, to, { context: CONTEXT, files, asText: true }));
  return [...all.filter((file) => !isHidden(file)), ...asText];
}

function headingOf({ path, was, deleted, binary, modes: [before, after] }: FilePatch, isWhole: boolean): string {
  const named = (file: string): string => (/\p{Cc}/u.test(file) ? JSON.stringify(file) : file);
  const notes = [
    deleted ? "deleted" : was === undefined ? "new" : was !== path && `was ${named(was)}`,
    isWhole && "whole",
    before !== after && MODES[after],
    binary ? "binary, not shown" : isLockfile(path) && "a lockfile, not shown",
  ].filter(Boolean);
  return `=== ${named(path)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

/** The changed files that critics are not shown, less assets, and less the lockfiles if pdlc had them written. */
export async function unreadFiles(
  repository: Repository,
  { from, to }: Range,
  wroteLockfiles: boolean,
): Promise<string[]> {
  return readPatches(await repository.diff(from, to))
    .filter(
      ({ path, binary, deleted }) =>
        !deleted && (isLockfile(path) ? !wroteLockfiles : binary && !isCode(path) && !isAsset(path)),
    )
    .map(({ path }) => path);
}

/** Whether GitHub takes an inline comment on some lines: they must lie within one hunk of the pull request's diff. */
export async function hunkTest(
  repository: Repository,
  { from, to }: Range,
): Promise<(file: string, start: number, end: number) => boolean> {
  const files = new Map(readPatches(await repository.diff(from, to)).map(({ path, hunks }) => [path, hunks]));
  return (file, start, end) => files.get(file)?.some((hunk) => start >= hunk.start && end <= endOf(hunk)) ?? false;
}
