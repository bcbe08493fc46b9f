interface AddedLine {
  line: number;
  text: string;
}

export interface FileChange {
  path: string;
  /** The path on the base; undefined for a new file. */
  was: string | undefined;
  deleted: boolean;
  /** The ids of its contents before and after. */
  blobs: [string, string];
  /** Git shows no lines of a file that it takes for binary. */
  binary: boolean;
  added: AddedLine[];
  removed: string[];
}

/** One file's part of a diff. */
export interface FilePatch extends Pick<FileChange, "path" | "was" | "deleted" | "blobs" | "binary"> {
  /** Git's modes before and after. */
  modes: [string, string];
  /** Each hunk's first line in the new file, and its rows with their signs. */
  hunks: { start: number; rows: string[] }[];
}

/** Reads `git diff-tree -r -z -M --raw -p`. Paths come from the raw records, where no name is quoted. */
export function readPatches(output: string): FilePatch[] {
  const records: { header: string[]; paths: string[] }[] = [];
  let offset = 0;
  const field = (): string => {
    const start = offset;
    offset = output.indexOf("\0", start) + 1;
    if (offset === 0) throw new Error("Git's diff is cut short.");
    return output.slice(start, offset - 1);
  };
  while (output[offset] === ":") {
    const header = field().slice(1).split(" ");
    records.push({ header, paths: header[4]?.startsWith("R") ? [field(), field()] : [field()] });
  }
  const patches = output.slice(offset).split("\ndiff --git ");
  let next = 0;
  return records.map(({ header: [oldMode = "", newMode = "", before = "", after = "", status], paths }) => {
    // A file that turns into a link, or back, is shown as a removal and an addition.
    const own = patches.slice(next, next + (status === "T" ? 2 : 1));
    next += own.length;
    return {
      path: paths.at(-1) ?? "",
      was: status === "A" ? undefined : paths[0],
      deleted: status === "D",
      blobs: [before, after],
      modes: [oldMode, newMode],
      ...readHunks(own),
    };
  });
}

function readHunks(patches: readonly string[]): Pick<FilePatch, "binary" | "hunks"> {
  const hunks: FilePatch["hunks"] = [];
  let binary = false;
  for (const patch of patches) {
    let rows: string[] | undefined;
    for (const row of patch.split("\n")) {
      if (row.startsWith("@@ ")) {
        rows = [];
        hunks.push({ start: Number(/ \+(\d+)/.exec(row)?.[1]), rows });
      } else if (!rows) binary ||= row.startsWith("Binary files ");
      else if (/^[-+ ]/.test(row)) rows.push(row.replace(/\r$/, ""));
    }
  }
  return { binary, hunks };
}

/** The rows of a hunk, each with its line in the new file. A removed row has none. */
export function numbered({ start, rows }: FilePatch["hunks"][number]): { line?: number; row: string }[] {
  let line = start;
  return rows.map((row) => (row.startsWith("-") ? { row } : { line: line++, row }));
}

export function readDiff(output: string): FileChange[] {
  return readPatches(output).map(({ path, was, deleted, blobs, binary, hunks }) => {
    const change: FileChange = { path, was, deleted, blobs, binary, added: [], removed: [] };
    for (const { line, row } of hunks.flatMap(numbered)) {
      if (line === undefined) change.removed.push(row.slice(1));
      else if (row.startsWith("+")) change.added.push({ line, text: row.slice(1) });
    }
    return change;
  });
}

/** Every path that the change touches, the old names of moved files too. */
export function touchedPaths(changes: readonly FileChange[]): string[] {
  return changes.flatMap(({ path, was }) => (was === undefined || was === path ? [path] : [was, path]));
}

/** Whether an edit to a file of tests could stop one of them from running. */
export function mayStopTests({ removed, added }: FileChange): boolean {
  const stops = /skip|only|todo|ignore|disable|exit|xfail|assume|\b[xf](it|test|describe)\b|\/\*|go:build/i;
  return removed.length > 0 || added.some(({ text }) => stops.test(text));
}

/** Whether two changes make the same edits, wherever in their files the lines now stand. */
export function sameEdits(one: readonly FileChange[], other: readonly FileChange[]): boolean {
  const edits = (changes: readonly FileChange[]): string =>
    JSON.stringify(
      changes.map(({ path, was, deleted, binary, blobs, added, removed }) => [
        [path, was, deleted],
        binary ? blobs : [added.map(({ text }) => text).sort(), removed.toSorted()],
      ]),
    );
  return one.length > 0 && edits(one) === edits(other);
}
