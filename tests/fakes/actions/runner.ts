import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { issueToken } from "../github/access.ts";
import type { Hub } from "../github/hub.ts";
import { ISSUER_PATH } from "../github/oidc.ts";
import { githubContext, oidcClaims, permissionsOf } from "./context.ts";
import { type Contexts, holds, interpolateEach } from "./expressions.ts";
import type { Conclusion, Job } from "./job.ts";
import type { Run } from "./run.ts";
import { type ActionSource, runStep, type StepSetting } from "./steps.ts";
import type { JobSpec } from "./workflow.ts";

export interface RunnerOptions {
  folder: string;
  machine: Record<"secrets" | "vars" | "organizationVars" | "env", Record<string, string>>;
  sources: Record<string, ActionSource>;
  /** Runs a job in place of the processes of its steps. */
  runJob?: typeof runJob;
}

export interface Assignment {
  run: Run;
  key: string;
  spec: JobSpec;
  job: Job;
  contexts: Contexts;
}

const MAX_OUTPUT_BYTES = 1024 * 1024;

/** Makes the job's folders, and gives the variables that Actions sets. Of this process's own, only PATH is among them. */
async function prepareMachine(folder: string, github: Record<string, unknown>, own: Record<string, string>) {
  const [home, temp, workspace] = ["home", "temp", "work"].map((name) => path.join(folder, name)) as [
    string,
    string,
    string,
  ];
  await Promise.all([home, temp, workspace].map((made) => mkdir(made, { recursive: true })));
  const eventPath = path.join(temp, "_event.json");
  await writeFile(eventPath, JSON.stringify(github.event));
  const told = Object.entries({ ...github, workspace, event_path: eventPath, actions: "true" });
  return {
    PATH: process.env.PATH ?? "",
    HOME: home,
    ...own,
    CI: "true",
    ...Object.fromEntries(
      told.flatMap(([name, value]) => (typeof value === "string" ? [[`GITHUB_${name.toUpperCase()}`, value]] : [])),
    ),
    RUNNER_TEMP: temp,
    RUNNER_OS: "Linux",
    RUNNER_ENVIRONMENT: "self-hosted",
  } as Record<string, string>;
}

async function runSteps(
  { run, spec, job }: Assignment,
  { contexts: outer, env: machine, sources }: StepSetting,
): Promise<boolean> {
  const steps: Record<string, object> = {};
  const env = interpolateEach({ ...run.workflow.env, ...spec.env }, outer);
  const contexts = {
    ...outer,
    env,
    steps,
    runner: { os: "Linux", temp: machine.RUNNER_TEMP, environment: "self-hosted" },
  };
  let failed = false;
  for (const step of spec.steps) {
    if (job.killed) break;
    const cancelled = job.stopped.aborted;
    const { secrets: _, ...visibleToIf }: Contexts = contexts;
    const name = step.name ?? `Run ${step.uses ?? step.run!.split("\n")[0]}`;
    let outcome: Conclusion = "skipped";
    let outputs = {};
    if (holds(step.if, visibleToIf, { success: !failed && !cancelled, failure: failed, cancelled })) {
      const result = await runStep(step, { job, contexts, sources, env: { ...machine, ...env } }).catch(
        (error: Error) => {
          job.output.say(`##[error]${error.message}`);
          return { succeeded: false, outputs: {}, exported: {}, paths: [] };
        },
      );
      Object.assign(env, result.exported);
      machine.PATH = [...result.paths.toReversed(), machine.PATH].join(":");
      outputs = result.outputs;
      outcome = result.succeeded ? "success" : job.stopped.aborted && !job.killed ? "cancelled" : "failure";
    }
    const conclusion = outcome === "failure" && step["continue-on-error"] ? "success" : outcome;
    failed ||= conclusion === "failure";
    if (step.id) steps[step.id] = { outputs, outcome, conclusion };
    job.steps.push({ name, conclusion });
  }
  if (!job.killed) keepOutputs(job, interpolateEach(spec.outputs, contexts));
  return !failed;
}

function keepOutputs(job: Job, outputs: Record<string, string>): void {
  if (Buffer.byteLength(Object.values(outputs).join(""), "utf16le") > MAX_OUTPUT_BYTES) {
    throw new Error("Job outputs exceed 1,048,576 bytes.");
  }
  for (const [name, value] of Object.entries(outputs)) {
    if (job.output.mask(value) === value) job.outputs[name] = value;
    else job.output.say(`##[warning]Skip output '${name}' since it may contain secret.`);
  }
}

/** Runs a job on a fresh machine, with tokens that die with it, and says whether its steps succeeded. */
export async function runJob(
  hub: Hub,
  { folder, machine, sources }: RunnerOptions,
  assignment: Assignment,
): Promise<boolean> {
  const { run, key, spec, job } = assignment;
  const github = { ...githubContext(hub, run), job: key };
  job.permissions = permissionsOf(run, spec);
  const bot = { account: hub.account("github-actions[bot]"), job: { id: job.id, runId: run.id, name: job.name } };
  const token = issueToken(hub, { ...bot, permissions: job.permissions });
  const oidcToken = issueToken(hub, { ...bot, permissions: {}, claims: oidcClaims(github, job.id) });
  const secrets = { ...(!run.untrusted && machine.secrets), GITHUB_TOKEN: token };
  for (const secret of [...Object.values(secrets), oidcToken]) job.output.addSecret(secret);

  const jobFolder = path.join(folder, `job-${job.id}`);
  const timeout = setTimeout(() => job.cancel(), spec["timeout-minutes"] * 60_000);
  try {
    const env = await prepareMachine(jobFolder, github, machine.env);
    if (job.permissions["id-token"] === "write") {
      env.ACTIONS_ID_TOKEN_REQUEST_URL = `${hub.url}${ISSUER_PATH}/request?api-version=2.0`;
      env.ACTIONS_ID_TOKEN_REQUEST_TOKEN = oidcToken;
    }
    const contexts = { ...assignment.contexts, github: { ...github, token, workspace: env.GITHUB_WORKSPACE }, secrets };
    return await runSteps(assignment, { job, contexts, env, sources });
  } catch (error) {
    job.output.say(`##[error]${String(error)}`);
    return false;
  } finally {
    clearTimeout(timeout);
    job.endProcesses();
    hub.tokens.delete(token);
    hub.tokens.delete(oidcToken);
    await rm(jobFolder, { recursive: true, force: true, maxRetries: 5 });
  }
}
