// GitHub cannot create a comment or a review only if it is absent, so the jobs of one run take turns at writing.
import type { Clock } from "../core/clock.ts";
import type { GitHub } from "../github/client.ts";
import { type JobRun, liveRuns } from "../github/jobs.ts";
import type { RunState } from "../run/state.ts";

const POLL_MS = 3000;

/** The live jobs that may write on a run's threads: its leads, and the publish jobs whose verdicts are in its log. */
async function writers(github: GitHub, state: RunState): Promise<{ leads: JobRun[]; publishers: JobRun[] }> {
  const live = await liveRuns(github);
  // A person may spell the target in a way that the workflow's concurrency group takes for another.
  const lead = new RegExp(`^pdlc work\\s+#?${state.origin.number}\\s*$`);
  return {
    leads: live.filter(({ title }) => lead.test(title)),
    publishers: live.filter(({ url }) => state.verdicts.some((verdict) => verdict.url === url)),
  };
}

/**
 * Whether a publish job that has logged its verdict may write. Any job that starts later finds that verdict, and so
 * holds back.
 */
export async function isAlone(github: GitHub, state: RunState, ownUrl: string): Promise<boolean> {
  const { leads, publishers } = await writers(github, state);
  return leads.length === 0 && publishers.every(({ url }) => url === ownUrl);
}

/** A lead waits for older leads and for publish jobs. None of those waits for it. */
export function turnTaker(github: GitHub, clock: Clock, lease: string): (state: RunState) => Promise<boolean> {
  const ownId = Number.parseInt(lease, 10);
  let verdictsSeen: number | undefined;
  return async (state) => {
    if (verdictsSeen === state.verdicts.length) return true;
    const { leads, publishers } = await writers(github, state);
    if (publishers.length > 0 || leads.some(({ id }) => id < ownId)) await clock.sleep(POLL_MS);
    else verdictsSeen = state.verdicts.length;
    return false;
  };
}
