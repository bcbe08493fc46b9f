import type { Hub } from "../github/hub.ts";
import type { Caller, HubEvent } from "../github/model.ts";
import { change } from "../github/queue.ts";
import { found, Refusal } from "../github/refusal.ts";
import { Groups } from "./concurrency.ts";
import { githubContext, inputsContext } from "./context.ts";
import { type Contexts, holds, interpolate } from "./expressions.ts";
import { type Conclusion, Job } from "./job.ts";
import { Run, runJson } from "./run.ts";
import { type RunnerOptions, runJob } from "./runner.ts";
import { dispatchInputs, effectOf, listensFor } from "./triggers.ts";
import { type Workflow, Workflows } from "./workflow.ts";

/** Only a job of these events can satisfy a required check. */
const CHECKED_EVENTS = ["push", "pull_request", "pull_request_review", "merge_group"];
const SKIP_CI = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]/i;

/** Turns events into workflow runs, and runs their jobs in order. */
export class Actions {
  readonly runs: Run[] = [];
  readonly jobs: Job[] = [];
  readonly #hub: Hub;
  readonly #options: RunnerOptions;
  readonly #workflows: Workflows;
  readonly #groups = new Groups();
  readonly #busy = new Set<Promise<unknown>>();
  #stopped = false;

  constructor(hub: Hub, options: RunnerOptions) {
    this.#hub = hub;
    this.#options = options;
    this.#workflows = new Workflows(hub);
    hub.listeners.push((event) => this.#hear(event));
  }

  get machine(): RunnerOptions["machine"] {
    return this.#options.machine;
  }

  get idle(): boolean {
    return this.#busy.size === 0;
  }

  /** Waits until no run is queued or running. Too many new runs on the way are taken for a loop. */
  async settle({ maxRuns = 60 } = {}): Promise<void> {
    await this.#hub.inTurn(() => {});
    const before = this.runs.length;
    while (!this.idle) {
      await Promise.race(this.#busy);
      if (this.runs.length - before <= maxRuns) continue;
      await this.stop();
      const newest = this.runs.slice(-8).map((run) => `${run.title} (${run.event.name})`);
      throw new Error(`Workflows started more than ${maxRuns} runs without settling. The newest: ${newest.join(", ")}`);
    }
    if (this.#hub.crashes.length > 0) throw this.#hub.crashes[0];
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const job of this.jobs) job.kill();
    while (!this.idle) await Promise.all(this.#busy);
  }

  /** A workflow of the default branch, by file name or id. */
  async workflow(name: string): Promise<Workflow> {
    const all = await this.#workflows.at((await this.#hub.tip())!);
    return found(all.find(({ id, path }) => [String(id), path, path.split("/").at(-1)].includes(name)));
  }

  async dispatch(by: Caller, name: string, refName: string, given: Record<string, unknown> = {}): Promise<Run> {
    const { path } = await this.workflow(name);
    for (const ref of /^refs\/(heads|tags)\//.test(refName)
      ? [refName]
      : [`refs/heads/${refName}`, `refs/tags/${refName}`]) {
      const sha = await this.#hub.bare.resolve(ref);
      if (!sha) continue;
      const workflow = (await this.#workflows.at(sha)).find((candidate) => candidate.path === path);
      const payload = { inputs: dispatchInputs(workflow, given), ref, workflow: path };
      return this.#start(this.#create(workflow!, { name: "workflow_dispatch", by, payload, ref, sha }));
    }
    throw new Refusal(422, `No ref found for: ${refName}`);
  }

  /** Fires every cron line once. `settle` covers it, so nobody needs to wait for this. */
  schedule(): Promise<unknown> {
    const hub = this.#hub;
    const fire = async () => {
      const [ref, sha] = [hub.branchRef(hub.defaultBranch), (await hub.tip())!];
      const by = { account: hub.account(Object.keys(hub.roles)[0] ?? hub.owner) };
      for (const workflow of await this.#workflows.at(sha)) {
        for (const { cron } of workflow.on.schedule?.crons ?? []) {
          this.#start(this.#create(workflow, { name: "schedule", by, payload: { schedule: cron }, ref, sha }));
        }
      }
    };
    return this.track(hub.inTurn(fire));
  }

  approve(headSha: string): void {
    for (const run of this.runs.filter((held) => held.conclusion === "action_required" && held.headSha === headSha)) {
      this.#start(Object.assign(run, { status: "queued", conclusion: undefined, attempt: 2 }));
    }
  }

  async #hear(event: HubEvent): Promise<void> {
    const effect = effectOf(event);
    if (effect === "nothing") return;
    for (const workflow of await this.#workflows.at(event.sha)) {
      if (!(await listensFor(workflow, event)) || (await this.#asksToSkip(event))) continue;
      const run = this.#create(workflow, event);
      if (effect === "starts") this.#start(run);
      else Object.assign(run, { status: "completed", conclusion: "action_required" });
    }
  }

  async #asksToSkip({ name, pull, sha }: HubEvent): Promise<boolean> {
    if (name === "push") return SKIP_CI.test(await this.#hub.bare.text(["log", "-1", "--format=%B", sha]));
    return name === "pull_request" && SKIP_CI.test(pull?.commits.at(-1)?.message ?? "");
  }

  #create(workflow: Workflow, event: HubEvent): Run {
    const number = this.runs.filter((run) => run.workflow.id === workflow.id).length + 1;
    const run = new Run(this.#hub.nextId(), number, workflow, event);
    this.runs.push(run);
    return run;
  }

  /** Makes `settle` wait for something. */
  track(work: Promise<unknown>): Promise<unknown> {
    const tracked = work.catch((error) => this.#hub.crashes.push(error)).finally(() => this.#busy.delete(tracked));
    this.#busy.add(tracked);
    return tracked;
  }

  #start(run: Run): Run {
    void this.track(this.#execute(run));
    return run;
  }

  async #execute(run: Run): Promise<void> {
    const { workflow, event } = run;
    const contexts = {
      github: githubContext(this.#hub, run),
      inputs: inputsContext(run),
      vars: { ...this.machine.organizationVars, ...this.machine.vars },
    };
    try {
      run.title = interpolate(workflow["run-name"] ?? "", contexts).trim() || run.title;
      await this.#groups.within(workflow.concurrency, contexts, run, () => this.#executeJobs(run, contexts));
      const has = (conclusion: Conclusion) => run.jobs.some((job) => job.conclusion === conclusion);
      run.conclusion = run.stopped.aborted
        ? "cancelled"
        : ((["failure", "cancelled", "success"] as const).find(has) ?? "skipped");
    } catch (error) {
      run.conclusion = "startup_failure";
      this.#hub.refusals.push({ route: "workflow", status: 422, message: `${workflow.path}: ${String(error)}` });
    }
    run.status = "completed";
    // Nobody has verified that a run which GITHUB_TOKEN dispatched wakes `workflow_run`, so here it wakes nothing.
    const by = event.name === "workflow_dispatch" ? event.by : { account: event.by.account };
    const { id, name, path } = workflow;
    const payload = { action: "completed", workflow: { id, name, path }, workflow_run: runJson(this.#hub, run) };
    if (this.#stopped) return;
    await change(this.#hub, () => this.#hub.emit({ name: "workflow_run", by, payload, depth: (event.depth ?? 0) + 1 }));
  }

  async #executeJobs(run: Run, contexts: Contexts): Promise<void> {
    const started = new Map<string, Promise<Job>>();
    const ancestors = (key: string): string[] =>
      run.workflow.jobs[key]!.needs.flatMap((need) => [need, ...ancestors(need)]);
    const finished = (key: string): Promise<Job> => {
      if (!started.has(key)) {
        const before = Promise.all(ancestors(key).map(async (need) => [need, await finished(need)] as const));
        started.set(
          key,
          before.then((jobs) => this.#executeJob(run, key, new Map(jobs), contexts)),
        );
      }
      return started.get(key)!;
    };
    const results = await Promise.allSettled(Object.keys(run.workflow.jobs).map(finished));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  async #executeJob(run: Run, key: string, before: Map<string, Job>, outer: Contexts): Promise<Job> {
    const spec = run.workflow.jobs[key]!;
    const needs = spec.needs.map((need) => [
      need,
      { result: before.get(need)!.conclusion, outputs: before.get(need)!.outputs },
    ]);
    const contexts = { ...outer, needs: Object.fromEntries(needs) };
    const results = [...before.values()].map(({ conclusion }) => conclusion);
    const cancelled = run.stopped.aborted;
    const success = !cancelled && results.every((result) => result === "success");
    const wanted =
      !this.#stopped && holds(spec.if, contexts, { success, failure: results.includes("failure"), cancelled });

    const job = new Job(this.#hub.nextId(), run.id, run.workflow.name, interpolate(spec.name ?? key, contexts));
    const check: Hub["checks"][number] = { sha: run.headSha, name: job.name };
    run.jobs.push(job);
    if (CHECKED_EVENTS.includes(run.event.name)) this.#hub.checks.push(check);
    let succeeded = false;
    if (wanted) {
      this.jobs.push(job);
      await this.#groups.within(spec.concurrency, contexts, job, async () => {
        run.status = job.status = "in_progress";
        job.startedAt = new Date().toISOString();
        succeeded = await (this.#options.runJob ?? runJob)(this.#hub, this.#options, { run, key, spec, job, contexts });
      });
    }
    const ending = job.killed ? "failure" : job.stopped.aborted ? "cancelled" : succeeded ? "success" : "failure";
    check.conclusion = job.conclusion = wanted ? ending : "skipped";
    return Object.assign(job, { status: "completed", endedAt: new Date().toISOString() });
  }
}
