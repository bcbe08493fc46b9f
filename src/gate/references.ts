import { posix } from "node:path";
import { baseName, folderOf, isCode, withoutExtension } from "./paths.ts";

/** A line of a file, as a search found it. */
export interface Mention {
  path: string;
  text: string;
}

const INDEX = /^(index|__init__|mod|lib|main)$/;
const BY_CLASS = /\.(java|kt|scala|groovy|cs|fs|vb|php|swift)$/;
const QUOTED = /["'`]([^"'`\s]{1,300})["'`]/g;

/** The words to search for, to find whatever refers to `file`. */
export function wordsFor(file: string): string[] {
  const stem = withoutExtension(baseName(file));
  const standsForFolder = INDEX.test(stem) || file.endsWith(".go");
  return [stem, standsForFolder ? baseName(moduleFolder(file)) : ""].filter(Boolean);
}

/** Whether a line imports `file`, or names it by a path. */
export function refersTo({ path, text }: Mention, file: string): boolean {
  if (path === file || /^\s*(\/\/|\*|# )/.test(text)) return false;
  const module = withoutExtension(file);
  const names = INDEX.test(baseName(module)) || file.endsWith(".go") ? [module, moduleFolder(file)] : [module];
  const words = new Set(text.split(/\W+/));
  if (BY_CLASS.test(file)) return BY_CLASS.test(path) && words.has(baseName(module));
  if (file.endsWith(".rs")) return path.endsWith(".rs") && /\b(use|mod)\b|::/.test(text) && words.has(baseName(module));
  if (file.endsWith(".py") && path.endsWith(".py") && /^\s*(from|import)\s/.test(text)) {
    return names.some((name) => {
      const [own = "", parent] = name.split("/").reverse();
      const isNear = parent === undefined || parent === "src" || folderOf(path) === folderOf(name);
      return words.has(own) && (isNear || words.has(parent) || /^\s*from \./.test(text));
    });
  }
  return [...text.matchAll(QUOTED)].some(([, written = ""]) => {
    if (!isCode(file)) return baseName(written) === baseName(file);
    const targets = [written, withoutExtension(written)];
    if (written.startsWith(".")) {
      return targets.some((target) => [...names, folderOf(file)].includes(posix.join(folderOf(path), target)));
    }
    if (!written.includes("/") && written !== baseName(file) && !/\b(require|import|from)\b/.test(text)) return false;
    const aliased = targets.map((target) => `/${target.replace(/^[@~#$][\w-]*\//, "")}`);
    return names.some(
      (name) => name && aliased.some((target) => `/${name}`.endsWith(target) || target.endsWith(`/${name}`)),
    );
  });
}

/** Whether a test is about `file` by its place or its name, though it need not import it. */
export function sitsBeside(test: string, file: string): boolean {
  if (file.endsWith(".go")) return test.endsWith(".go") && folderOf(test) === folderOf(file);
  if (baseName(file) === "conftest.py") return `/${test}`.startsWith(posix.join("/", folderOf(file), "/"));
  if (file.endsWith(".rs"))
    return test.endsWith(".rs") && test.startsWith(file.replace(/(?<=^|\/)(src|tests)\/.*/, ""));
  return subjectOf(test) === subjectOf(file);
}

function subjectOf(path: string): string {
  const [stem = ""] = baseName(path).split(".");
  return stem.replace(/^test_|[_-](test|spec)s?$|(Tests?|Spec|IT)$/, "").toLowerCase();
}

function moduleFolder(file: string): string {
  return folderOf(file).replace(/(^|\/)src$/, "");
}
