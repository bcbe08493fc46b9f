import { messageOf } from "../core/errors.ts";
import { parseCommand } from "../run/commands.ts";
import { LABEL, RUNS_PREFIX, runOfBranch } from "../run/identity.ts";
import {
  gaveUpText,
  helpText,
  NOT_ALLOWED_TO_COMMAND,
  NOT_ALLOWED_TO_START,
  unknownCommandText,
} from "../view/help.ts";
import { accessOf } from "./authority.ts";
import { type GitHub, statusOf } from "./client.ts";
import { ensureComment, postComment } from "./comments.ts";
import { linked } from "./issue-links.ts";
import { dispatch, isOwnWorkflow, recentRuns, setGate } from "./jobs.ts";
import { getPull, openPulls, type Pull } from "./pulls.ts";
import { undone } from "./sweep.ts";

/** The parts of GitHub's payloads that a wake-up reads. */
export interface Payload {
  action?: string;
  sender?: { login: string };
  label?: { name: string };
  issue?: { number: number; state?: string; updated_at?: string; labels?: { name: string }[]; pull_request?: object };
  comment?: { id: number; body: string };
  workflow_run?: {
    path: string;
    event: string;
    head_sha: string;
    head_branch: string | null;
    head_repository: { id: number } | null;
    repository: { id: number };
  };
}

const RESTARTS = 3;
const TWIN_MS = 2000;

/** Turns an event into the jobs that it calls for, and says what it did. It carries nothing else over: jobs reread it all. */
export async function wake(github: GitHub, event: string, payload: Payload): Promise<string> {
  if (event === "schedule") return sweep(github);
  if (event === "workflow_run" && payload.workflow_run) return onWorkflowRun(github, payload.workflow_run);
  if (payload.sender?.login === github.login) return "Ignored pdlc's own event.";
  if (event === "issues") return onIssue(github, payload);
  return event === "issue_comment" && payload.action === "created"
    ? onComment(github, payload)
    : "Nothing to do for this event.";
}

async function onIssue(github: GitHub, { action, issue, label, sender }: Payload): Promise<string> {
  if (issue && (action === "closed" || action === "reopened")) return onPrerequisite(github, issue.number);
  const labels = action === "labeled" ? [label] : action === "opened" ? (issue?.labels ?? []) : [];
  if (!issue || !labels.some((one) => one?.name.toLowerCase() === LABEL)) return "The pdlc label was not added.";
  const isAllowed = (await accessOf(github, sender?.login)) !== "none";
  const { status } = await github.octokit.reactions
    .createForIssue({
      ...github.repo,
      issue_number: issue.number,
      content: isAllowed ? "eyes" : "confused",
    })
    .catch(unlessLocked);
  // Only one of `opened` and `labeled` gets to create the reaction, so only one answers or starts a job.
  if (isAllowed && status !== 201 && (await isStartedSince(github, issue.number, Date.parse(issue.updated_at ?? ""))))
    return "Work has already started.";
  if (isAllowed) return startWork(github, issue.number);
  if (status === 201) await postComment(github, issue.number, "not-started", NOT_ALLOWED_TO_START);
  return "The label was added without write access.";
}

/** A job that was started after the label was added will see it. The other wake-up may be about to start one. */
async function isStartedSince(github: GitHub, run: number, since: number): Promise<boolean> {
  await github.clock.sleep(TWIN_MS);
  const runs = await recentRuns(github, "work", run).catch(() => []);
  return runs.some(({ conclusion, createdAt }) => conclusion === null && createdAt >= since);
}

/** An issue that others are blocked by was closed or reopened. It need not be one of pdlc's. */
async function onPrerequisite(github: GitHub, number: number): Promise<string> {
  const done: string[] = [];
  for (const blocked of (await linked(github, number, "listDependenciesBlocking")) ?? []) {
    for (const run of await knownRuns(github, blocked)) done.push(await startWork(github, run));
  }
  return done.join(" ") || "No run builds on that issue.";
}

/** A locked issue takes no reactions, which is no reason to leave the work undone. */
function unlessLocked(error: unknown): { status: number } {
  if (statusOf(error) === 403 && /lock/i.test(messageOf(error))) return { status: 403 };
  throw error;
}

