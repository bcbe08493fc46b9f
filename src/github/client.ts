import { Octokit } from "@octokit/rest";
import type { Clock } from "../core/clock.ts";
import { messageOf } from "../core/errors.ts";
import { leanFetch } from "./lean-fetch.ts";

export interface Connection {
  apiUrl: string;
  /** The web address of the server, such as https://github.com. */
  serverUrl: string;
  owner: string;
  repo: string;
  defaultBranch: string;
  /** The account that the token acts as. */
  login: string;
  /** The file name of the user's pdlc workflow. */
  workflow: string;
  token(): Promise<string>;
  /** Set when the token is the App's. */
  app?: AppRole;
  /** The longest pause before a request is tried again. By default, as long as GitHub asks. */
  patienceMs?: number;
  /** In place of the network. */
  fetch?: unknown;
  /** For a client that outlives a job: it keeps no answers, which would pile up. */
  isLasting?: boolean;
}

export interface AppRole {
  id: number;
  /** In a job: the same repository through GITHUB_TOKEN, whose writes start no workflow. */
  plain?: GitHub;
  /** In the work job, whose token cannot write checks: has the server set the gate to pending. */
  hold?: (commit: string, description: string, url?: string) => Promise<void>;
}

export interface GitHub extends Omit<Connection, "owner" | "repo"> {
  octokit: Octokit;
  clock: Clock;
  repo: { owner: string; repo: string };
  /** The repository's web address. */
  url: string;
}

interface HttpError {
  status?: number;
  message?: string;
  response?: { headers: Record<string, string | number | undefined> };
}

export const ACTIONS_LOGIN = "github-actions[bot]";
export const API_VERSION = "2022-11-28";
const ATTEMPTS = 4;

export function statusOf(error: unknown): number | undefined {
  return (error as HttpError | undefined)?.status;
}

/** GraphQL refuses with status 200, and says why in the body. */
export function isForbidden(error: unknown): boolean {
  const { errors = [] } = error as { errors?: { type?: string }[] };
  return errors.some(({ type }) => type === "FORBIDDEN") || /not accessible|forbidden/i.test(messageOf(error));
}

/** In App mode too, some of pdlc's writes are GITHUB_TOKEN's: its pushes, and all that it said before the switch. */
export function isOwnAccount({ login }: GitHub, account: string | undefined): boolean {
  return account === login || account === ACTIONS_LOGIN;
}

/** For a write that must not start the repository's own workflows, which would run unreviewed code. */
export function quietly(github: GitHub): GitHub {
  return github.app?.plain ?? github;
}

export function connect({ owner, repo, ...connection }: Connection, clock: Clock): GitHub {
  let octokit: Octokit | undefined;
  return {
    ...connection,
    clock,
    repo: { owner, repo },
    url: `${connection.serverUrl}/${owner}/${repo}`,
    // Most of the App's deliveries need no call.
    get octokit() {
      return (octokit ??= clientFor(connection, clock));
    },
  };
}

function clientFor(
  connection: Pick<Connection, "apiUrl" | "token" | "patienceMs" | "fetch" | "isLasting">,
  clock: Clock,
): Octokit {
  const quiet = (): void => {};
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  // Requests have a log of their own, which would warn of the API version's end in 2028 at every call that it changes.
  const octokit = new Octokit({
    baseUrl: connection.apiUrl,
    userAgent: "pdlc",
    log,
    request: { log, fetch: connection.fetch ?? leanFetch },
  });
  const seen = new Map<string, Awaited<ReturnType<Octokit["request"]>>>();

  octokit.hook.wrap("request", async (_request, options) => {
    const isKept = options.method === "GET" && !connection.isLasting;
    const key = isKept ? `${options.headers.accept} ${octokit.request.endpoint(options).url}` : undefined;
    const earlier = key === undefined ? undefined : seen.get(key);
    for (let attempt = 1; ; attempt += 1) {
      Object.assign(options.headers, {
        authorization: `Bearer ${await connection.token()}`,
        "x-github-api-version": API_VERSION,
      });
      // An answer that has not changed costs nothing of the hourly limit.
      if (earlier?.headers.etag) options.headers["if-none-match"] = earlier.headers.etag;
      // With no hook, the request skips Octokit's log, which builds it a second time only to say nothing.
      options.request = { ...options.request, hook: undefined };
      try {
        const response = await octokit.request(options);
        if (key !== undefined && response.headers.etag && !isFullLastPage(response))
          seen.set(key, structuredClone(response));
        return response;
      } catch (error) {
        if (earlier && statusOf(error) === 304) return structuredClone(earlier);
        const pause = pauseAfter(error as HttpError, isRepeatable(options), attempt, clock.now());
        if (pause === undefined || pause > (connection.patienceMs ?? pause) || attempt === ATTEMPTS) throw error;
        await clock.sleep(pause);
      }
    }
  });
  return octokit;
}

/** An ETag covers only the body, so a full page stays "not modified" when another comes to follow it. */
function isFullLastPage({ url, data, headers }: Awaited<ReturnType<Octokit["request"]>>): boolean {
  const size = Number(new URL(url).searchParams.get("per_page"));
  return Array.isArray(data) && data.length === size && !headers.link?.includes('rel="next"');
}

/** A failed POST may have gone through. Those that would then make a second comment or review are left to the caller. */
function isRepeatable({ method, url }: { method: string; url: string }): boolean {
  // Repeated, a check run's update would add its annotations again.
  if (method === "PATCH" && url.includes("/check-runs/")) return false;
  return method !== "POST" || /\/(statuses\/|reactions$|dispatches$|graphql$)/.test(url);
}

function pauseAfter(
  { status = 500, message = "", response }: HttpError,
  repeatable: boolean,
  attempt: number,
  now: number,
): number | undefined {
  const headers = response?.headers ?? {};
  if (status === 403 || status === 429) {
    if (headers["retry-after"] !== undefined) return Number(headers["retry-after"]) * 1000;
    if (String(headers["x-ratelimit-remaining"]) === "0")
      return Math.max(0, Number(headers["x-ratelimit-reset"]) * 1000 - now) + 1000;
    return status === 429 || /secondary rate/i.test(message) ? 60_000 * attempt : undefined;
  }
  return status >= 500 && repeatable ? 250 * 4 ** (attempt - 1) : undefined;
}
