// The names by which pdlc is known in a repository. The wake job loads these, and nothing heavier.

export const LABEL = "pdlc";
export const GATE_CONTEXT = "pdlc/gate";
export const RUNS_PREFIX = "refs/pdlc/runs/";

/** The issue whose run owns a branch of this repository; 0 for a `pdlc/` branch that names none. */
export function runOfBranch(branch: string): number | undefined {
  return branch.startsWith("pdlc/") ? Number(/^pdlc\/(\d+)-/.exec(branch)?.[1] ?? 0) : undefined;
}
