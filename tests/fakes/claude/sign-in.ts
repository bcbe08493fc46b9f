import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { type Json, need } from "./wire.ts";

export interface Rule {
  ruleId: string;
  organizationId: string;
}

/** The API key, and the tokens given out for OIDC tokens. Their claims are checked, but not their signatures. */
export class SignIns {
  readonly #apiKey: string;
  readonly #rule: Rule | undefined;
  readonly #tokens = new Set<string>();
  readonly exchanged: string[] = [];

  constructor(apiKey: string, rule?: Rule) {
    this.#apiKey = apiKey;
    this.#rule = rule;
  }

  check(headers: IncomingHttpHeaders): void {
    const given = headers.authorization?.replace(/^Bearer /, "") ?? String(headers["x-api-key"]);
    need(given === this.#apiKey || this.#tokens.has(given), "invalid API key or token", 401);
    need(
      given === this.#apiKey || headers["anthropic-beta"]?.includes("oauth-2025-04-20"),
      "OAuth needs its beta",
      401,
    );
    need(headers["anthropic-version"], "anthropic-version: header is required");
  }

  exchange(headers: IncomingHttpHeaders, body: Json): Json {
    need(headers["anthropic-beta"]?.includes("oidc-federation-2026-04-01"), "federation needs its beta header");
    need(body.grant_type === "urn:ietf:params:oauth:grant-type:jwt-bearer", "unsupported_grant_type");
    const { federation_rule_id: ruleId, organization_id: organizationId } = body;
    need(ruleId && organizationId, "federation_rule_id and organization_id are required");
    const rule = this.#rule ?? { ruleId, organizationId };
    need(rule.ruleId === ruleId && rule.organizationId === organizationId, "no such federation rule", 401);
    const { jti, aud, exp } = JSON.parse(Buffer.from(body.assertion.split(".")[1], "base64url").toString());
    need([aud].flat().includes("https://api.anthropic.com"), "audience_mismatch", 401);
    need(jti && (exp === undefined || exp * 1000 > Date.now()), "token expired, or without jti", 401);
    need(!this.exchanged.includes(jti), "jti_reused", 401);
    this.exchanged.push(jti);
    const token = `dummy-access-${randomUUID()}`;
    this.#tokens.add(token);
    return { access_token: token, token_type: "Bearer", expires_in: 600 };
  }

  revoke(): void {
    this.#tokens.clear();
  }
}
