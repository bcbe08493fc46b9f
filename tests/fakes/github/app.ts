// A GitHub App: its registration, its one installation, and how it signs in.
import { createPublicKey, generateKeyPairSync, randomBytes, verify } from "node:crypto";
import type { Hub } from "./hub.ts";
import type { Account, Caller, Permissions } from "./model.ts";
import { invalid, Refusal } from "./refusal.ts";

export interface Manifest {
  name: string;
  url: string;
  public?: boolean;
  hook_attributes: { url: string };
  redirect_url?: string;
  default_events: string[];
  default_permissions: Permissions;
}

export interface App {
  id: number;
  slug: string;
  account: Account;
  manifest: Manifest;
  pem: string;
  secret: string;
  /** Undefined while it is not installed on the repository. */
  installation?: number;
  /** Good for one exchange, in the manifest flow. */
  code?: string;
  tokenSeconds: number;
  /** How long a token outlasts its stated end, so that a test with short ones does not depend on the machine's speed. */
  leewaySeconds?: number;
}

export const ACTIONS_APP_ID = 15368;

/** The permission that an App needs in order to hear each event. */
const EVENT_PERMISSIONS: Record<string, string> = {
  check_run: "checks",
  check_suite: "checks",
  issue_comment: "issues",
  issues: "issues",
  merge_group: "merge_queues",
  pull_request: "pull_requests",
  pull_request_review: "pull_requests",
  push: "contents",
  workflow_run: "actions",
};
let sharedKey: string | undefined;

export function registerApp(hub: Hub, manifest: Manifest): App {
  if (!manifest.url || !manifest.hook_attributes?.url) throw invalid("Manifest", "url wasn't supplied");
  const unheard = manifest.default_events.find((event) => !manifest.default_permissions[EVENT_PERMISSIONS[event]!]);
  if (unheard) throw invalid("Manifest", `Default events are not supported by permissions: ${unheard}`);
  sharedKey ??= String(
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  );
  const slug = manifest.name.toLowerCase().replace(/\W+/g, "-");
  const [account, secret] = [hub.account(`${slug}[bot]`), randomBytes(20).toString("hex")];
  return (hub.app = { id: 424_242, slug, account, manifest, pem: sharedKey, secret, tokenSeconds: 3600 });
}

export function appJson(hub: Hub, { id, slug, manifest }: App) {
  const { name, default_events: events, default_permissions: permissions } = manifest;
  return { id, slug, name, events, permissions, html_url: `${hub.url}/apps/${slug}` };
}

/** The App itself, if this is a JSON web token that it signed. */
export function signedInApp({ app }: Hub, token: string): Caller | undefined {
  const [header = "", body = "", signature = ""] = token.split(".");
  if (!app || !header.startsWith("eyJ")) return undefined;
  if (
    !verify("sha256", Buffer.from(`${header}.${body}`), createPublicKey(app.pem), Buffer.from(signature, "base64url"))
  )
    throw new Refusal(401, "A JSON web token could not be decoded");
  const { iss, iat, exp } = JSON.parse(Buffer.from(body, "base64url").toString());
  const now = Date.now() / 1000;
  if (Number(iss) !== app.id) throw new Refusal(401, "'Issuer' claim ('iss') must be an App's id");
  if (!(iat <= now && exp > now && exp <= now + 600))
    throw new Refusal(401, "'Expiration time' claim ('exp') must be in the next ten minutes");
  return { account: app.account, permissions: {}, isApp: true };
}
