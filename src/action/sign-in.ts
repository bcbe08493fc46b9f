import { getInput } from "@actions/core";
import { systemClock } from "../core/clock.ts";
import { ACTIONS_LOGIN, connect } from "../github/client.ts";
import type { Given, Job } from "./job.ts";

/** The job with its client for GitHub, which acts as the App if the workflow names one. */
export async function signIn({ connection, ...given }: Given): Promise<Job> {
  const job = { ...given, github: connect({ ...connection, login: ACTIONS_LOGIN }, systemClock) };
  return getInput("app-url") ? (await import("./as-app.ts")).asApp(job, getInput("app-url")) : job;
}
