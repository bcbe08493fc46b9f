// The names by which pdlc is known in a repository. The wake job loads these, and nothing heavier.

export const LABEL = "pdlc";
export const GATE_CONTEXT = "pdlc/gate";
export const RUNS_PREFIX = "refs/pdlc/runs/";

/** The issue whose run owns a branch of this repository; 0 for a `pdlc/` branch that names none. */
export function runOfBranch(branch: string): number | undefined {
  return branch.startsWith("pdlc/") ? Number(/^pdlc\/(\d+)-/.exec(branch)?.[1] ?? 0) : undefined;
}

const BASE_PREFIX = "pdlc-base/";

/** The base of a pull request with several prerequisites, which holds the work of them all. */
export function baseBranchOf(run: number): string {
  return `${BASE_PREFIX}${run}`;
}

/** Whether a branch holds pdlc's unmerged work. */
export function isUnmergedWork(branch: string): boolean {
  return runOfBranch(branch) !== undefined || branch.startsWith(BASE_PREFIX);
}
