import { stripVTControlCharacters } from "node:util";
import { unique } from "../../core/lists.ts";
import { baseName, folderOf } from "../paths.ts";
import { hasFailed, outputOf, type SuiteRun } from "../runs.ts";
import type { Locator } from "./locate.ts";

/** The files that a run could not load: those that its report names, or else those that its errors name. */
export function unloadableFiles(run: SuiteRun, suspects: readonly string[], locator: Locator): string[] {
  const tests = run.tests ?? [];
  const reported = tests.filter(hasFailed).flatMap((test) => locator.wholeFilesOf(test));
  if (reported.length > 0) return unique(reported);
  const loaded = new Set(tests.flatMap((test) => locator.filesOf(test)));
  const silent = suspects.filter((file) => !loaded.has(file));
  const messages = tests.filter((test) => locator.isWholeFile(test)).map(({ message }) => message ?? "");
  if (silent.length === 0) return [];
  const errors = [outputOf(run), ...messages].join("\n");
  const named = filesInErrors(errors, silent);
  return named.length > 0 ? named : filesOfBrokenPackages(errors, silent);
}

/** Go names only the package when all its source is gone. */
function filesOfBrokenPackages(output: string, suspects: readonly string[]): string[] {
  const failures = output.matchAll(/^FAIL\s+(\S+) \[(?:build|setup) failed\]/gm);
  const packages = [...failures].map(([, name = ""]) => baseName(name));
  const isBroken = (folder: string): boolean =>
    folder === "" ? packages.length > 0 : packages.includes(baseName(folder));
  return suspects.filter((file) => file.endsWith("_test.go") && isBroken(folderOf(file)));
}

function filesInErrors(output: string, suspects: readonly string[]): string[] {
  const lines = stripVTControlCharacters(output).split("\n");
  // rustc names a warning's file on the lines after it.
  let inWarning = false;
  const errors = lines.filter((line) => {
    if (/^\S/.test(line) && !/^\d+ +\|/.test(line)) inWarning = /^(\[?warn|.{0,300}: warning\b)/i.test(line);
    return !inWarning && !/^\s*(>|\$|\+|PASS|✓|Running|\[INFO\]) /.test(line);
  });
  const words = unique(errors.flatMap((line) => line.split(/[\s:'"`()[\],]+/))).map((word) =>
    word.replace(/^(\.\.?\/)+/, ""),
  );
  const names = new Set(suspects.map(baseName));
  const paths = words.filter((word) => names.has(baseName(word)));
  const whole = suspects.filter((file) => paths.some((path) => `/${path}`.endsWith(`/${file}`)));
  return whole.length > 0 ? whole : suspects.filter((file) => paths.some((path) => file.endsWith(`/${path}`)));
}
