import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Actions } from "../actions/actions.ts";
import { authenticate } from "./access.ts";
import { answerApi } from "./api.ts";
import { answerGit, gitRoute } from "./git-http.ts";
import type { Hub } from "./hub.ts";
import { answerManifestFlow } from "./manifest-flow.ts";
import type { RequestRecord } from "./model.ts";
import { ISSUER_PATH, idToken, publicKeys } from "./oidc.ts";
import { found, Refusal } from "./refusal.ts";
import { ok, type Reply } from "./routes/route.ts";

function download(hub: Hub, address: string): Reply {
  const file = hub.downloads.get(address);
  const { type, bytes } = found(file && file.expires > Date.now() ? file : undefined);
  return { status: 200, bytes, headers: { "content-type": type } };
}

async function route(hub: Hub, actions: Actions, request: IncomingMessage, record: RequestRecord): Promise<Reply> {
  const url = new URL(hub.url + request.url);
  const identify = () => {
    const by = authenticate(hub, request.headers.authorization);
    Object.assign(record, { actor: by.account.login, job: by.job, authorization: request.headers.authorization });
    return by;
  };
  if (/^\/(private-user-images|user-attachments|camo|job-logs)\//.test(url.pathname))
    return download(hub, request.url!);
  if (url.pathname === `${ISSUER_PATH}/.well-known/jwks`) return ok(publicKeys());
  if (url.pathname === `${ISSUER_PATH}/request`)
    return ok({ value: idToken(hub, identify(), url.searchParams.get("audience")) });
  const registration = await answerManifestFlow(hub, request, url);
  if (registration) return registration;
  const git = gitRoute(hub, url);
  if (!git) {
    hub.requests.push(record);
    return answerApi({ hub, actions }, request, url, record, identify);
  }
  record.route = git.route;
  // Git asks without credentials first, and takes no bearer token.
  if (!/^basic /i.test(request.headers.authorization ?? "")) {
    const headers = { "www-authenticate": 'Basic realm="GitHub"' };
    throw new Refusal(401, "Invalid username or token.", { headers, blames: "authorization" in request.headers });
  }
  return answerGit(hub, identify(), request, url);
}

function failure(hub: Hub, request: IncomingMessage, { route, job }: RequestRecord, error: unknown): Reply {
  if (!(error instanceof Refusal)) {
    // A killed job leaves its request unfinished, which is no fault of the server's.
    if (request.complete) hub.crashes.push(error);
    return { status: 500, json: { message: `The stand-in failed: ${String(error)}` } };
  }
  const { status, summary, errors, headers, message, blames } = error;
  if (blames) hub.refusals.push({ route, status, message, job });
  if (route.startsWith("git "))
    return { status, bytes: Buffer.from(summary), headers: { "content-type": "text/plain", ...headers } };
  return { status, headers, json: { message: summary, errors, status: String(status) } };
}

export async function answer(hub: Hub, actions: Actions, request: IncomingMessage) {
  const { method = "GET", url: path = "/" } = request;
  const record: RequestRecord = { method, path, route: `${method} ${path}`, status: 0 };
  const { status, json, bytes, headers } = await route(hub, actions, request, record).catch((error) =>
    failure(hub, request, record, error),
  );
  record.status = status;
  record.answeredAt = performance.timeOrigin + performance.now();
  const type = json === undefined ? {} : { "content-type": "application/json; charset=utf-8" };
  return { status, headers: { ...type, ...headers }, body: bytes ?? JSON.stringify(json) };
}

export async function listen(hub: Hub, actions: Actions): Promise<Server> {
  const server = createServer((request, response) => {
    void answer(hub, actions, request).then(({ status, headers, body }) =>
      response.writeHead(status, headers).end(body),
    );
  });
  // On a busy machine, closing an idle connection races with the client's next request.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  hub.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return server;
}
