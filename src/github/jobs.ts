import path from "node:path";
import { clip } from "../core/text.ts";
import { GATE_CONTEXT } from "../run/identity.ts";
import type { CheckDetail } from "../view/check.ts";
import { latestCheck, writeCheck } from "./checks.ts";
import { type GitHub, isOwnAccount, statusOf } from "./client.ts";

type JobName = "work" | "judge";

export interface GateStatus {
  state: "pending" | "success" | "failure" | "error";
  description: string;
  detail?: CheckDetail;
}

export const SIGNAL_WORKFLOW = "pdlc-signal.yml";

/** Starts a job of the user's workflow, always from the default branch. */
export async function dispatch(
  { octokit, repo, workflow, defaultBranch }: GitHub,
  job: JobName,
  target: number | string,
  lane?: number,
): Promise<void> {
  await octokit.actions.createWorkflowDispatch({
    ...repo,
    workflow_id: workflow,
    ref: defaultBranch,
    inputs: { job, target: String(target), ...(lane && { lane: String(lane) }) },
  });
}

export interface JobRun {
  id: number;
  /** The workflow's `run-name`, which names the job and its target. */
  title: string;
  /** Null until it has ended. */
  conclusion: string | null;
  createdAt: number;
  url: string;
}

export const RUNS_LISTED = 100;

/** The latest runs of the work and judge jobs, newest first. */
export async function dispatchedRuns({ octokit, repo, workflow }: GitHub, status?: "in_progress"): Promise<JobRun[]> {
  const { data } = await octokit.actions.listWorkflowRuns({
    ...repo,
    workflow_id: workflow,
    event: "workflow_dispatch",
    status,
    per_page: RUNS_LISTED,
  });
  return data.workflow_runs.map(({ id, display_title, conclusion, created_at, html_url }) => ({
    id,
    title: display_title,
    conclusion,
    createdAt: Date.parse(created_at),
    url: html_url,
  }));
}

/** The latest runs of one job, newest first. */
export async function recentRuns(github: GitHub, job: JobName, target: number | string): Promise<JobRun[]> {
  return (await dispatchedRuns(github)).filter(({ title }) => title === `pdlc ${job} ${target}`);
}

/** How many work jobs are running or about to. Those that wake jobs will start count, so the first of a crowd knows. */
export async function jobsAtWork({ octokit, repo, workflow }: GitHub): Promise<number> {
  const { data } = await octokit.actions.listWorkflowRuns({ ...repo, workflow_id: workflow, per_page: 100 });
  const open = data.workflow_runs.filter(({ conclusion }) => !conclusion);
  const working = new Set(open.map((run) => run.display_title).filter((title) => title.startsWith("pdlc work ")));
  // An issue that is opened with its label wakes pdlc twice.
  return working.size + Math.floor(open.filter(({ event }) => event === "issues").length / 2);
}

/** The runs that are queued or under way. In a busy repository, a long one is no longer among the latest. */
export async function liveRuns(github: GitHub): Promise<JobRun[]> {
  const latest = await dispatchedRuns(github);
  const long = latest.length < RUNS_LISTED ? [] : await dispatchedRuns(github, "in_progress");
  return [...latest, ...long].filter(({ conclusion }) => conclusion === null);
}

/** A lease is `<run id>.<attempt>`, and holds while that attempt is running. */
export async function isRunning({ octokit, repo }: GitHub, lease: string): Promise<boolean> {
  const [id, attempt] = lease.split(".").map(Number);
  if (!id) return false;
  try {
    const { data } = await octokit.actions.getWorkflowRun({ ...repo, run_id: id });
    return data.status !== "completed" && data.run_attempt === attempt;
  } catch (error) {
    if (statusOf(error) === 404) return false;
    throw error;
  }
}

export function isOwnWorkflow({ workflow }: GitHub, file: string): boolean {
  return [workflow, SIGNAL_WORKFLOW].includes(path.posix.basename(file.split("@")[0] ?? ""));
}

/** One mechanism for each mode, since a status and a check run of one name would both have to pass. */
export async function setGate(github: GitHub, sha: string, status: GateStatus, url?: string): Promise<void> {
  const { octokit, repo, app } = github;
  const { state, description } = status;
  // GitHub refuses a description with a character of four bytes.
  const plain = clip(description.replace(/[^\0-\uffff]|\s+/gu, " "), 140);
  if (app?.hold && state === "pending") return app.hold(sha, plain, url);
  if (app) return writeCheck(github, sha, { ...status, description: plain }, url);
  await octokit.repos.createCommitStatus({
    ...repo,
    sha,
    context: GATE_CONTEXT,
    state,
    description: plain,
    ...(url && { target_url: url }),
  });
}

export async function gateStateOf(github: GitHub, sha: string): Promise<string | undefined> {
  const { octokit, repo, app } = github;
  if (app) return (await latestCheck(github, sha))?.state;
  const { data } = await octokit.repos.getCombinedStatusForRef({ ...repo, ref: sha, per_page: 100 });
  return data.statuses.find(({ context }) => context === GATE_CONTEXT)?.state;
}

/** Only for advice: a person's status is left out, but without the App any workflow can post one as pdlc does. */
export async function hasPassedGate(github: GitHub, sha: string): Promise<boolean> {
  const { octokit, repo, app } = github;
  if (app) return (await gateStateOf(github, sha)) === "success";
  const { data } = await octokit.repos.listCommitStatusesForRef({ ...repo, ref: sha, per_page: 100 });
  const newest = data.find(({ context, creator }) => context === GATE_CONTEXT && isOwnAccount(github, creator?.login));
  return newest?.state === "success";
}
