import { jobJson, type Run, runJson } from "../../actions/run.ts";
import { found, Refusal } from "../refusal.ts";
import { type Call, ok, page, type Reply, type Routes } from "./route.ts";

const LOG_LINK_SECONDS = 60;

function runOf({ actions, params, need }: Call): Run {
  need("actions", "read");
  return found(actions.runs.find(({ id }) => id === params.run_id));
}

function listRuns(call: Call, runs: Run[]): Reply {
  const { actor, branch, event, status, head_sha } = call.params;
  const fits = (wanted: string | undefined, ...values: unknown[]) => !wanted || values.includes(wanted);
  const matching = runs
    .map((run) => runJson(call.hub, run))
    .filter((run) => fits(actor, run.actor.login) && fits(event, run.event) && fits(status, run.status, run.conclusion))
    .filter((run) => fits(branch, run.head_branch) && fits(head_sha, run.head_sha));
  return page(call, matching.reverse(), (workflow_runs) => ({ total_count: matching.length, workflow_runs }));
}

export const actionRoutes: Routes = {
  async "actions.createWorkflowDispatch"({ hub, actions, by, params, body, version, need }) {
    need("actions", "write");
    const alwaysDetailed = version !== "2022-11-28";
    if (alwaysDetailed && "return_run_details" in body)
      throw new Refusal(422, `API version ${version} has no return_run_details.`);
    const { id, url, html_url } = runJson(hub, await actions.dispatch(by, params.workflow_id, body.ref, body.inputs));
    return alwaysDetailed || body.return_run_details
      ? ok({ workflow_run_id: id, run_url: url, html_url })
      : { status: 204 };
  },

  async "actions.getWorkflow"({ actions, params, need }) {
    need("actions", "read");
    const { id, name, path } = await actions.workflow(params.workflow_id);
    return ok({ id, name, path, state: "active" });
  },

  "actions.getRepoVariable"({ actions, params, need }) {
    need("actions_variables", "read");
    return ok({ name: params.name, value: found(actions.machine.vars[params.name]) });
  },

  "actions.listRepoOrganizationVariables"(call) {
    call.need("actions_variables", "read");
    const all = Object.entries(call.actions.machine.organizationVars).map(([name, value]) => ({ name, value }));
    return page(call, all, (variables) => ({ total_count: all.length, variables }));
  },

  "actions.getWorkflowRun": (call) => ok(runJson(call.hub, runOf(call))),

  async "actions.listWorkflowRuns"(call) {
    call.need("actions", "read");
    const { path } = await call.actions.workflow(call.params.workflow_id);
    return listRuns(
      call,
      call.actions.runs.filter((run) => run.workflow.path === path),
    );
  },

  "actions.listWorkflowRunsForRepo"(call) {
    call.need("actions", "read");
    return listRuns(call, call.actions.runs);
  },

  "actions.listJobsForWorkflowRun"(call) {
    const run = runOf(call);
    const all = run.jobs.map((job) => jobJson(call.hub, run, job));
    return page(call, all, (jobs) => ({ total_count: all.length, jobs }));
  },

  "actions.downloadJobLogsForWorkflowRun"({ hub, actions, params, need }) {
    need("actions", "read");
    const job = found(actions.jobs.find(({ id, status }) => id === params.job_id && status === "completed"));
    const bytes = Buffer.from(`\ufeff${job.log.replace(/^(?=.)/gm, `${job.endedAt!.replace("Z", "0000Z")} `)}`);
    return {
      status: 302,
      headers: { location: hub.signedUrl(`/job-logs/${job.id}`, { type: "text/plain", bytes }, LOG_LINK_SECONDS) },
    };
  },
};
