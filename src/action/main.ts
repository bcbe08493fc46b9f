import { explain } from "../core/errors.ts";
import { masker } from "../core/mask.ts";
import { type Given, type Job, readJob } from "./job.ts";
import { fail, say } from "./output.ts";

async function signIn(given: Given): Promise<Job> {
  return (await import("./sign-in.ts")).signIn(given);
}

function signedIn(run: (job: Job) => Promise<string>): (given: Given) => Promise<string> {
  return (given) => signIn(given).then(run);
}

// Each job loads only what it needs.
const JOBS: Record<string, (given: Given) => Promise<string>> = {
  wake: signedIn(async (job) => (await import("../github/wake.ts")).wake(job.github, job.event, job.payload)),
  recover: signedIn(async (job) => (await import("../github/wake.ts")).recover(job.github, job.number(), job.run)),
  work: async (given) => (await import("./start-work.ts")).startWork(given, () => signIn(given)),
  judge: signedIn(async (job) => (await import("./judge.ts")).judgeJob(job)),
  publish: signedIn(async (job) => (await import("./publish.ts")).publishJob(job)),
};

let mask = masker([]);

async function main(): Promise<void> {
  const given = readJob(Object.keys(JOBS));
  mask = masker(given.secrets);
  say(mask((await JOBS[given.name]?.(given)) ?? ""));
}

main().catch((error: unknown) => fail(mask(explain(error))));
