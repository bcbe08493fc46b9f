import { type Hub, now } from "../github/hub.ts";
import { nodeId, repositoryJson, userJson } from "../github/json.ts";
import type { HubEvent } from "../github/model.ts";
import type { Conclusion, Job } from "./job.ts";
import type { Workflow } from "./workflow.ts";

/** One run of a workflow. */
export class Run {
  readonly id: number;
  readonly number: number;
  readonly workflow: Workflow;
  readonly event: HubEvent;
  readonly headBranch: string;
  readonly headSha: string;
  readonly createdAt = now();
  readonly jobs: Job[] = [];
  title: string;
  attempt = 1;
  status: Job["status"] = "queued";
  conclusion?: Conclusion | "action_required" | "startup_failure";
  readonly #stop = new AbortController();

  constructor(id: number, number: number, workflow: Workflow, event: HubEvent) {
    this.id = id;
    this.number = number;
    this.workflow = workflow;
    this.event = event;
    this.headBranch = event.pull?.head ?? event.ref.replace(/^refs\/\w+\//, "");
    this.headSha = event.pull?.headSha ?? event.sha;
    this.title = event.pull?.title ?? event.payload.issue?.title ?? workflow.name;
  }

  get stopped(): AbortSignal {
    return this.#stop.signal;
  }

  /** A fork's or Dependabot's run gets a token that only reads, and no secrets. */
  get untrusted(): boolean {
    const { name, pull, by } = this.event;
    return (
      pull?.fork !== undefined || (by.account.login === "dependabot[bot]" && (pull !== undefined || name === "push"))
    );
  }

  /** Jobs that have not started yet still do if their `if` allows it, as with `always()`. */
  cancel(): void {
    this.#stop.abort();
    for (const job of this.jobs) job.cancel();
  }
}

export function runJson(hub: Hub, run: Run) {
  const { workflow, event } = run;
  const repo = { id: repositoryJson(hub).id, name: hub.repo, url: hub.repoApiUrl };
  const fork = event.pull?.fork;
  const pulls = hub.pulls.filter(
    (pull) => !fork && !pull.fork && pull.state === "open" && pull.head === run.headBranch,
  );
  return {
    id: run.id,
    node_id: nodeId("WFR", run.id),
    // Where `run-name` is set, GitHub gives it as the name too.
    name: workflow["run-name"] ? run.title : workflow.name,
    display_title: run.title,
    path: workflow.path,
    workflow_id: workflow.id,
    run_number: run.number,
    run_attempt: run.attempt,
    event: event.name,
    status: run.status === "queued" && run.jobs.some(({ status }) => status === "pending") ? "pending" : run.status,
    conclusion: run.conclusion ?? null,
    head_branch: run.headBranch,
    head_sha: run.headSha,
    pull_requests: pulls.map((pull) => ({
      id: pull.pullId,
      number: pull.number,
      url: `${hub.repoApiUrl}/pulls/${pull.number}`,
      head: { ref: pull.head, sha: pull.headSha, repo },
      base: { ref: pull.base, sha: pull.baseSha, repo },
    })),
    actor: userJson(hub, event.by.account),
    triggering_actor: userJson(hub, event.by.account),
    repository: repositoryJson(hub),
    head_repository: repositoryJson(hub, fork),
    url: `${hub.repoApiUrl}/actions/runs/${run.id}`,
    html_url: `${hub.htmlUrl}/actions/runs/${run.id}`,
    created_at: run.createdAt,
    run_started_at: run.createdAt,
    updated_at: seconds(run.jobs.at(-1)?.endedAt) ?? run.createdAt,
  };
}

function seconds(time: string | undefined): string | null {
  return time?.replace(/\.\d+Z$/, "Z") ?? null;
}

export function jobJson(hub: Hub, run: Run, job: Job) {
  return {
    id: job.id,
    node_id: nodeId("CR", job.id),
    run_id: run.id,
    run_attempt: run.attempt,
    workflow_name: job.workflow,
    name: job.name,
    status: job.status,
    conclusion: job.conclusion ?? null,
    head_branch: run.headBranch,
    head_sha: run.headSha,
    started_at: seconds(job.startedAt) ?? run.createdAt,
    completed_at: seconds(job.endedAt),
    html_url: `${hub.htmlUrl}/actions/runs/${run.id}/job/${job.id}`,
    steps: job.steps.map((step, index) => ({ ...step, number: index + 1, status: "completed" })),
  };
}
