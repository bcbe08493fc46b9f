import { createRemoteJWKSet, errors, jwtVerify } from "jose";
import { z } from "zod";
import type { Grant } from "../github/app-protocol.ts";
import { type GitHub, statusOf } from "../github/client.ts";
import { setGate } from "../github/jobs.ts";
import { type App, type Permissions, type Place, WORKFLOW } from "./app.ts";
import { Refusal } from "./refusal.ts";

const WRITING: Permissions = { actions: "write", contents: "write", issues: "write", pull_requests: "write" };

/** The only jobs that get a token. The work job's cannot write checks, so it cannot turn the gate green. */
const RIGHTS = new Map<string, Permissions>([
  ["work", { ...WRITING, checks: "read" }],
  ["publish", { ...WRITING, checks: "write" }],
]);

const id = z.string().regex(/^\d+$/).transform(Number);
const claimsSchema = z.object({
  repository: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  repository_id: id,
  ref: z.string(),
  event_name: z.string(),
  workflow_ref: z.string(),
  job_workflow_ref: z.string().optional(),
  run_id: id,
  run_attempt: id,
  check_run_id: id.optional(),
  iat: z.number(),
  exp: z.number(),
});
type Claims = z.infer<typeof claimsSchema>;

const holdSchema = z.object({
  commit: z.string().regex(/^[0-9a-f]{40}$/),
  description: z.string().min(1),
  url: z.url({ protocol: /^https?$/ }).optional(),
});

const ONLY_OURS = `Only the work and publish jobs of the default branch's ${WORKFLOW} are served, while they run.`;

/** Serves the jobs of users' workflows, which prove who they are with an OIDC token. */
export class Jobs {
  readonly #app: App;
  readonly #keys: ReturnType<typeof createRemoteJWKSet>;

  constructor(app: App) {
    this.#app = app;
    this.#keys = createRemoteJWKSet(new URL(app.settings.keysUrl));
  }

  async token(idToken: string): Promise<Grant> {
    const { place, rights } = await this.#admit(idToken);
    return this.#app.grant(place, rights);
  }

  /** Sets the gate to pending, which is all that the work job may do to it. */
  async hold(idToken: string, body: unknown): Promise<void> {
    const { data } = holdSchema.safeParse(body);
    if (!data) throw new Refusal(400, "The body needs a commit and a description.");
    const { github } = await this.#admit(idToken);
    await setGate(github, data.commit, { state: "pending", description: data.description }, data.url);
  }

  async #admit(idToken: string): Promise<{ place: Place; github: GitHub; rights: Permissions }> {
    const claims = await this.#verify(idToken);
    const { repository, ref, workflow_ref, job_workflow_ref = workflow_ref } = claims;
    const ours = `${repository}/.github/workflows/${WORKFLOW}@${ref}`;
    if (claims.event_name !== "workflow_dispatch" || workflow_ref !== ours || job_workflow_ref !== ours)
      throw new Refusal(403, ONLY_OURS);

    const app = this.#app;
    const [owner = "", repo = ""] = repository.split("/");
    try {
      const installation = (await app.octokit.rest.apps.getRepoInstallation({ owner, repo })).data.id;
      const place = { installation, id: claims.repository_id, owner, repo, defaultBranch: "" };
      const github = await app.visit(place);
      const [{ data }, job] = await Promise.all([github.octokit.repos.get(github.repo), jobOf(github, claims)]).catch(
        (error: unknown) => {
          app.forgetRefusedToken(place, error);
          throw error;
        },
      );
      const rights = RIGHTS.get(job ?? "");
      if (data.id !== place.id || ref !== `refs/heads/${data.default_branch}` || !rights)
        throw new Refusal(403, ONLY_OURS);
      return { place, github, rights };
    } catch (error) {
      if (statusOf(error) !== 404 && statusOf(error) !== 422) throw error;
      throw new Refusal(403, "The App is not installed on this repository, or the repository has no such run.");
    }
  }

  async #verify(idToken: string): Promise<Claims> {
    const { issuer, url: audience } = this.#app.settings;
    try {
      const { payload } = await jwtVerify(idToken, this.#keys, {
        issuer,
        audience,
        algorithms: ["RS256"],
        clockTolerance: 5,
      });
      const { data } = claimsSchema.safeParse(payload);
      if (data) return data;
      throw new Refusal(401, "The OIDC token lacks a job's claims.");
    } catch (error) {
      const isKeysFault = !(error instanceof errors.JOSEError) || /GENERIC|JWKS_(TIMEOUT|INVALID)/.test(error.code);
      throw isKeysFault ? error : new Refusal(401, `The OIDC token is not valid: ${error.message}.`);
    }
  }
}

/** The name of the running job that a token was issued to. Only GitHub's word counts, never the job's own. */
async function jobOf({ octokit, repo }: GitHub, claims: Claims): Promise<string | undefined> {
  const { data } = await octokit.actions.listJobsForWorkflowRun({ ...repo, run_id: claims.run_id, per_page: 100 });
  const running = data.jobs.filter(
    ({ status, run_attempt }) => status !== "completed" && run_attempt === claims.run_attempt,
  );
  if (claims.check_run_id) return running.find((job) => job.id === claims.check_run_id)?.name;
  // Older servers do not name the job. It is then the run's only one, unless the token is an earlier job's.
  const [only] = running;
  return running.length === 1 && only && Date.parse(only.started_at) <= claims.iat * 1000 ? only.name : undefined;
}
