import { unique } from "../core/lists.ts";
import { parseCommand } from "../run/commands.ts";
import { LABEL } from "../run/identity.ts";
import { type AccessLookup, accessLookup } from "./authority.ts";
import type { GitHub } from "./client.ts";
import { listComments } from "./comments.ts";
import { isGone } from "./issue-links.ts";
import { dispatchedRuns, gateStateOf, type JobRun, RUNS_LISTED } from "./jobs.ts";
import { labelling } from "./origin.ts";
import { closedPulls, openPulls, type Pull } from "./pulls.ts";

/** Long enough to outlast a sweep that GitHub skips. */
const RECENT_MS = 3 * 24 * 3_600_000;

/**
 * The jobs that make good whatever was lost: a delivery, a job, or a pull request whose conflicts kept its workflows
 * from running. `logs` are the runs that have one.
 */
export async function undone(github: GitHub, logs: readonly number[]): Promise<{ work: number[]; judge: string[] }> {
  const { octokit, repo } = github;
  const [pulls, closed, jobs, labelled] = await Promise.all([
    openPulls(github),
    closedPulls(github, github.clock.now() - RECENT_MS),
    dispatchedRuns(github),
    octokit.paginate(octokit.issues.listForRepo, { ...repo, labels: LABEL, state: "open", per_page: 100 }),
  ]);
  const access = accessLookup(github);
  const work: number[] = [];
  const judge: string[] = [];
  for (const pull of pulls) {
    const gate = await gateStateOf(github, pull.head);
    const isWorkers = pull.isOwn && logs.includes(pull.run);
    const hasRun = isWorkers || !pull.isOwn;
    if ((isWorkers && gate !== "success") || (hasRun && (await isUnheard(github, pull, jobs, access))))
      work.push(pull.run);
    // A publish job can die between the verdict and all that should follow it.
    const isCutShort = gate !== "error" && hasFailed(jobs.find(({ title }) => title === `pdlc judge ${pull.head}`));
    if (isWorkers ? gate === "success" && isCutShort : gate === undefined || gate === "pending" || isCutShort)
      judge.push(pull.head);
  }
  for (const pull of closed.filter(({ isOwn, run }) => !isOwn || logs.includes(run))) {
    if (await isUnheard(github, pull, jobs, access)) work.push(pull.run);
  }
  for (const issue of labelled.filter(
    ({ number, pull_request }) => !pull_request && !pulls.some(({ run }) => run === number),
  )) {
    if (logs.includes(issue.number) || (await labelling(github, issue, access))) work.push(issue.number);
  }
  return { work: unique(work), judge: unique(judge) };
}

function hasFailed(job: JobRun | undefined): boolean {
  return job !== undefined && job.conclusion !== null && job.conclusion !== "success";
}

/** Whether the last work job died, or a maintainer has spoken since it began. A job hears all that came before it. */
async function isUnheard(github: GitHub, pull: Pull, jobs: readonly JobRun[], access: AccessLookup): Promise<boolean> {
  const { octokit, repo } = github;
  const last = jobs.find(({ title }) => title === `pdlc work ${pull.run}`);
  if (hasFailed(last)) return true;
  // What is older than every listed job was an earlier sweep's to find.
  const since = (last ?? jobs[RUNS_LISTED - 1])?.createdAt ?? 0;
  if (!pull.isOwn && pull.updatedAt < since) return false;
  const threads = await Promise.all(
    unique([pull.run, pull.number]).map((thread) =>
      listComments(github, thread).catch((error: unknown) => {
        if (isGone(error)) return [];
        throw error;
      }),
    ),
  );
  const reviews = pull.isOwn
    ? await octokit.paginate(octokit.pulls.listReviews, { ...repo, pull_number: pull.number, per_page: 100 })
    : [];
  const said = [
    ...threads.flat().filter(({ body }) => !["help", "unknown", undefined].includes(parseCommand(body)?.name)),
    ...reviews.flatMap(({ state, user, submitted_at: at = "" }) =>
      state === "CHANGES_REQUESTED" ? { author: user?.login, at: Date.parse(at) } : [],
    ),
  ];
  for (const { author, at } of said) if (at >= since && (await access(author)) !== "none") return true;
  return false;
}
