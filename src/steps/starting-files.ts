import { groupBy, sum, unique } from "../core/lists.ts";
import { baseName, type Classifier, classifier, isCode } from "../gate/paths.ts";
import { latest } from "../run/history.ts";
import type { RunState } from "../run/state.ts";
import type { StepContext } from "./context.ts";
import { isLockfile, specPaths } from "./protected.ts";
import { roomFor } from "./room.ts";

const ROOM_BYTES = 40_000;
/** A repository with more files than this is not small, so its paths need not be classified. */
const SMALL_FILES = 500;
const MOST_NAMES = 100;
const README = /^readme/i;

/**
 * The files that spare a planner its first turn of reads: all the code of a small repository, or all but its tests,
 * or its source alone, and of any what the issue names, the README and the root manifests. `wanted` ones have room
 * of their own.
 */
export async function startingFiles(
  { repository, head, config, state }: StepContext,
  wanted: readonly string[],
  shownElsewhere: readonly string[],
): Promise<string[]> {
  const paths = classifier(config);
  const { roleOf, isSource, isTest } = paths;
  const hidden = new Set([...shownElsewhere, ...specPaths(state)]);
  const isShowable = (file: string): boolean => !hidden.has(file) && !isLockfile(file);
  const isOwnCode = (file: string): boolean => isCode(file) && ["source", "test", "support"].includes(roleOf(file));

  const files = (await repository.listFiles(head)).filter((file) => !file.startsWith(".pdlc/"));
  const asked = wanted.filter((file) => files.includes(file));
  const named = namedFiles(`${state.origin.title}\n${state.origin.body}`, files);
  const front = frontFiles(files, paths);
  const whole =
    files.length <= SMALL_FILES ? files.filter((file) => isIntroduction(file, paths) || isOwnCode(file)) : [];
  const sizes = await repository.sizesOf(head, unique([...asked, ...named, ...front, ...whole]).filter(isShowable));

  const own = fitting(asked, sizes);
  const code = [whole, whole.filter((file) => !isTest(file)), whole.filter(isSource)].find(
    (some) => sum(some.map((file) => sizes.get(file) ?? 0)) <= ROOM_BYTES,
  );
  const rest = fitting(
    [...named, ...front].filter((file) => !own.includes(file)),
    sizes,
  );
  return unique([...(code ?? []).filter((file) => sizes.has(file)), ...rest, ...own]);
}

/** The README and the manifests at the root. */
export function frontFiles(files: readonly string[], paths: Classifier): string[] {
  return files.filter((file) => !file.includes("/") && isIntroduction(file, paths)).slice(0, MOST_NAMES);
}

function isIntroduction(file: string, paths: Classifier): boolean {
  return README.test(baseName(file)) || isTellingManifest(file, paths);
}

/** Not a lockfile, nor a dotfile such as `.npmrc`, which may hold a token and says nothing about the code. */
export function isTellingManifest(file: string, paths: Classifier): boolean {
  return paths.isManifest(file) && !/^\.|\block|\.sum$|shrinkwrap/.test(baseName(file));
}

/** The existing files that, as the Analyst says, the work builds on. */
export function basisOf(state: RunState): string[] {
  return (latest(state, "requirements")?.outcome.files ?? []).map((file) => file.replace(/^\.\//, ""));
}

function fitting(files: readonly string[], sizes: ReadonlyMap<string, number>): string[] {
  const fits = roomFor(ROOM_BYTES);
  return unique(files).filter((file) => fits(sizes.get(file) ?? Number.POSITIVE_INFINITY));
}

/** The files that a text names: by path, inside a link or a stack trace, or by an ending that only one file has. */
export function namedFiles(text: string, files: readonly string[]): string[] {
  const words = unique(text.replaceAll("\\", "/").match(/[\p{L}\p{N}_@-]+(?:[./]+[\p{L}\p{N}_@-]+)*/gu) ?? []).filter(
    (word) => /[./]/.test(word),
  );
  const names = new Set(words.map(baseName));
  const namesakes = groupBy(
    files.filter((file) => names.has(baseName(file))),
    baseName,
  );
  const found = words.filter((word) => namesakes.has(baseName(word))).slice(0, MOST_NAMES);
  return unique(
    found.flatMap((word) => {
      const candidates = namesakes.get(baseName(word)) ?? [];
      const [longest] = candidates
        .filter((file) => `/${word}`.endsWith(`/${file}`))
        .sort((one, other) => other.length - one.length);
      // A word starts after any dot, so `.config/app.yml` is read as `config/app.yml`.
      const endings = candidates.filter((file) => file.endsWith(`/${word}`) || file === `.${word}`);
      return longest ?? (endings.length === 1 ? endings : []);
    }),
  );
}
