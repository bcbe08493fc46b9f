import { Octokit } from "@octokit/rest";
import type { Clock } from "../core/clock.ts";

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
}

export interface GitHub extends Omit<Connection, "owner" | "repo"> {
  octokit: Octokit;
  repo: { owner: string; repo: string };
  /** The repository's web address. */
  url: string;
}

interface HttpError {
  status?: number;
  message?: string;
  response?: { headers: Record<string, string | number | undefined> };
}

const API_VERSION = "2022-11-28";
const ATTEMPTS = 4;
const REQUEST_TIMEOUT_MS = 60_000;

export function statusOf(error: unknown): number | undefined {
  return (error as HttpError | undefined)?.status;
}

export function connect({ owner, repo, ...connection }: Connection, clock: Clock): GitHub {
  const quiet = (): void => {};
  const octokit = new Octokit({
    baseUrl: connection.apiUrl,
    userAgent: "pdlc",
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  const seen = new Map<string, Awaited<ReturnType<Octokit["request"]>>>();

  octokit.hook.wrap("request", async (request, options) => {
    const key =
      options.method === "GET" ? `${options.headers.accept} ${octokit.request.endpoint(options).url}` : undefined;
    const earlier = key === undefined ? undefined : seen.get(key);
    for (let attempt = 1; ; attempt += 1) {
      options.request = { ...options.request, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
      Object.assign(options.headers, {
        authorization: `Bearer ${await connection.token()}`,
        "x-github-api-version": API_VERSION,
      });
      // An answer that has not changed costs nothing of the hourly limit.
      if (earlier?.headers.etag) options.headers["if-none-match"] = earlier.headers.etag;
      try {
        const response = await request(options);
        if (key !== undefined) seen.set(key, structuredClone(response));
        return response;
      } catch (error) {
        if (earlier && statusOf(error) === 304) return structuredClone(earlier);
        const pause = pauseAfter(error as HttpError, isRepeatable(options), attempt, clock.now());
        if (pause === undefined || attempt === ATTEMPTS) throw error;
        await clock.sleep(pause);
      }
    }
  });
  return { ...connection, octokit, repo: { owner, repo }, url: `${connection.serverUrl}/${owner}/${repo}` };
}

/** A failed POST may have gone through. Those that would then make a second comment or review are left to the caller. */
function isRepeatable({ method, url }: { method: string; url: string }): boolean {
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