async function onComment(github: GitHub, { issue, comment, sender }: Payload): Promise<string> {
  const command = comment && parseCommand(comment.body);
  if (!issue || !comment || !command) return "The comment holds no command.";
  const isAllowed = (await accessOf(github, sender?.login)) !== "none";
  const content = isAllowed && command.name !== "unknown" ? "eyes" : "confused";
  const { status } = await github.octokit.reactions
    .createForIssueComment({
      ...github.repo,
      comment_id: comment.id,
      content,
    })
    .catch(unlessLocked);
  if (!isAllowed) {
    // Once for each thread, so that nobody can make pdlc flood one.
    await ensureComment(github, issue.number, "not-allowed", NOT_ALLOWED_TO_COMMAND);
    return "The command was given without write access.";
  }
  if (command.name === "help" || command.name === "unknown") {
    const reply = command.name === "unknown" ? unknownCommandText(command.suggestion) : helpText();
    if (status === 201) await postComment(github, issue.number, `reply-${comment.id}`, reply);
    return "Answered the comment.";
  }
  return startWork(
    github,
    issue.pull_request ? (await getPull(github, issue.number)).run || issue.number : issue.number,
  );
}

async function onWorkflowRun(github: GitHub, run: NonNullable<Payload["workflow_run"]>): Promise<string> {
  if (run.event === "merge_group")
    return isOwnWorkflow(github, run.path) ? startJudge(github, run.head_sha) : "Nothing to do for this run.";
  const issue = run.head_repository?.id === run.repository.id ? runOfBranch(run.head_branch ?? "") : undefined;
  // A review or the repository's own CI changes no verdict; on pdlc's pull request it may be work.
  if (!isOwnWorkflow(github, run.path) || run.event === "pull_request_review")
    return issue ? startWork(github, issue) : "Nothing to do for this run.";
  return onCommit(github, run.head_sha, issue);
}

/** A pull request on this commit was opened, pushed to, retargeted or closed. */
async function onCommit(github: GitHub, commit: string, issue: number | undefined): Promise<string> {
  const pulls = (await openPulls(github)).filter(({ head }) => head === commit);
  const runs = await knownRuns(github, issue);
  const isWorkers = (pull: Pull): boolean => pull.isOwn && runs.includes(pull.run);
  const done = await Promise.all([
    ...runs.map((run) => startWork(github, run)),
    ...(pulls.every(isWorkers) ? [] : [startJudge(github, commit)]),
  ]);
  return done.join(" ") || "No open pull request is on that commit.";
}

export async function startWork(github: GitHub, run: number): Promise<string> {
  await dispatch(github, "work", run);
  return `Started work on ${run}.`;
}

/** An older verdict on the same commit must not stand while it is judged for another base or pull request. */
export async function startJudge(github: GitHub, commit: string): Promise<string> {
  await setGate(github, commit, { state: "pending", description: "The gate is judging this commit" });
  await dispatch(github, "judge", commit);
  return `Started the judge on ${commit}.`;
}

/** The runs that have a log: all of them, or that of one issue. */
async function knownRuns({ octokit, repo }: GitHub, only: number | undefined | "all"): Promise<number[]> {
  if (!only) return [];
  const ref = `${RUNS_PREFIX.slice("refs/".length)}${only === "all" ? "" : only}`;
  const { data } = await octokit.git.listMatchingRefs({ ...repo, ref });
  return data.map((one) => Number(one.ref.slice(RUNS_PREFIX.length))).filter((run) => only === "all" || run === only);
}

async function sweep(github: GitHub): Promise<string> {
  const { work, judge } = await undone(github, await knownRuns(github, "all"));
  const done: string[] = [];
  for (const run of work) done.push(await startWork(github, run));
  for (const commit of judge) done.push(await startJudge(github, commit));
  return done.join(" ") || "Nothing was left undone.";
}

/** Restarts a work job that died, a bounded number of times running. */
export async function recover(github: GitHub, run: number, thisRun: { id: number; url: string }): Promise<string> {
  const earlier = (await recentRuns(github, "work", run)).filter(
    ({ id, conclusion }) => id !== thisRun.id && ["success", "failure"].includes(conclusion ?? ""),
  );
  const lastSuccess = earlier.findIndex(({ conclusion }) => conclusion === "success");
  const deaths = 1 + (lastSuccess === -1 ? earlier.length : lastSuccess);
  if (deaths <= RESTARTS) return startWork(github, run);
  await ensureComment(github, run, `gave-up-${thisRun.id}`, gaveUpText(deaths, thisRun.url));
  return `Gave up after ${deaths} failed jobs.`;
}
