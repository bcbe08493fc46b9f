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

/** Reads `git diff-tree -r -z -M --raw -p -U0`. Paths come from the raw records, where no name is quoted. */
export function readDiff(output: string): FileChange[] {
  const records: { header: string[]; paths: string[] }[] = [];
  let offset = 0;
  const field = (): string => {
    const start = offset;
    offset = output.indexOf("\0", start) + 1;
    return output.slice(start, offset - 1);
  };
  while (output[offset] === ":") {
    const header = field().split(" ");
    records.push({ header, paths: header[4]?.startsWith("R") ? [field(), field()] : [field()] });
  }
  const patches = output.slice(offset).split("\ndiff --git ");
  let next = 0;
  return records.map(({ header: [, , before = "", after = "", status], paths }) => {
    // A file that turns into a link, or back, is shown as a removal and an addition.
    const own = patches.slice(next, next + (status === "T" ? 2 : 1));
    next += own.length;
    return {
      path: paths.at(-1) ?? "",
      was: status === "A" ? undefined : paths[0],
      deleted: status === "D",
      blobs: [before, after],
      ...readPatch(own),
    };
  });
}

function readPatch(patches: readonly string[]): Pick<FileChange, "binary" | "added" | "removed"> {
  const change = { binary: false, added: [] as AddedLine[], removed: [] as string[] };
  for (const patch of patches) {
    let line: number | undefined;
    for (const row of patch.split("\n")) {
      if (row.startsWith("@@ ")) line = Number(/ \+(\d+)/.exec(row)?.[1]);
      else if (line === undefined) change.binary ||= row.startsWith("Binary files ");
      else if (row.startsWith("+")) change.added.push({ line: line++, text: row.slice(1).replace(/\r$/, "") });
      else if (row.startsWith("-")) change.removed.push(row.slice(1).replace(/\r$/, ""));
    }
  }
  return change;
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
