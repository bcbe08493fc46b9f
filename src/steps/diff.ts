import parseDiff from "parse-diff";
import type { Repository } from "../git/repository.ts";

/** About 75,000 tokens: what one critic can read with care. */
const PART_CHARACTERS = 300_000;
const LINE_CHARACTERS = 2000;
const NOT_FOR_READING = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lock)$/;

export interface Range {
  from: string;
  to: string;
}

/**
 * The changes as critics read them, with each line's number in the new file, in as many parts as it takes.
 * Nothing is left unread but lockfiles, which code wrote.
 */
export async function diffParts(
  repository: Repository,
  ranges: readonly Range[],
  isShown: (file: string) => boolean,
): Promise<string[]> {
  const parts = [""];
  const add = (heading: string, line: string): void => {
    const current = parts.at(-1) ?? "";
    if (current.length + line.length > PART_CHARACTERS) parts.push(`${heading} (continued)\n${line}\n`);
    else parts[parts.length - 1] = `${current}${line}\n`;
  };
  for (const { from, to } of ranges) {
    for (const file of parseDiff(await repository.diff(from, to, { context: 8 }))) {
      const name = (file.deleted ? file.from : file.to) ?? "";
      if (!isShown(name)) continue;
      const heading = `=== ${name}${file.deleted ? " (deleted)" : file.new ? " (new)" : file.from === file.to ? "" : ` (was ${file.from})`}`;
      add(heading, heading);
      for (const { changes } of NOT_FOR_READING.test(name) ? [] : file.chunks) {
        for (const change of changes) {
          const number = change.type === "del" ? "" : change.type === "add" ? change.ln : change.ln2;
          for (let at = 0; at < change.content.length; at += LINE_CHARACTERS)
            add(heading, `${number}\t${change.content.slice(at, at + LINE_CHARACTERS)}`);
        }
        add(heading, "…");
      }
    }
  }
  return parts;
}

/** Whether GitHub takes an inline comment on some lines: they must lie within one hunk of the pull request's diff. */
export async function hunkTest(
  repository: Repository,
  { from, to }: Range,
): Promise<(file: string, start: number, end: number) => boolean> {
  const hunks = new Map(parseDiff(await repository.diff(from, to)).map((file) => [file.to, file.chunks]));
  return (file, start, end) =>
    hunks.get(file)?.some(({ newStart, newLines }) => start >= newStart && end < newStart + newLines) ?? false;
}
