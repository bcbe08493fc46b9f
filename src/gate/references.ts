import { posix } from "node:path";
import { groupBy, unique } from "../core/lists.ts";
import { baseName, folderOf, isCode, withoutExtension } from "./paths.ts";

/** A line of a file, as a search found it. */
export interface Mention {
  path: string;
  text: string;
}

const INDEX = /^(index|__init__|mod|lib|main)$/;
/** Languages in which a file is used by its class's name, with or without an import. */
export const BY_CLASS = /\.(java|kt|scala|groovy|cs|fs|vb|php|swift)$/;
const QUOTED = /["'`]([^"'`\s]{1,300})["'`]/g;
const ROOT_INDEX = /^index\.([cm]?[jt]s|[jt]sx)$/;
const DOTS_IMPORT = /\b(?:(?:require|import)\(|(?:from|import) )\s*["'`](\.[./]{0,300})["'`]/g;

/** The words to search for, to find whatever refers to `file`. */
export function wordsFor(file: string): string[] {
  const stem = withoutExtension(baseName(file));
  // `require("..")` holds no name, so only its keyword can find it.
  const keywords = ROOT_INDEX.test(file) ? ["require", "import", "from"] : [];
  return unique([stem, ...foldersMeaning(file).map(baseName), ...keywords]).filter(Boolean);
}

/** Whether a line imports `file`, or names it by a path. */
export function refersTo(mention: Mention, file: string): boolean {
  const { path, text } = mention;
  if (path === file || /^\s*(\/\/|\*|# )/.test(text)) return false;
  const module = withoutExtension(file);
  const names = [module, ...foldersMeaning(file)];
  const words = new Set(text.split(/\W+/));
  if (BY_CLASS.test(file)) return BY_CLASS.test(path) && words.has(baseName(module));
  if (file.endsWith(".rs")) return path.endsWith(".rs") && /\b(use|mod)\b|::/.test(text) && words.has(baseName(module));
  if (file.endsWith(".py") && path.endsWith(".py") && /^\s*(from|import)\s/.test(text)) {
    return names.some((name) => importsModule(mention, words, name));
  }
  if (ROOT_INDEX.test(file) && importsRoot(mention)) return true;
  return [...text.matchAll(QUOTED)].some(([, written = ""]) => {
    if (!isCode(file)) return baseName(written) === baseName(file);
    const targets = [written, withoutExtension(written)];
    if (written.startsWith(".")) return targets.some((target) => names.includes(posix.join(folderOf(path), target)));
    if (!written.includes("/") && written !== baseName(file) && !/\b(require|import|from)\b/.test(text)) return false;
    const aliased = targets.map((target) => `/${target.replace(/^[@~#$][\w-]*\//, "")}`);
    return names.some((name) => aliased.some((target) => `/${name}`.endsWith(target) || target.endsWith(`/${name}`)));
  });
}

/** Finds those of `tests` that are about a file by their place or their name, though they need not import it. */
export function testsBeside(tests: readonly string[]): (file: string) => string[] {
  const byFolder = groupBy(tests, folderOf);
  const bySubject = groupBy(tests, subjectOf);
  const under = (start: string, ending: string): string[] =>
    tests.filter((test) => test.startsWith(start) && test.endsWith(ending));
  return (file) => {
    if (file.endsWith(".go")) return byFolder.get(folderOf(file))?.filter((test) => test.endsWith(".go")) ?? [];
    if (baseName(file) === "conftest.py") return under(file.slice(0, -"conftest.py".length), ".py");
    if (file.endsWith(".rs")) return under(file.replace(/(?<=^|\/)(src|tests)\/.*/, ""), ".rs");
    return bySubject.get(subjectOf(file)) ?? [];
  };
}

function importsRoot({ path, text }: Mention): boolean {
  return [...text.matchAll(DOTS_IMPORT)].some(([, dots = ""]) => posix.join(folderOf(path), dots, ".") === ".");
}

function importsModule({ path, text }: Mention, words: ReadonlySet<string>, module: string): boolean {
  const [own = "", parent] = module.split("/").reverse();
  if (!words.has(own)) return false;
  const dots = /^\s*from (\.+)/.exec(text)?.[1];
  if (dots) return `/${module}`.startsWith(posix.join("/", path, "../".repeat(dots.length)));
  return parent === undefined || parent === "src" || folderOf(path) === folderOf(module) || words.has(parent);
}

function subjectOf(path: string): string {
  const [stem = ""] = baseName(path).split(".");
  return stem.replace(/^test_|[_-](test|spec)s?$|(Tests?|Spec|IT)$/, "").toLowerCase();
}

/** The folders by whose names a file is imported: an index file's own, and its package's. */
function foldersMeaning(file: string): string[] {
  if (!INDEX.test(withoutExtension(baseName(file))) && !file.endsWith(".go")) return [];
  return [folderOf(file), folderOf(file).replace(/(^|\/)src$/, "")].filter(Boolean);
}
