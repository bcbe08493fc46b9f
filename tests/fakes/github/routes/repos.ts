import type { Hub } from "../hub.ts";
import { nodeId, pullSummaryJson, repositoryJson, userJson } from "../json.ts";
import { latestStatuses } from "../merging.ts";
import type { Pull, Status } from "../model.ts";
import { found, Refusal } from "../refusal.ts";
import { addStatus, noSuchCommit } from "../statuses.ts";
import { type Call, created, ok, page, type Routes } from "./route.ts";

const PERMISSIONS = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read", none: "none" };

/** A status as the combined status shows it: with no creator. */
function simpleStatusJson({ id, state, context, description, targetUrl, createdAt }: Status) {
  const times = { created_at: createdAt, updated_at: createdAt };
  return { id, node_id: nodeId("SC", id), state, context, description, target_url: targetUrl, ...times };
}

function statusJson(hub: Hub, status: Status) {
  return { ...simpleStatusJson(status), creator: userJson(hub, status.creator) };
}

async function commitWithStatuses({ hub, params, need }: Call): Promise<string> {
  need("statuses", "read");
  return found(await hub.bare.resolve(params.ref));
}

async function pullsWith(hub: Hub, sha: string): Promise<Pull[]> {
  const pulls = [];
  for (const pull of hub.pulls) {
    const commits = pull.mergedOnto
      ? [...pull.commits, ...(await hub.bare.log(pull.mergedOnto, pull.mergeSha!))]
      : pull.commits;
    // Users report that the base repository does not find an open pull request by a fork's commit.
    const listable = pull.mergedBy || (pull.state === "open" && !pull.fork);
    if (listable && commits.some((commit) => commit.sha === sha)) pulls.push(pull);
  }
  const landed = await hub.bare.contains(hub.branchRef(hub.defaultBranch), sha);
  return landed ? pulls.filter((pull) => pull.mergedBy) : pulls;
}

export const repoRoutes: Routes = {
  "repos.get": ({ hub }) => ok(repositoryJson(hub)),

  "repos.getCollaboratorPermissionLevel"({ hub, params }) {
    const account = hub.accounts.get(params.username.toLowerCase());
    if (!account || account.login === "Copilot")
      throw new Refusal(404, `${params.username} is not a user`, { blames: false });
    const role = hub.roles[account.login] ?? (account.type === "Bot" || hub.settings.private ? "none" : "read");
    return ok({ permission: PERMISSIONS[role], role_name: role === "none" ? "" : role, user: userJson(hub, account) });
  },

  async "repos.createCommitStatus"({ hub, by, params, body, need }) {
    need("statuses", "write");
    return created(statusJson(hub, await addStatus(hub, by, params.sha, body)));
  },

  async "repos.getCombinedStatusForRef"(call) {
    const sha = await commitWithStatuses(call);
    const all = latestStatuses(call.hub, sha);
    const has = (...states: string[]) => all.some(({ state }) => states.includes(state));
    const state = has("error", "failure") ? "failure" : has("pending") || all.length === 0 ? "pending" : "success";
    return page(call, all.map(simpleStatusJson), (statuses) => ({ state, sha, total_count: all.length, statuses }));
  },

  async "repos.listCommitStatusesForRef"(call) {
    const sha = await commitWithStatuses(call);
    const newestFirst = call.hub.statuses.filter((status) => status.sha === sha).reverse();
    return page(
      call,
      newestFirst.map((status) => statusJson(call.hub, status)),
    );
  },

  async "repos.listPullRequestsAssociatedWithCommit"(call) {
    const { hub, params } = call;
    call.need("pull-requests", "read");
    const sha = await hub.bare.resolve(params.commit_sha);
    if (!sha) throw noSuchCommit(params.commit_sha);
    return page(
      call,
      (await pullsWith(hub, sha)).map((pull) => pullSummaryJson(hub, pull)),
    );
  },

  "repos.getBranchRules"(call) {
    const { settings, defaultBranch, fullName } = call.hub;
    if (!settings.rulesets) {
      throw new Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.", {
        blames: false,
      });
    }
    const checks = settings.requiredChecks.map((context) => ({ context, integration_id: settings.requiredChecksFrom }));
    const required = { strict_required_status_checks_policy: false, required_status_checks: checks };
    const rules = [
      ...(checks.length > 0 ? [{ type: "required_status_checks", parameters: required }] : []),
      ...(settings.requiredSignatures === "ruleset" ? [{ type: "required_signatures" }] : []),
      ...(settings.mergeQueue
        ? [{ type: "merge_queue", parameters: { merge_method: settings.mergeQueueMethod.toUpperCase() } }]
        : []),
    ];
    const source = { ruleset_source_type: "Repository", ruleset_source: fullName, ruleset_id: 1 };
    return page(call, call.params.branch === defaultBranch ? rules.map((rule) => ({ ...rule, ...source })) : []);
  },

  async "git.listMatchingRefs"({ hub, params, need }) {
    need("contents", "read");
    const rows = await hub.bare.lines(["for-each-ref", "--format=%(refname) %(objectname) %(objecttype)"]);
    const refs = rows
      .map((row) => row.split(" "))
      .map(([ref = "", sha, type]) => ({ ref, url: `${hub.repoApiUrl}/git/${ref}`, object: { sha, type } }));
    return ok(refs.filter(({ ref }) => ref.startsWith(`refs/${params.ref}`) && !ref.startsWith("refs/namespaces/")));
  },
};
