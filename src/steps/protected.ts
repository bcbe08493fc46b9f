import { holderOf } from "../core/paths.ts";
import { specFolderOf } from "../run/names.ts";
import type { RunState } from "../run/state.ts";
import { SPEC_FILES } from "../spec/spec.ts";

const LOCKFILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|(poetry|uv|pdm|Cargo|Pipfile|Gemfile|composer)\.lock|go\.sum)$/;

/** The documents of the run's spec, whether or not they exist. */
export function specPaths(state: RunState): string[] {
  return SPEC_FILES.map((name) => `${specFolderOf(state)}/${name}`);
}

/** What no Actor may write: the workflows, pdlc's folder, and the spec that it is judged by, wherever that stands. */
export function protectedPaths(state: RunState): string[] {
  return [".github", ".pdlc", ...specPaths(state).filter((file) => !file.startsWith(".pdlc/"))];
}

export function isProtected(state: RunState, file: string): boolean {
  return holderOf(file, protectedPaths(state)) !== undefined;
}

/** Only package managers write these, so an Actor's edits to them are dropped and critics do not read them. */
export function isLockfile(file: string): boolean {
  return LOCKFILE.test(file);
}
