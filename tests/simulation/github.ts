// The GitHub stand-in with no socket and no git process: the same routes, checks and workflow runs.
import type { IncomingMessage } from "node:http";
import type { Clock } from "../../src/core/clock.ts";
import { ACTIONS_LOGIN, connect } from "../../src/github/client.ts";
import { GitStore } from "../../src/log/git-store.ts";
import { Turnstile } from "../../src/log/turnstile.ts";
import { Actions } from "../fakes/actions/actions.ts";
import type { RunnerOptions } from "../fakes/actions/runner.ts";
import { Hub } from "../fakes/github/hub.ts";
import { DEFAULTS } from "../fakes/github/index.ts";
import { person } from "../fakes/github/person.ts";
import type { Refusal } from "../fakes/github/refusal.ts";
import { answer } from "../fakes/github/server.ts";
import { MemoryBare } from "./bare.ts";
import { MemoryRemote, MemoryRepository } from "./git.ts";
import type { Wire } from "./wire.ts";

export type Server = Awaited<ReturnType<typeof openServer>>;

export async function openServer(files: Record<string, string>, runJob?: RunnerOptions["runJob"]) {
  const bare = new MemoryBare();
  const hub = new Hub(bare, { ...DEFAULTS, requiredChecks: ["pdlc/gate"], hourlyRequests: Number.MAX_SAFE_INTEGER });
  Object.assign(hub, { url: "http://127.0.0.1", roles: { maya: "admin" } });
  await bare.setRef("refs/heads/main", await bare.commit(await bare.editTree(undefined, files), [], "Begin", "maya"));
  const machine = { secrets: {}, vars: {}, organizationVars: {}, env: {} };
  const actions = new Actions(hub, { folder: "", machine, sources: {}, runJob });
  return { hub, bare, actions, maya: person(hub, actions, "maya") };
}

/** What a job has of the repository: the real client and the real store, on a wire. */
export function siteOf(server: Server, token: string, clock: Clock, wire: Wire) {
  const { hub, bare } = server;
  const { url: serverUrl, apiUrl, owner, repo, defaultBranch } = hub;
  const identity = { login: ACTIONS_LOGIN, workflow: "pdlc.yml", token: async () => token };
  const fetch = fetchFrom(server, wire);
  const repository = new MemoryRepository(bare.objects, wire);
  const remote = new MemoryRemote(hub, token, wire);
  const turnstile = new Turnstile(clock);
  return {
    turnstile,
    github: connect({ serverUrl, apiUrl, owner, repo, defaultBranch, ...identity, fetch }, clock),
    repository,
    remote,
    clock,
    store: new GitStore(repository, remote, clock, turnstile),
  };
}

/** Gives as much of a Response as Octokit reads. A real one's body would arrive in real time. */
function fetchFrom({ hub, actions }: Server, wire: Wire): typeof fetch {
  return (async (url: string, { method, headers, body }: { method: string; headers: object; body?: string }) => {
    const path = url.slice(hub.url.length);
    const request = { method, url: path, headers, complete: true, [Symbol.iterator]: () => [body ?? ""].values() };
    const isRead = method === "GET" || body?.startsWith('{"query":"query');
    const write = isRead ? undefined : `${method} ${path.replace(/^\/repos\/\w+\/\w+|\/[0-9a-f]+(?=\/|$)/g, "")}`;
    const reply = await wire
      .cross({ write }, () => answer(hub, actions, request as unknown as IncomingMessage))
      .catch(({ status, summary, headers: said }: Refusal) => {
        if (status === 0) throw new TypeError("fetch failed");
        const all = { "content-type": "application/json", ...said };
        return { status, headers: all, body: JSON.stringify({ message: summary }) };
      });
    const text = async () => String(reply.body ?? "");
    return { url, status: reply.status, headers: new Map(Object.entries(reply.headers)), text };
  }) as unknown as typeof fetch;
}
