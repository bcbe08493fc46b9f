import { linesThatRun } from "../gate/mutation/executable.ts";
import { inlineTests } from "../gate/mutation/inline-tests.ts";
import { parseSource } from "./syntax-parser.ts";

/** The lines, from 1, that hold something that runs. Undefined for a language with no parser. */
export async function executableLines(path: string, text: string): Promise<Set<number> | undefined> {
  const tree = await parseSource(path, text);
  return tree && linesThatRun(tree);
}

/** The first and last line of each test that lives inside a source file. */
export async function inlineTestRanges(path: string, text: string): Promise<[number, number][]> {
  // Most files have none, and need no parser loaded to say so.
  if (!path.endsWith(".rs") && !text.includes("import.meta.vitest")) return [];
  const tree = await parseSource(path, text);
  return tree ? inlineTests(tree).map((test) => test.lines) : [];
}
