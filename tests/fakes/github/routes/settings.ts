import sodium from "libsodium-wrappers";
import { labelJson } from "../json.ts";
import { found, invalid, Refusal } from "../refusal.ts";
import { type Call, created, ok, page, type Routes } from "./route.ts";

const KEY_ID = "568250167242549743";
const NO_CONTENT = { status: 204 };

async function keyPair() {
  await sodium.ready;
  return sodium.crypto_box_seed_keypair(new Uint8Array(sodium.crypto_box_SEEDBYTES).fill(7));
}

/** No job's token has the administration or secrets permission, and no person but an admin. */
function needAdmin({ hub, by }: Call): void {
  if (by.permissions) throw new Refusal(403, "Resource not accessible by integration");
  if (hub.roles[by.account.login] !== "admin") throw new Refusal(403, "Must have admin rights to Repository.");
}

function labelOf({ hub }: Call, name: string): string | undefined {
  return hub.settings.labels?.find((label) => label.toLowerCase() === name.toLowerCase());
}

export const settingRoutes: Routes = {
  "issues.getLabel"(call) {
    call.need("issues", "read");
    return ok(labelJson(found(labelOf(call, call.params.name))));
  },

  "issues.createLabel"(call) {
    const { hub, body, need } = call;
    need("issues", "write");
    if (labelOf(call, body.name)) throw invalid("Label", "already_exists", "name");
    if (!/^[0-9a-f]{6}$/i.test(body.color ?? "")) throw invalid("Label", "invalid", "color");
    if (body.description?.length > 100) throw invalid("Label", "description is too long", "description");
    (hub.settings.labels ??= []).push(body.name);
    return created({ ...labelJson(body.name), ...body });
  },

  "actions.getRepoSecret"({ actions, params, need }) {
    need("secrets", "write");
    found(actions.machine.secrets[params.secret_name]);
    return ok({ name: params.secret_name });
  },

  "actions.listRepoOrganizationSecrets"(call) {
    call.need("secrets", "write");
    const all = (call.hub.settings.organizationSecrets ?? []).map((name) => ({ name }));
    return page(call, all, (secrets) => ({ total_count: all.length, secrets }));
  },

  async "actions.getRepoPublicKey"({ need }) {
    need("secrets", "read");
    return ok({ key_id: KEY_ID, key: Buffer.from((await keyPair()).publicKey).toString("base64") });
  },

  async "actions.createOrUpdateRepoSecret"({ actions, params, body, need }) {
    need("secrets", "write");
    if (body.key_id !== KEY_ID) throw new Refusal(422, "Bad request: the key_id is not this repository's");
    const { publicKey, privateKey } = await keyPair();
    const isNew = !(params.secret_name in actions.machine.secrets);
    try {
      const sealed = Buffer.from(body.encrypted_value, "base64");
      actions.machine.secrets[params.secret_name] = sodium.crypto_box_seal_open(sealed, publicKey, privateKey, "text");
    } catch {
      throw new Refusal(422, "Bad request: validation failed due to an improperly encrypted secret");
    }
    return isNew ? created({}) : NO_CONTENT;
  },

  "actions.getGithubActionsPermissionsRepository"(call) {
    needAdmin(call);
    return ok({ enabled: true, allowed_actions: "all" });
  },

  "actions.getGithubActionsDefaultWorkflowPermissionsRepository"(call) {
    needAdmin(call);
    return ok({
      default_workflow_permissions: "read",
      can_approve_pull_request_reviews: call.hub.settings.actionsMayOpenPulls,
    });
  },

  "actions.setGithubActionsDefaultWorkflowPermissionsRepository"(call) {
    needAdmin(call);
    const { hub, body } = call;
    if ("default_workflow_permissions" in body)
      throw new Refusal(422, "The stand-in does not implement default_workflow_permissions.");
    if (hub.settings.actionsPullsLocked && body.can_approve_pull_request_reviews)
      throw new Refusal(409, "The organization does not allow GitHub Actions to create or approve pull requests", {
        blames: false,
      });
    hub.settings.actionsMayOpenPulls = body.can_approve_pull_request_reviews ?? hub.settings.actionsMayOpenPulls;
    return NO_CONTENT;
  },

  "repos.createRepoRuleset"(call) {
    needAdmin(call);
    const { hub, body } = call;
    const { settings } = hub;
    if (!settings.rulesets)
      throw new Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.", {
        blames: false,
      });
    if (settings.rulesetNames?.includes(body.name)) throw invalid("Ruleset", "Name must be unique");
    if (body.bypass_actors || body.rules?.some(({ type }) => type !== "required_status_checks"))
      throw new Refusal(422, "The stand-in implements only required status checks, with no bypass.");
    (settings.rulesetNames ??= []).push(body.name);
    const names = ["~DEFAULT_BRANCH", "~ALL", hub.branchRef(hub.defaultBranch)];
    const applies =
      body.target === "branch" &&
      body.enforcement === "active" &&
      body.conditions?.ref_name?.include?.some((name) => names.includes(name));
    for (const rule of applies ? (body.rules ?? []) : [])
      settings.requiredChecks.push(...rule.parameters.required_status_checks.map(({ context }) => context));
    return created({ id: hub.nextId(), ...body });
  },

  async "repos.getBranch"({ hub, params, need }) {
    need("contents", "read");
    const sha = found(await hub.tip(params.branch));
    const contexts = params.branch === hub.defaultBranch ? (hub.settings.protectedChecks ?? []) : [];
    const protection = {
      enabled: contexts.length > 0,
      required_status_checks: { contexts, checks: contexts.map((context) => ({ context, app_id: null })) },
    };
    return ok({ name: params.branch, commit: { sha }, protected: protection.enabled, protection });
  },

  async "repos.getContent"({ hub, params, need }) {
    need("contents", "read");
    const text = found(await hub.bare.readFile(params.ref ?? hub.defaultBranch, params.path));
    return ok({ type: "file", path: params.path, encoding: "base64", content: Buffer.from(text).toString("base64") });
  },
};
