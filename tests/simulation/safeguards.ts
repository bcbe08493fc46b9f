export interface Safeguard {
  name: string;
  /** The promise that must be seen broken without it. */
  promise: number;
  file: string;
  /** The source that holds it, and what takes its place as the file is loaded. */
  cut: [string, string];
}

export const SAFEGUARDS: Safeguard[] = [
  {
    name: "green needs the run finished on that very commit",
    promise: 1,
    file: "src/director/verdict.ts",
    cut: ["if (pull.isOwn && !isFinished)", "if (false)"],
  },
  {
    name: "the publisher rereads GitHub after a failed write",
    promise: 2,
    file: "src/github/publish.ts",
    cut: ["this.#posted.clear();", ""],
  },
  {
    name: "the branch moves only from the commit that the log names",
    promise: 3,
    file: "src/worker/branch.ts",
    cut: ["commit: head, expected: state.head ?? null", "commit: head"],
  },
  {
    name: "a killed step is charged its whole allowance",
    promise: 4,
    file: "src/worker/lookout.ts",
    cut: ["costUsd: allowanceUsd", "costUsd: 0"],
  },
  {
    name: "a command is checked against the log as it is written",
    promise: 5,
    file: "src/worker/lookout.ts",
    cut: ["if (!stateOf(draft).commands.some(({ id }) => id === command.id))", ""],
  },
  {
    name: "the steps of a dead job are taken back",
    promise: 6,
    file: "src/worker/lookout.ts",
    cut: ["sighting.deadLeases.includes(lease)", "false"],
  },
];
