import { createHmac, createSecretKey, type KeyObject, timingSafeEqual } from "node:crypto";
import { createProbot, type Probot, ProbotOctokit } from "probot";
import { systemClock } from "../core/clock.ts";
import { PdlcError } from "../core/errors.ts";
import type { Grant } from "../github/app-protocol.ts";
import { API_VERSION, connect, type GitHub, statusOf } from "../github/client.ts";
import { Memory } from "./memory.ts";
import type { Settings } from "./settings.ts";

export const WORKFLOW = "pdlc.yml";

/** A repository, and the installation through which the App reaches it. */
export interface Place {
  installation: number;
  id: number;
  owner: string;
  repo: string;
  defaultBranch: string;
}

export type Permissions = Record<string, "read" | "write">;

/** GitHub waits ten seconds for an answer. What cannot be done by then fails, and is delivered again. */
const PATIENCE_MS = 1000;
const REQUEST_TIMEOUT_MS = 30_000;

/** The App's identity, and the tokens that come from it. */
export class App {
  readonly settings: Settings;
  readonly probot: Probot;
  /** Signed in as the App itself, which can reach no repository. */
  readonly octokit: ProbotOctokit;
  readonly #secret: KeyObject;
  readonly #identity = new Memory<Grant["app"]>(() => Number.POSITIVE_INFINITY);
  readonly #tokens = new Memory<Grant>(({ seconds }) => seconds * 900);

  private constructor(settings: Settings, probot: Probot, octokit: ProbotOctokit, secret: string) {
    this.#secret = createSecretKey(secret, "utf8");
    this.settings = settings;
    this.probot = probot;
    this.octokit = octokit;
  }

  static async open(settings: Settings, env: Record<string, string | undefined>): Promise<App> {
    // Probot would otherwise accept deliveries signed with a well-known secret.
    if (!env.WEBHOOK_SECRET)
      throw new PdlcError("WEBHOOK_SECRET is not set.", "Set it to the webhook secret in the App's settings.");
    const probot = await startProbot(settings, env);
    const octokit = await probot.auth();
    octokit.hook.before("request", (options) => {
      options.headers["x-github-api-version"] = API_VERSION;
      options.request = { ...options.request, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
    });
    return new App(settings, probot, octokit, env.WEBHOOK_SECRET);
  }

  /** Whether GitHub signed these very bytes. Probot's own check takes text, which costs a decoding and an encoding. */
  hasSigned(body: Buffer, signature: string): boolean {
    const expected = Buffer.from(`sha256=${createHmac("sha256", this.#secret).update(body).digest("hex")}`);
    const given = Buffer.from(signature);
    return given.length === expected.length && timingSafeEqual(given, expected);
  }

  identity(): Promise<Grant["app"]> {
    return this.#identity.get("", async () => {
      const { data } = await this.octokit.rest.apps.getAuthenticated();
      return { id: Number(data?.id), login: `${data?.slug}[bot]` };
    });
  }

  /** A new token for this one repository. With no `permissions` it has all of the App's. */
  async grant({ installation, id }: Place, permissions?: Permissions): Promise<Grant> {
    const { data } = await this.octokit.rest.apps.createInstallationAccessToken({
      installation_id: installation,
      repository_ids: [id],
      ...(permissions && { permissions }),
    });
    const seconds = (Date.parse(data.expires_at) - Date.now()) / 1000;
    return { token: data.token, seconds, app: await this.identity() };
  }

  /** The server's own way into a repository. `admit` comes before each call, and nothing is asked until the first. */
  async visit(place: Place, admit?: () => Promise<void>): Promise<GitHub> {
    const { id, login } = await this.identity();
    const { apiUrl, serverUrl } = this.settings;
    const token = async (): Promise<string> => {
      await admit?.();
      return (await this.#tokens.get(keyOf(place), () => this.grant(place))).token;
    };
    const { owner, repo, defaultBranch } = place;
    return connect(
      {
        owner,
        repo,
        defaultBranch,
        apiUrl,
        serverUrl,
        login,
        token,
        workflow: WORKFLOW,
        app: { id },
        patienceMs: PATIENCE_MS,
        isLasting: true,
      },
      systemClock,
    );
  }

  /** A refusal may mean that the token was revoked or that the App's permissions have changed. */
  forgetRefusedToken(place: Place, error: unknown): void {
    if (statusOf(error) === 401 || statusOf(error) === 403) this.#tokens.forget(keyOf(place));
  }
}

export function keyOf({ installation, id }: Place): string {
  return `${installation}/${id}`;
}

async function startProbot({ apiUrl }: Settings, env: Record<string, string | undefined>): Promise<Probot> {
  const Octokit = ProbotOctokit.defaults((options: object) => ({
    ...options,
    retry: { enabled: false },
    throttle: { enabled: false },
  }));
  try {
    const defaults = { LOG_LEVEL: "info", LOG_FORMAT: "json", LOG_LEVEL_IN_STRING: "true" } as const;
    const overrides = { Octokit, baseUrl: apiUrl };
    // Given a Redis address, Probot would download a client, which nothing here needs.
    return await createProbot({ env: { ...defaults, ...env, REDIS_URL: "" }, overrides }).ready();
  } catch (cause) {
    throw new PdlcError(
      "The App's id or private key cannot be read.",
      "Set APP_ID to its number, and PRIVATE_KEY to the text of its .pem file or PRIVATE_KEY_PATH to that file.",
      { cause },
    );
  }
}
