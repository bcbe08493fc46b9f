import { LIMITS } from "../core/limits.ts";
import { unique } from "../core/lists.ts";
import { clip, clipMiddle } from "../core/text.ts";
import { pressOfKey } from "../run/buttons.ts";
import { type Command, parseCommand } from "../run/commands.ts";
import type { Request, RunEvent } from "../run/events.ts";
import { latest, pullOf } from "../run/history.ts";
import { branchOf } from "../run/names.ts";
import type { News } from "../run/news.ts";
import type { RunState } from "../run/state.ts";
import type { AccessLookup } from "./authority.ts";
import type { GitHub } from "./client.ts";
import { type IssueComment, keyOfPost, listComments } from "./comments.ts";
import { isOwnWorkflow } from "./jobs.ts";
import { findPull, getPull } from "./pulls.ts";

const LOG_TAIL = 6000;
const FAILED = ["failure", "timed_out"];

/** Rereads everything that the log does not yet hold, so that a lost, doubled or late delivery does no harm. */
export async function listen(github: GitHub, state: RunState, access: AccessLookup): Promise<News> {
  const number = pullOf(state);
  const takesFeedback = number !== undefined && state.origin.kind === "issue" && state.pullState === "open";
  const [commands, pull, reviews, ci] = await Promise.all([
    newCommands(github, state, access),
    number === undefined ? undefined : getPull(github, number),
    takesFeedback ? changeRequests(github, state, number, access) : [],
    takesFeedback && state.finished && state.head ? ownCi(github, state, state.head) : undefined,
  ]);
  const changed = pull && (pull.state !== state.pullState || pull.base !== state.base);
  return {
    commands,
    requests: [...reviews, ...(ci?.requests ?? [])],
    events: [
      ...(changed ? [{ type: "pull.changed", state: pull.state, base: pull.base } as const] : []),
      ...(ci?.events ?? []),
    ],
  };
}

async function newCommands(github: GitHub, state: RunState, access: AccessLookup): Promise<Command[]> {
  // A job that died may have opened the pull request without logging it.
  const mayHavePull = state.steps.some(({ step }) => step.kind === "pull");
  const pull = pullOf(state) ?? (mayHavePull ? await findPull(github, branchOf(state), state.startedAt) : undefined);
  const threads = unique([state.origin.number, pull ?? state.origin.number]);
  const first = await commandsOn(github, threads, state, access);
  const newest = first.at(-1);
  if (!newest || threads.length === 1) return first;
  // Two threads are never read at one moment, so the one that was read first may since have gained an older command.
  return (await commandsOn(github, threads, state, access)).filter(({ id }) => id <= newest.id);
}

async function commandsOn(
  github: GitHub,
  threads: number[],
  state: RunState,
  access: AccessLookup,
): Promise<Command[]> {
  const comments = (await Promise.all(threads.map((thread) => listComments(github, thread)))).flat();
  const handled = new Set(state.commands.map(({ id }) => id));
  const commands: Command[] = [];
  for (const { id, thread, author, body, at } of withPresses(
    github,
    comments.sort((one, other) => one.id - other.id),
  )) {
    if (!author || author === github.login || handled.has(id) || at < state.origin.since) continue;
    const command = parseCommand(body);
    // The wake job answers these two, and anyone without write access.
    if (!command || command.name === "unknown" || command.name === "help") continue;
    const level = await access(author);
    if (level !== "none") commands.push({ ...command, id, thread, at, by: author, isAdmin: level === "admin" });
  }
  return commands;
}

/** Puts in place of the App's record of a pressed button the command that it stands for, once for each press. */
function withPresses(github: GitHub, comments: IssueComment[]): IssueComment[] {
  const seen = new Set<string>();
  return comments.map((comment) => {
    const isApps = github.app && comment.author === github.login;
    const key = (isApps && keyOfPost(github, comment.author, comment.body)) || "";
    const press = seen.has(key) ? undefined : pressOfKey(key);
    seen.add(key);
    return press ? { ...comment, author: press.by, body: `/pdlc ${press.name}` } : comment;
  });
}

