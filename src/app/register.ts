import { existsSync } from "node:fs";
import { run } from "probot";
import { PdlcError } from "../core/errors.ts";
import { type Settings, WEBHOOK_PATH } from "./settings.ts";

/** Serves Probot's page that registers the App from app.yml, and writes its credentials to `.env`. */
export async function register({ url, port }: Settings): Promise<void> {
  if (process.env.NODE_ENV === "production" || !existsSync("app.yml"))
    throw new PdlcError("APP_ID is not set.", "Register the App with `npm start` in a checkout, as docs/app.md says.");
  process.umask(0o077);
  // The page asks for no password, so only this machine may reach it.
  const env = { HOST: "localhost", PORT: String(port) };
  // The manifest takes its webhook address from here. Probot's own settings lack it, so no proxy is started.
  process.env.WEBHOOK_PROXY_URL = url + WEBHOOK_PATH;
  await run(() => {}, { env });
}
