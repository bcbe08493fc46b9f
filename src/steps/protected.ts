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

/** Another case is the same path on some of the machines that check the result out. */
export function isProtected(state: RunState, file: string): boolean {
  return protectedPaths(state).some((path) => `${file}/`.toLowerCase().startsWith(`${path}/`.toLowerCase()));
}

/** Only package managers write these, so an Actor's edits to them are dropped and critics do not read them. */
export function isLockfile(file: string): boolean {
  return LOCKFILE.test(file);
}
