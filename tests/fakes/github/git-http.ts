import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFile, cp, chmod, readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { may } from "./access.ts";
import { type Bare, NO_COMMIT } from "./bare.ts";
import type { Hub } from "./hub.ts";
import type { Caller } from "./model.ts";
import { inGitHubsWords } from "./push-report.ts";
import { change } from "./queue.ts";
import { followRef } from "./refs.ts";
import { Refusal } from "./refusal.ts";
import type { Reply } from "./routes/route.ts";

const CONFIG = `
[core]
  fsync = none
[receive]
  autogc = false
  fsckObjects = true
[transfer]
  hideRefs = refs/namespaces
[uploadpack]
  allowAnySHA1InWant = true
  allowFilter = true
`;

export async function createRepository(bare: Bare, defaultBranch: string): Promise<void> {
  await bare.text(["init", "--quiet", "--bare", "--template=", `--initial-branch=${defaultBranch}`]);
  await appendFile(path.join(bare.dir, "config"), CONFIG);
  await cp(new URL("hooks", import.meta.url), path.join(bare.dir, "hooks"), { recursive: true });
  for (const hook of ["update", "post-receive"]) await chmod(path.join(bare.dir, "hooks", hook), 0o755);
}

/** Runs `git http-backend` as a CGI program. */
function backend(bare: Bare, env: Record<string, string | undefined>, input: Buffer): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const options = { env: { ...bare.env, ...env }, encoding: "buffer", maxBuffer: 2 ** 30 } as const;
    const child = execFile("git", ["http-backend"], options, (error, output) => {
      const end = output.indexOf("\r\n\r\n");
      if (end < 0) return reject(error ?? new Error("git http-backend sent no headers"));
      const fields = output.toString("utf8", 0, end).split("\r\n");
      const { Status = "200", ...headers } = Object.fromEntries(fields.map((field) => field.split(": ")));
      resolve({ status: Number.parseInt(Status), headers, bytes: output.subarray(end + 4) });
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

async function linesOf(file: string): Promise<string[]> {
  return (await readFile(file, "utf8").catch(() => "")).split("\n").filter(Boolean);
}

/** Acts on what the hooks wrote down, before the client hears that its push is done. */
async function followPush(hub: Hub, by: Caller, record: string): Promise<void> {
  for (const message of await linesOf(`${record}.refused`)) {
    hub.refusals.push({ route: "git push", status: 403, message, job: by.job });
  }
  const updates = (await linesOf(record)).map((line) => {
    const [before, after, ref] = line.split(" ").map((field) => (field === NO_COMMIT ? undefined : field));
    return { ref: ref!, before, after };
  });
  if (updates.length > 0) hub.pushes.push({ actor: by.account.login, job: by.job, updates, at: Date.now() });
  for (const update of updates) await followRef(hub, by, update);
}

export function gitRoute(hub: Hub, url: URL): { route: string; endpoint: string } | undefined {
  const [, endpoint] = new RegExp(`^/${hub.fullName}(?:\\.git)?/(info/refs|git-\\w+-pack)$`).exec(url.pathname) ?? [];
  return endpoint ? { endpoint, route: url.href.endsWith("git-receive-pack") ? "git push" : "git fetch" } : undefined;
}

export async function answerGit(hub: Hub, by: Caller, request: IncomingMessage, url: URL): Promise<Reply> {
  const { route, endpoint } = gitRoute(hub, url)!;
  if (!may(hub, by, "contents", route === "git push" ? "write" : "read")) {
    throw new Refusal(403, `Permission to ${hub.fullName}.git denied to ${by.account.login}.`);
  }
  const input = await buffer(request);
  const record = path.join(hub.bare.dir, `push-${randomUUID()}`);
  const guarded = hub.settings.requiredChecks.length > 0 && hub.roles[by.account.login] !== "admin";
  const env = {
    GIT_PROJECT_ROOT: hub.bare.dir,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: `/${endpoint}`,
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: request.method,
    REMOTE_USER: by.account.login,
    CONTENT_TYPE: request.headers["content-type"],
    CONTENT_LENGTH: String(input.length),
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
    PUSH_RECORD: record,
    PROTECTED_REF: guarded ? hub.branchRef(hub.defaultBranch) : "",
    NEEDS_SIGNATURES: hub.settings.requiredSignatures === "ruleset" ? "yes" : "",
    MAY_CHANGE_WORKFLOWS: may(hub, by, "workflows", "write") ? "yes" : "",
  };
  const serve = (more = {}) => backend(hub.bare, { ...env, ...more }, input);
  // A fault strikes each command once: a fetch at its first request, and a push at the one that carries the commands.
  if (route === "git fetch") return endpoint === "info/refs" ? hub.withFaults(route, serve) : serve();
  if (endpoint === "info/refs" || input.toString("latin1", 0, 5) === "0000") return serve();
  return hub.withFaults(route, () =>
    change(hub, async () => {
      const givesUp = hub.settings.failingPushes > 0;
      if (givesUp) hub.settings.failingPushes--;
      const reply = await serve({ GIVES_UP: givesUp ? "yes" : "" });
      await followPush(hub, by, record);
      return { ...reply, bytes: inGitHubsWords(reply.bytes!, await linesOf(`${record}.refused`), givesUp) };
    }),
  );
}
