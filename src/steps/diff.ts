import { LIMITS } from "../core/limits.ts";
import { type FilePatch, numbered, readPatches } from "../gate/change.ts";
import { isAsset, isCode } from "../gate/paths.ts";
import type { Repository } from "../git/repository.ts";
import { isLockfile } from "./protected.ts";

const LINE_CHARACTERS = 2000;
const CONTEXT = 8;
const MODES: Record<string, string> = { "100755": "executable", "120000": "a link", "160000": "a submodule" };

export interface Range {
  from: string;
  to: string;
}

/**
 * The changes as critics read them, with each line's number in the new file, in as many parts as it takes.
 * Only lockfiles and binary files go unread, and their headings say so.
 */
export async function diffParts(
  repository: Repository,
  ranges: readonly Range[],
  isShown: (file: string) => boolean,
): Promise<string[]> {
  const parts = [""];
  const add = (heading: string, line: string): void => {
    const current = parts.at(-1) ?? "";
    if (current.length + line.length > LIMITS.reviewPartCharacters) parts.push(`${heading} (continued)\n${line}\n`);
    else parts[parts.length - 1] = `${current}${line}\n`;
  };
  for (const range of ranges) {
    for (const file of await patchesOf(repository, range, isShown)) {
      const heading = headingOf(file);
      add(heading, heading);
      for (const hunk of isLockfile(file.path) ? [] : file.hunks) {
        for (const { line = "", row } of numbered(hunk)) {
          for (let at = 0; at < row.length; at += LINE_CHARACTERS)
            add(heading, `${line}\t${row.slice(at, at + LINE_CHARACTERS)}`);
        }
        add(heading, "…");
      }
    }
  }
  return parts;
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

function headingOf({ path, was, deleted, binary, modes: [before, after] }: FilePatch): string {
  const named = (file: string): string => (/\p{Cc}/u.test(file) ? JSON.stringify(file) : file);
  const notes = [
    deleted ? "deleted" : was === undefined ? "new" : was !== path && `was ${named(was)}`,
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
  return (file, start, end) =>
    files
      .get(file)
      ?.some((hunk) => start >= hunk.start && end < hunk.start + hunk.rows.filter((row) => row[0] !== "-").length) ??
    false;
}
