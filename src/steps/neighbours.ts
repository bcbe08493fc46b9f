import { groupBy, unique } from "../core/lists.ts";
import { foldersAbove } from "../core/paths.ts";
import { referrers, type View } from "../evidence/views.ts";
import { baseName, type Classifier, isCode, withoutExtension } from "../gate/paths.ts";
import { BY_CLASS, wordsFor } from "../gate/references.ts";
import type { Repository } from "../git/repository.ts";

/** A search reads every file that it covers, so in a large repository it covers only the folders near a change. */
const SEARCHED_FILES = 2000;
const SEARCHES = 3;
/** Each is held against every import that mentions its name, and a repository can have thousands of `index` files. */
const NAMESAKES = 300;
const DECLARATION = /\.d\.[cm]?ts$/;
const MAY_IMPORT = /\b(import|from|require\w*|use|mod)\b|^\s*(\w+ )?"[^"]+"\s*$/;

/** The code that some files import, and the `conftest.py` nearest to each Python test. The closest come first. */
export async function importsOf(
  texts: ReadonlyMap<string, string>,
  all: readonly string[],
  paths: Classifier,
): Promise<string[]> {
  const own = [...texts.keys()].filter(isCode);
  const lines = own.flatMap((path) =>
    unique(texts.get(path)?.split("\n") ?? []).flatMap((text) =>
      BY_CLASS.test(path) || MAY_IMPORT.test(text) ? [{ path, text }] : [],
    ),
  );
  const words = new Set(lines.flatMap(({ text }) => text.split(/\W+/)));
  const namesakes = all.filter(
    (file) =>
      wordsFor(file).some((name) => name.match(/\w+/g)?.every((word) => words.has(word))) &&
      isCode(file) &&
      !["generated", "test"].includes(paths.roleOf(file)),
  );
  const named = closestFirst(namesakes, own).slice(0, NAMESAKES);
  const view: View = { files: own, read: async () => new Map(texts), search: async () => lines };
  const users = await referrers(view, named, () => true);
  const conftests = own
    .filter((file) => file.endsWith(".py") && paths.isTest(file))
    .flatMap(
      (test) =>
        prefixesOf(test)
          .map((folder) => `${folder}conftest.py`)
          .find((file) => all.includes(file)) ?? [],
    );
  return closestFirst([...named.filter((file) => users.get(file)?.length), ...conftests], own);
}

/** The code that imports some files: source before tests, and the closest first. */
export async function callersOf(
  repository: Repository,
  commit: string,
  files: readonly string[],
  all: readonly string[],
  paths: Classifier,
): Promise<string[]> {
  // A change may have removed a whole folder, and git cannot search one that is gone.
  const isSearchable = (folder: string): boolean => {
    const { length } = all.filter((file) => file.startsWith(folder));
    return length > 0 && length <= SEARCHED_FILES;
  };
  const byFolder = [...groupBy(files, (file) => prefixesOf(file).findLast(isSearchable))];
  const found = await Promise.all(
    byFolder.slice(0, SEARCHES).map(async ([folder, inside]) => {
      if (folder === undefined) return [];
      const view: View = {
        files: all,
        read: (wanted) => repository.readFiles(commit, wanted),
        search: async (words) =>
          (await repository.search(`${commit}:${folder.slice(0, -1)}`, words)).map(({ path, text }) => ({
            path: `${folder}${path}`,
            text,
          })),
      };
      const users = await referrers(view, inside, (file) => isCode(file) && paths.roleOf(file) !== "generated");
      return [...users.values()].flat();
    }),
  );
  const callers = closestFirst(found.flat(), files);
  return [...callers.filter((file) => !paths.isTest(file)), ...callers.filter(paths.isTest)];
}

/** For each JavaScript file, the nearest declaration file of its name, unless that lies among generated files. */
export function declarationsOf(files: readonly string[], all: readonly string[], paths: Classifier): string[] {
  const written = all.filter((file) => DECLARATION.test(file) && paths.isSource(file.replace(DECLARATION, ".ts")));
  const byStem = groupBy(written, (file) => baseName(file).replace(DECLARATION, ""));
  return files
    .filter((file) => /\.([cm]?js|jsx)$/.test(file))
    .flatMap((file) => closestFirst(byStem.get(withoutExtension(baseName(file))) ?? [], [file]).slice(0, 1));
}

/** From the file's own folder up to "", each of the others with its closing slash. */
function prefixesOf(file: string): string[] {
  return foldersAbove(file).map((folder) => folder && `${folder}/`);
}

function closestFirst(files: readonly string[], to: readonly string[]): string[] {
  const near = new Set(to.flatMap(prefixesOf));
  return unique(files)
    .map((file) => ({ file, steps: prefixesOf(file).findIndex((folder) => near.has(folder)) }))
    .sort((one, other) => one.steps - other.steps)
    .map(({ file }) => file);
}
