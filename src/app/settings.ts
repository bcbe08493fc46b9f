import { PdlcError } from "../core/errors.ts";
import { APP_VARIABLE, appAddress } from "../github/app-protocol.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";

export interface Settings {
  /** The server's own public address. */
  url: string;
  host: string;
  port: number;
  serverUrl: string;
  apiUrl: string;
  /** Who signs the jobs' OIDC tokens, and where its keys are. */
  issuer: string;
  keysUrl: string;
}

/** Probot reads the App's id, key and webhook secret from the same variables. */
export function readSettings(env: Record<string, string | undefined>): Settings {
  const port = Number(env.PORT || 3000);
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw new PdlcError("PORT is not a port number.", "Set it to one such as 3000.");
  if (env.GHE_HOST && !/^[\w.-]+(:\d+)?$/.test(env.GHE_HOST))
    throw new PdlcError("GHE_HOST is not a host name.", "Give it with no scheme and no path, as in git.example.com.");
  const enterprise = env.GHE_HOST && `${env.GHE_PROTOCOL || "https"}://${env.GHE_HOST}`;
  const issuer = enterprise ? `${enterprise}/_services/token` : "https://token.actions.githubusercontent.com";
  return {
    url: appAddress(env[APP_VARIABLE] ?? ""),
    host: env.HOST || "localhost",
    port,
    serverUrl: enterprise || "https://github.com",
    apiUrl: enterprise ? `${enterprise}/api/v3` : "https://api.github.com",
    issuer: env.PDLC_OIDC_ISSUER || issuer,
    keysUrl: `${issuer}/.well-known/jwks`,
  };
}
