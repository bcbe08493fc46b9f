import { getInput } from "@actions/core";
import type { SignIn } from "../agents/anthropic.ts";
import { PdlcError } from "../core/errors.ts";
import { masker } from "../core/mask.ts";
import { ensureComment } from "../github/comments.ts";
import { SigningRepository } from "../github/signing.ts";
import { digest } from "../core/text.ts";
import { faultNotice } from "../view/notices.ts";
import { phaseOf } from "../view/phase.ts";
import { githubHost } from "../worker/github-host.ts";
import { isLead } from "../worker/host.ts";
import { work } from "../worker/worker.ts";
import type { Copy } from "./copy.ts";
import { identityToken } from "./identity.ts";
import type { Job } from "./job.ts";
import { say } from "./output.ts";
import { preloadForAgents, preloadForSteps } from "./preload.ts";
import { siteOn } from "./site.ts";

export async function workJob(job: Job, copy: Copy): Promise<string> {
  const run = job.number();
  const lane = laneInput();
  const { secrets } = job;
  secrets.push(getInput("anthropic-api-key"));
  const mask = masker(secrets);
  const plain = siteOn(copy, job.github);
  const site = { ...plain, repository: new SigningRepository(plain.repository, plain) };
  preloadForSteps(job.github);
  try {
    const state = await work({
      ...site,
      run,
      lane,
      secrets,
      host: githubHost(site, run, `${job.run.id}.${job.run.attempt}`),
      openModel: async () => (await import("../agents/anthropic.ts")).connectModel(signIn()),
      openSandbox: async (config) => {
        const runner = await (await import("../sandbox/bubblewrap.ts")).openSandbox(config.sandbox, process.env);
        preloadForAgents();
        return runner;
      },
      report: (line) => say(mask(line)),
    });
    return state ? phaseOf(state).title : "Nobody with write access has asked for a run here.";
  } catch (error) {
    if (!(error instanceof PdlcError)) throw error;
    // The log itself cannot be read or written, so this is the one stop that is not rendered from it.
    if (isLead({ lane }))
      await ensureComment(job.github, run, `fault-${digest(error.message)}`, mask(faultNotice(error)));
    return mask(error.message);
  }
}

/** Taken only as the workflow's concurrency group spells it, or two jobs could lead at once. */
function laneInput(): number {
  const given = getInput("lane", { trimWhitespace: false }) || "1";
  if (/^[1-9]\d?$/.test(given)) return Number(given);
  throw new PdlcError(`The lane ${JSON.stringify(given)} is not a number from 1 to 99.`, "Leave `lane` empty.");
}

function signIn(): SignIn {
  const baseUrl = getInput("anthropic-base-url") || process.env.ANTHROPIC_BASE_URL || undefined;
  const [apiKey, ruleId, organizationId] = ["api-key", "federation-rule-id", "organization-id"].map((name) =>
    getInput(`anthropic-${name}`),
  );
  if (apiKey) return { baseUrl, apiKey };
  if (!ruleId || !organizationId) {
    throw new PdlcError(
      "pdlc has no model key.",
      "Add `ANTHROPIC_API_KEY` as a repository secret, under Settings, Secrets and variables, Actions. To sign in without a key, give the work job both `anthropic-federation-rule-id` and `anthropic-organization-id`.",
    );
  }
  if (!process.env.ACTIONS_ID_TOKEN_REQUEST_URL) {
    throw new PdlcError(
      "The work job cannot ask for an identity token.",
      "Add `id-token: write` to its permissions in `.github/workflows/pdlc.yml`.",
    );
  }
  const serviceAccountId = getInput("anthropic-service-account-id") || undefined;
  return {
    baseUrl,
    federation: {
      ruleId,
      organizationId,
      serviceAccountId,
      identityToken: () => identityToken("https://api.anthropic.com"),
    },
  };
}
