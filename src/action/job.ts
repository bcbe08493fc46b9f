import { readFileSync } from "node:fs";
import path from "node:path";
import { getInput } from "@actions/core";
import { PdlcError } from "../core/errors.ts";
import type { Connection, GitHub } from "../github/client.ts";
import type { Payload } from "../github/wake.ts";

/** This job of the user's workflow, as the runner describes it. */
export interface Job {
  name: string;
  github: GitHub;
  /** Every token that the job has held. */
  secrets: string[];
  event: string;
  payload: Payload;
  run: { id: number; attempt: number; url: string };
  /** The target, as an issue's or a pull request's number. */
  number(): number;
  commit(): string;
}

/** The same before it has a client. The token is the workflow's own. */
export type Given = Omit<Job, "github"> & { connection: Omit<Connection, "login"> };

function variable(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new PdlcError(
    `${name} is not set, so this is not a GitHub Actions job.`,
    "Run pdlc from its workflow, or use the `pdlc` command.",
  );
}

function target(pattern: RegExp, what: string): string {
  const given = getInput("target").replace(/^#/, "").toLowerCase();
  if (pattern.test(given)) return given;
  throw new PdlcError(`The target ${JSON.stringify(given)} is not ${what}.`, "Run the workflow again with one.");
}

export function readJob(names: readonly string[]): Given {
  const name = getInput("job").toLowerCase();
  if (!names.includes(name))
    throw new PdlcError(
      `There is no job called ${JSON.stringify(name)}.`,
      `Set the \`job\` input to one of ${names.join(", ")}.`,
    );
  const payload: Payload & { repository?: { default_branch?: string } } = JSON.parse(
    readFileSync(variable("GITHUB_EVENT_PATH"), "utf8"),
  );
  const [owner = "", repo = ""] = variable("GITHUB_REPOSITORY").split("/");
  const token = getInput("github-token", { required: true });
  const connection = {
    apiUrl: variable("GITHUB_API_URL"),
    serverUrl: variable("GITHUB_SERVER_URL"),
    owner,
    repo,
    // A schedule's payload may name no repository, but a schedule always runs on the default branch.
    defaultBranch: payload.repository?.default_branch ?? variable("GITHUB_REF_NAME"),
    workflow: path.posix.basename(process.env.GITHUB_WORKFLOW_REF?.split("@")[0] || "pdlc.yml"),
    token: async () => token,
  };
  const id = Number(variable("GITHUB_RUN_ID"));
  return {
    name,
    connection,
    secrets: [token],
    event: variable("GITHUB_EVENT_NAME"),
    payload,
    run: {
      id,
      attempt: Number(process.env.GITHUB_RUN_ATTEMPT ?? 1),
      url: `${connection.serverUrl}/${owner}/${repo}/actions/runs/${id}`,
    },
    number: () => Number(target(/^[1-9]\d{0,9}$/, "the number of an issue or a pull request")),
    commit: () => target(/^[0-9a-f]{40}$/, "a full commit id"),
  };
}