/** Reviews in which a maintainer requests changes, each with its inline comments. */
async function changeRequests(
  github: GitHub,
  state: RunState,
  number: number,
  access: AccessLookup,
): Promise<Request[]> {
  const { octokit } = github;
  const where = { ...github.repo, pull_number: number, per_page: 100 };
  const requests: Request[] = [];
  for (const { id, user, body, state: verdict } of await octokit.paginate(octokit.pulls.listReviews, where)) {
    const key = `review:${id}`;
    if (
      verdict !== "CHANGES_REQUESTED" ||
      !user ||
      state.requests.some((one) => one.key === key) ||
      (await access(user.login)) === "none"
    )
      continue;
    const inline = (await octokit.paginate(octokit.pulls.listReviewComments, where)).filter(
      (comment) => comment.pull_request_review_id === id,
    );
    const points = inline.map(
      (comment) => `${comment.path}:${comment.line ?? comment.original_line ?? 1}: ${comment.body}`,
    );
    const text = clip([body, ...points].filter(Boolean).join("\n\n"), LIMITS.feedbackCharacters);
    requests.push({
      key,
      kind: "feedback",
      by: user.login,
      text,
      threads: unique(inline.map((comment) => comment.in_reply_to_id ?? comment.id)),
    });
  }
  return requests;
}

/** What the repository's own CI makes of the finished work. */
async function ownCi(
  github: GitHub,
  state: RunState,
  head: string,
): Promise<{ events: RunEvent[]; requests: Request[] }> {
  const { data } = await github.octokit.actions.listWorkflowRunsForRepo({
    ...github.repo,
    head_sha: head,
    per_page: 100,
  });
  // The list is newest first, and only each workflow's newest run counts.
  const runs = data.workflow_runs.filter(
    (run, index, all) => !isOwnWorkflow(github, run.path) && all.findIndex(({ path }) => path === run.path) === index,
  );
  const failed = runs.filter(({ conclusion }) => FAILED.includes(conclusion ?? ""));
  const isHeld = runs.some(({ conclusion, status }) => [conclusion, status].includes("action_required"));
  const isRunning = runs.some(({ status }) => status !== "completed");
  const seen =
    runs.length === 0
      ? "none"
      : failed.length > 0
        ? "failed"
        : isHeld
          ? "needs-approval"
          : isRunning
            ? "running"
            : "passed";
  // Where there is no CI, its absence is not worth a push.
  const known = state.ci?.head === head ? state.ci.state : !latest(state, "branch")?.outcome.hasCi && "none";
  if (known === seen) return { events: [], requests: [] };
  const logs = await Promise.all(failed.map((run) => failureLog(github, run.id)));
  const text = clip(
    `The repository's CI failed on the head commit.\n\n${logs.join("\n\n")}`,
    LIMITS.feedbackCharacters,
  );
  return {
    events: [{ type: "ci.seen", head, state: seen }],
    requests: failed.length > 0 ? [{ key: `ci:${head}`, kind: "ci", by: "CI", text }] : [],
  };
}

async function failureLog({ octokit, repo }: GitHub, run: number): Promise<string> {
  const { data } = await octokit.actions.listJobsForWorkflowRun({ ...repo, run_id: run, per_page: 100 });
  const failed = data.jobs.filter(({ conclusion }) => FAILED.includes(conclusion ?? "")).slice(0, 3);
  const logs = failed.map(async ({ id, name }) => {
    const log = await octokit.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: id }).then(
      (response) => String(response.data).replace(/^\S+Z /gm, ""),
      () => "Its log could not be read.",
    );
    // What follows the last error is the runner cleaning up.
    const end = log.indexOf("\n", log.lastIndexOf("##[error]"));
    return `Job ${name}:\n${clipMiddle(log.includes("##[error]") && end > 0 ? log.slice(0, end).slice(-LOG_TAIL) : log, LOG_TAIL)}`;
  });
  return (await Promise.all(logs)).join("\n\n");
}
