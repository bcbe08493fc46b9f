import { randomBytes } from "node:crypto";
import { signedInApp } from "./app.ts";
import type { Hub } from "./hub.ts";
import { type Caller, type Issue, isPull } from "./model.ts";
import { Refusal } from "./refusal.ts";

export function issueToken(hub: Hub, caller: Caller): string {
  const random = () => randomBytes(18).toString("base64url");
  const token = caller.permissions
    ? `ghs_15368_${random()}.${random()}.${random()}`
    : `ghp_${randomBytes(18).toString("hex")}`;
  hub.tokens.set(token, caller);
  return token;
}

export function authenticate(hub: Hub, authorization = ""): Caller {
  const [scheme = "", value = ""] = authorization.split(" ");
  const token = /^basic$/i.test(scheme)
    ? Buffer.from(value, "base64")
        .toString()
        .replace(/^[^:]*:/, "")
    : value;
  const caller = /^(basic|bearer|token)$/i.test(scheme) && (hub.tokens.get(token) ?? signedInApp(hub, token));
  if (!caller || (caller.expires ?? Number.POSITIVE_INFINITY) <= Date.now())
    throw new Refusal(401, authorization ? "Bad credentials" : "Requires authentication");
  return caller;
}

export function may(hub: Hub, caller: Caller, scope: string, level: "read" | "write"): boolean {
  if (!caller.permissions) {
    return level === "read" || ["admin", "maintain", "write"].includes(hub.roles[caller.account.login] ?? "");
  }
  return caller.permissions[scope] === "write" || caller.permissions[scope] === level;
}

export function demand(hub: Hub, caller: Caller, scope: string, level: "read" | "write"): void {
  if (may(hub, caller, scope, level)) return;
  const message = caller.permissions ? "Resource not accessible by integration" : "Must have push access to repository";
  throw new Refusal(403, message, {
    headers: { "x-accepted-github-permissions": `${scope.replace("-", "_")}=${level}` },
  });
}

/** The issue endpoints serve pull requests too, and then need the pull request permission. */
export function scopeOf(issue: Issue): string {
  return isPull(issue) ? "pull-requests" : "issues";
}
