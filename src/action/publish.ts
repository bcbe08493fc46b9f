import { getInput } from "@actions/core";
import { explain } from "../core/errors.ts";
import { keepResults } from "../log/results.ts";
import { announce } from "../worker/announce.ts";
import { unpackEvidence } from "../worker/evidence.ts";
import type { Job } from "./job.ts";
import { say } from "./output.ts";
import { withSite } from "./site.ts";

export function publishJob(job: Job): Promise<string> {
  const evidence = unpackEvidence(getInput("evidence"), job.commit());
  return withSite(job, async (site) => {
    const { state, description } = await announce(site, site.store, evidence, job.run.url);
    // They only save time, and a crowd has no push to spare.
    const results = site.turnstile?.isCrowded ? [] : evidence.results;
    await keepResults(site.records, site.remote, results).catch((error: unknown) =>
      say(`The test results were not kept: ${explain(error)}`),
    );
    return `pdlc/gate is ${state}: ${description}`;
  });
}
