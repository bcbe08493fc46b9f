import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Actions } from "../actions/actions.ts";
import { demand } from "./access.ts";
import { answerGraphql } from "./graphql.ts";
import type { Hub } from "./hub.ts";
import type { Caller, RequestRecord } from "./model.ts";
import { OPERATIONS, validate } from "./openapi.ts";
import { change } from "./queue.ts";
import { Refusal } from "./refusal.ts";
import { actionRoutes } from "./routes/actions.ts";
import { appRoutes } from "./routes/apps.ts";
import { checkRoutes } from "./routes/checks.ts";
import { issueLinkRoutes } from "./routes/issue-links.ts";
import { issueRoutes } from "./routes/issues.ts";
import { pullRoutes } from "./routes/pulls.ts";
import { repoRoutes } from "./routes/repos.ts";
import { ok, type Reply, type Routes } from "./routes/route.ts";
import { settingRoutes } from "./routes/settings.ts";
import { signingRoutes } from "./routes/signing.ts";

const ROUTES: Routes = {
  ...actionRoutes,
  ...appRoutes,
  ...checkRoutes,
  ...signingRoutes,
  ...issueLinkRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...repoRoutes,
  ...settingRoutes,
};
const VERSIONS = ["2022-11-28", "2026-03-10"];
/** GitHub sends these for calls that the newer version changes, such as opening an issue. */
const DEPRECATED = { deprecation: "Tue, 10 Mar 2026 00:00:00 GMT", sunset: "Fri, 10 Mar 2028 00:00:00 GMT" };

async function readJson(request: IncomingMessage): Promise<unknown> {
  const body = await text(request);
  try {
    return body ? JSON.parse(body) : undefined;
  } catch {
    throw new Refusal(400, "Problems parsing JSON");
  }
}

function rateHeaders({ settings, spentRequests }: Hub): Record<string, string> {
  return {
    "x-ratelimit-limit": String(settings.hourlyRequests),
    "x-ratelimit-remaining": String(Math.max(settings.hourlyRequests - spentRequests, 0)),
    "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 3600),
  };
}

function withEtag(request: IncomingMessage, reply: Reply): Reply {
  if (request.method !== "GET" || reply.status !== 200 || reply.bytes) return reply;
  const etag = `W/"${createHash("sha256").update(JSON.stringify(reply.json)).digest("hex")}"`;
  if (request.headers["if-none-match"] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}

function inVersion(version: string, operation: string, reply: Reply): Reply {
  if (version === "2022-11-28")
    return operation === "issues.create" ? { ...reply, headers: { ...DEPRECATED, ...reply.headers } } : reply;
  if (reply.json === undefined) return reply;
  const json = JSON.stringify(reply.json, (key, value) => (key === "merge_commit_sha" ? undefined : value));
  return { ...reply, json: JSON.parse(json) };
}

/** Answers a REST or GraphQL request, and fills in its record. */
export async function answerApi(
  { hub, actions }: { hub: Hub; actions: Actions },
  request: IncomingMessage,
  url: URL,
  record: RequestRecord,
  identify: () => Caller,
): Promise<Reply> {
  const isGraphql = request.method === "POST" && url.href === hub.graphqlUrl;
  const path = url.pathname.startsWith(hub.apiPrefix) ? url.pathname.slice(hub.apiPrefix.length) : "";
  const operation = OPERATIONS.find(({ method, pattern }) => method === request.method && pattern.test(path));
  record.route = isGraphql ? "graphql" : (operation?.name ?? record.route);
  const by = identify();
  const body = (record.body = await readJson(request));
  if (!request.headers["user-agent"]) throw new Refusal(403, "Please make sure your request has a User-Agent header.");
  if (isGraphql)
    return hub.withFaults("graphql", async () => ok(await change(hub, () => answerGraphql(hub, by, body))));
  if (!operation) throw new Refusal(404, "Not Found: the stand-in has no such route");

  const version = String(request.headers["x-github-api-version"]);
  if (!VERSIONS.includes(version)) throw new Refusal(400, `X-GitHub-Api-Version must be ${VERSIONS.join(" or ")}.`);
  const params = validate(operation, path, url.searchParams, body);
  if (params.owner && `${params.owner}/${params.repo}`.toLowerCase() !== hub.fullName)
    throw new Refusal(404, "Not Found", { blames: !by.isApp });
  if (by.isApp && !operation.name.startsWith("apps.")) throw new Refusal(401, "Bad credentials");
  if (by.job && hub.spentRequests >= hub.settings.hourlyRequests) {
    throw new Refusal(403, "API rate limit exceeded for installation.", { headers: rateHeaders(hub) });
  }

  const need = (scope: string, level: "read" | "write") => demand(hub, by, scope, level);
  const call = { hub, actions, by, url, accept: request.headers.accept ?? "", version, params, body, need };
  const handle = () => ROUTES[operation.name]!(call);
  if (by.job) hub.spentRequests++;
  const answer = await hub.withFaults(operation.name, () =>
    request.method === "GET" ? hub.inTurn(handle) : change(hub, handle),
  );
  const reply = withEtag(request, inVersion(version, operation.name, answer));
  if (by.job && reply.status === 304) hub.spentRequests--;
  return { ...reply, headers: { ...rateHeaders(hub), ...reply.headers } };
}
