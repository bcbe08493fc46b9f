import { withCopy } from "./copy.ts";
import type { Given, Job } from "./job.ts";

/** What the job will need later. One of them is loaded each time that git begins to wait for GitHub. */
function choresOf({ github }: Job): (() => unknown)[] {
  return [
    () => [github.octokit, import("../agents/sdk.ts")],
    // Node loads its fetch at the first call, and this one goes nowhere.
    () => fetch("data:,"),
    () => import("../worker/execute.ts"),
  ];
}

/** Starts the work job's longest wait, the fetch of the code, before it signs in or loads the rest of itself. */
export function startWork({ connection }: Given, signIn: () => Promise<Job>): Promise<string> {
  const chores: (() => unknown)[] = [];
  return withCopy(
    connection,
    async (copy) => {
      await new Promise<void>((resolve) => {
        chores.push(resolve);
        copy.remote.headStart(copy.repository, connection.defaultBranch);
      });
      const job = await signIn();
      chores.push(...choresOf(job));
      (await import("./lean.ts")).runLean();
      return (await import("./work.ts")).workJob(job, copy);
    },
    () => chores.shift()?.(),
  );
}
