// Registering an App from a manifest: a form post in the browser, then one exchange of a code.
import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { appJson, registerApp } from "./app.ts";
import type { Hub } from "./hub.ts";
import { found } from "./refusal.ts";
import { created, type Reply } from "./routes/route.ts";

export async function answerManifestFlow(hub: Hub, request: IncomingMessage, url: URL): Promise<Reply | undefined> {
  if (request.method !== "POST") return undefined;
  if (["/settings/apps/new", `/organizations/${hub.owner}/settings/apps/new`].includes(url.pathname)) {
    const app = registerApp(hub, JSON.parse(new URLSearchParams(await text(request)).get("manifest") ?? "{}"));
    app.code = randomUUID();
    return { status: 302, headers: { location: `${app.manifest.redirect_url}?code=${app.code}` } };
  }
  const [, code] = new RegExp(`^${hub.apiPrefix}/app-manifests/([^/]+)/conversions$`).exec(url.pathname) ?? [];
  if (!code) return undefined;
  const app = found(hub.app?.code === code ? hub.app : undefined);
  app.code = undefined;
  const secrets = { pem: app.pem, webhook_secret: app.secret, client_id: "Iv23dummy", client_secret: "dummy" };
  return created({ ...appJson(hub, app), ...secrets });
}
