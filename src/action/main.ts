import { getInput } from "@actions/core";
import { explain } from "../core/errors.ts";
import { masker } from "../core/mask.ts";
import { type Job, openJob } from "./job.ts";
import { fail, say } from "./output.ts";

// Each job loads only what it needs.
const JOBS: Record<string, (job: Job) => Promise<string>> = {
  wake: async (job) => (await import("../github/wake.ts")).wake(job.github, job.event, job.payload),
  recover: async (job) => (await import("../github/wake.ts")).recover(job.github, job.number(), job.run),
  work: async (job) => {
    (await import("./lean.ts")).runLean();
    return (await import("./work.ts")).workJob(job);
  },
  judge: async (job) => (await import("./judge.ts")).judgeJob(job),
  publish: async (job) => (await import("./publish.ts")).publishJob(job),
};

let mask = masker([]);
try {
  let job = await openJob(Object.keys(JOBS));
  mask = masker(job.secrets);
  if (getInput("app-url")) job = await (await import("./as-app.ts")).asApp(job, getInput("app-url"));
  say(mask((await JOBS[job.name]?.(job)) ?? ""));
} catch (error) {
  fail(mask(explain(error)));
}
