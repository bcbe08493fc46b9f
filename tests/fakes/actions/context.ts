// What a run's expressions and processes are told.
import type { Hub } from "../github/hub.ts";
import { repositoryJson, userJson } from "../github/json.ts";
import type { Permissions } from "../github/model.ts";
import type { Run } from "./run.ts";
import { type JobSpec, SCOPES } from "./workflow.ts";

/** The `github` context. Each of its strings is also a GITHUB_* variable. */
export function githubContext(hub: Hub, run: Run) {
  const { name, payload, by, ref, sha, pull } = run.event;
  const repository = repositoryJson(hub);
  return {
    event: { ...payload, repository, sender: userJson(hub, by.account) },
    event_name: name,
    actor: by.account.login,
    actor_id: String(by.account.id),
    triggering_actor: by.account.login,
    server_url: hub.url,
    api_url: hub.apiUrl,
    graphql_url: hub.graphqlUrl,
    repository: hub.fullName,
    repository_id: String(repository.id),
    repository_owner: hub.owner,
    ref,
    ref_name: ref.replace(/^refs\/\w+\//, ""),
    ref_type: ref.startsWith("refs/tags/") ? "tag" : "branch",
    sha,
    head_ref: name === "pull_request" ? pull!.head : "",
    base_ref: name === "pull_request" ? pull!.base : "",
    run_id: String(run.id),
    run_number: String(run.number),
    run_attempt: String(run.attempt),
    workflow: run.workflow.name,
    workflow_ref: `${hub.fullName}/${run.workflow.path}@${ref}`,
    workflow_sha: sha,
  };
}

/** Unlike `github.event.inputs`, this context keeps booleans as booleans. */
export function inputsContext({ event, workflow }: Run): Record<string, unknown> {
  const declared = workflow.on.workflow_dispatch?.inputs ?? {};
  const given = Object.entries<string>(event.payload.inputs ?? {});
  return Object.fromEntries(
    given.map(([name, value]) => [name, declared[name]?.type === "boolean" ? value === "true" : value]),
  );
}

/** A job's list replaces the workflow's, and a scope that the list leaves out is not granted. */
export function permissionsOf(run: Run, spec: JobSpec): Permissions {
  const asked: Partial<Permissions> | string = spec.permissions ??
    run.workflow.permissions ?? { contents: "read", packages: "read" };
  const every = asked === "write-all" ? "write" : "read";
  const granted: Permissions = {};
  for (const scope of SCOPES) {
    const level = typeof asked === "string" ? every : asked[scope];
    if (level) granted[scope] = run.untrusted && level === "write" ? "read" : level;
  }
  return granted;
}

export function oidcClaims(github: ReturnType<typeof githubContext>, jobId: number): Record<string, string> {
  const { actor, event_name, ref, repository, repository_id, repository_owner, run_attempt, run_id, sha } = github;
  const { workflow_ref, workflow_sha } = github;
  const origin = { actor, event_name, ref, repository, repository_id, repository_owner, run_attempt, run_id, sha };
  const workflow = { workflow_ref, workflow_sha, job_workflow_ref: workflow_ref, check_run_id: String(jobId) };
  return { sub: `repo:${repository}:ref:${ref}`, ...origin, ...workflow };
}
