// What a job and the App's server agree on. A job signs each request with an OIDC token whose audience is the server.
import { PdlcError } from "../core/errors.ts";

/** A variable of the repository and of the server. Where it is set, the App takes the wake job's place. */
export const APP_VARIABLE = "PDLC_APP_URL";
export const TOKEN_PATH = "/api/jobs/token";
export const HOLD_PATH = "/api/jobs/hold";

export interface Grant {
  token: string;
  /** How long the token lasts, so that the two clocks need not agree. */
  seconds: number;
  app: { id: number; login: string };
}

/** The server's address in the one form in which both sides compare it. */
export function appAddress(given: string): string {
  const url = URL.parse(given.trim());
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(url?.hostname ?? "");
  if (url && (url.protocol === "https:" || (url.protocol === "http:" && isLocal)))
    return `${url.origin}${url.pathname.replace(/\/$/, "")}`;
  throw new PdlcError(
    `${APP_VARIABLE} is not an https address.`,
    "Set it to the public address of the App's server, such as `https://pdlc.example.com`.",
  );
}
