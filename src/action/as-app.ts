import { setSecret } from "@actions/core";
import { systemClock } from "../core/clock.ts";
import { explain, messageOf, PdlcError } from "../core/errors.ts";
import { withRetries } from "../core/retry.ts";
import { clip, digest } from "../core/text.ts";
import { APP_VARIABLE, appAddress, type Grant, HOLD_PATH, TOKEN_PATH } from "../github/app-protocol.ts";
import { type AppRole, connect } from "../github/client.ts";
import { ensureComment } from "../github/comments.ts";
import { renewing } from "../github/renewal.ts";
import { request, textOf } from "../net/request.ts";
import { identityToken } from "./identity.ts";
import type { Job } from "./job.ts";
import { say } from "./output.ts";

const TIMEOUT_MS = 30_000;

/** The same job, acting as the App. It never falls back on GITHUB_TOKEN, which would put a second gate on the commit. */
export async function asApp(job: Job, url: string): Promise<Job> {
  try {
    return await signIn(job, appAddress(url));
  } catch (error) {
    if (error instanceof PdlcError && job.name === "work") {
      const { faultNotice } = await import("../view/notices.ts");
      await ensureComment(job.github, job.number(), `fault-${digest(error.message)}`, faultNotice(error));
    }
    throw error;
  }
}

async function signIn(job: Job, address: string): Promise<Job> {
  const { github: plain, secrets } = job;
  const get = async (): Promise<Grant> => {
    const grant = await ask<Grant>(address, TOKEN_PATH, {});
    setSecret(grant.token);
    secrets.push(grant.token);
    return grant;
  };
  const { token, app } = await renewing(get, systemClock, (error) =>
    say(`Could not renew the App's token, and will try again: ${explain(error)}`),
  );
  const role: AppRole = { id: app.id, plain };
  if (job.name === "work")
    role.hold = (commit, description, url) => ask(address, HOLD_PATH, { commit, description, url });
  return { ...job, github: connect({ ...plain, ...plain.repo, login: app.login, token, app: role }, systemClock) };
}

async function ask<T>(address: string, path: string, body: object): Promise<T> {
  if (!process.env.ACTIONS_ID_TOKEN_REQUEST_URL) {
    throw new PdlcError(
      "This job cannot prove to the App's server who it is.",
      "Give the work and publish jobs `id-token: write` in `.github/workflows/pdlc.yml`.",
    );
  }
  const attempt = async (): Promise<T> => {
    const response = await request(address + path, {
      method: "POST",
      headers: { authorization: `Bearer ${await identityToken(address)}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      mostRedirects: 0,
      timeoutMs: TIMEOUT_MS,
    });
    const said = await textOf(response);
    if (response.ok) return JSON.parse(said) as T;
    if (response.status >= 500 || response.status === 429) throw new Error(`status ${response.status}`);
    throw new PdlcError(
      `The App's server refused this job (${response.status}): ${clip(said.trim(), 300)}`,
      `Check that the App is installed on this repository, and that \`${APP_VARIABLE}\` is the same here as on its server.`,
    );
  };
  return withRetries(systemClock, attempt).catch((error: unknown) => {
    if (error instanceof PdlcError) throw error;
    throw new PdlcError(
      `The App's server at ${address} did not answer (${messageOf(error)}).`,
      `Start it, or delete the variable \`${APP_VARIABLE}\` to go on with the Action alone.`,
    );
  });
}
