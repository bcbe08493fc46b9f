import { setImmediate } from "node:timers/promises";
import { withCopy } from "./copy.ts";
import type { Given, Job } from "./job.ts";

/** Starts the work job's longest wait, the fetch of the code, before it signs in or loads the rest of itself. */
export function startWork({ connection }: Given, signIn: () => Promise<Job>): Promise<string> {
  return withCopy(connection, async (copy) => {
    copy.remote.headStart(copy.repository, connection.defaultBranch);
    // By then git has been sent its input.
    await setImmediate();
    const job = await signIn();
    (await import("./lean.ts")).runLean();
    return (await import("./work.ts")).workJob(job, copy);
  });
}
