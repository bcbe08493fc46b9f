import { issueToken } from "../access.ts";
import { type App, appJson } from "../app.ts";
import { repositoryJson } from "../json.ts";
import { found, Refusal } from "../refusal.ts";
import { type Call, created, ok, type Routes } from "./route.ts";

function appOf({ hub, by }: Call): App {
  if (!by.isApp) throw new Refusal(401, "A JSON web token could not be decoded");
  return hub.app!;
}

export const appRoutes: Routes = {
  "apps.getAuthenticated": (call) => ok(appJson(call.hub, appOf(call))),

  "apps.getRepoInstallation": (call) => ok({ id: found(appOf(call).installation), app_id: appOf(call).id }),

  "apps.createInstallationAccessToken"(call) {
    const { hub, params, body = {} } = call;
    const app = appOf(call);
    found(params.installation_id === app.installation || undefined);
    const { id, name } = repositoryJson(hub);
    const granted = app.manifest.default_permissions;
    const { permissions = granted, repository_ids = [], repositories = [] } = body;
    if ([...repository_ids, ...repositories].some((one) => one !== id && one !== name)) {
      const message = "There is at least one repository that does not exist or is not accessible to the installation.";
      throw new Refusal(422, message, { blames: false });
    }
    const levels = Object.entries<"read" | "write">(permissions);
    if (levels.some(([scope, level]) => granted[scope] !== "write" && granted[scope] !== level))
      throw new Refusal(422, "The permissions requested are not granted to this installation.");
    const expires = Math.floor(Date.now() / 1000 + app.tokenSeconds) * 1000;
    const scopes = Object.fromEntries(levels.map(([scope, level]) => [scope.replace("pull_", "pull-"), level]));
    const token = issueToken(hub, {
      account: app.account,
      permissions: scopes,
      expires: expires + (app.leewaySeconds ?? 0) * 1000,
    });
    return created({ token, expires_at: new Date(expires).toISOString().replace(".000", ""), permissions });
  },

  /** Newest first, by cursor. */
  "apps.listWebhookDeliveries"(call) {
    const { hub, params, url } = call;
    const { installation } = appOf(call);
    const all = hub.webhooks.deliveries;
    const end = params.cursor ? Number(params.cursor.slice("v1_".length)) : all.length;
    const start = Math.max(0, end - Math.min(params.per_page, 100));
    const items = all.slice(start, end).map(({ id, guid, event, action = null, redelivery, deliveredAt, status }) => {
      const rest = { guid, event, action, redelivery, delivered_at: deliveredAt, installation_id: installation };
      return `{"id":${id},${JSON.stringify({ ...rest, status_code: status }).slice(1)}`;
    });
    const next = new URL(url);
    next.searchParams.set("cursor", `v1_${start}`);
    const headers = { "content-type": "application/json", ...(start > 0 && { link: `<${next.href}>; rel="next"` }) };
    return { status: 200, headers, bytes: Buffer.from(`[${items.reverse().join(",")}]`) };
  },

  "apps.redeliverWebhookDelivery"(call) {
    appOf(call);
    const { webhooks } = call.hub;
    webhooks.redeliver(found(webhooks.deliveries.find(({ id }) => call.url.pathname.includes(`/${id}/`))));
    return { status: 202, json: {} };
  },
};
