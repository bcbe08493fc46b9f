// The App's real server process, with only the variables that it needs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import { parse } from "yaml";
import { pdlcAction } from "../fakes/actions/steps.ts";
import type { Manifest } from "../fakes/github/app.ts";
import type { GitHub } from "../fakes/github/index.ts";

const DIST = path.dirname(pdlcAction().main);
export const SERVER = path.join(DIST, "app.js");
export const MANIFEST_FILE = new URL("../../app.yml", import.meta.url);
export const MANIFEST: Manifest = parse(readFileSync(MANIFEST_FILE, "utf8"));
export const WEBHOOKS = "/api/github/webhooks";

/** Starts a Node program, and waits until it says that it is listening. The bundle's folder has no `.env`. */
export async function launch(
  args: string[],
  env: Record<string, string>,
  { cwd = DIST, stdout = "pipe" as "pipe" | "ignore" } = {},
) {
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", stdout, "pipe"] });
  const lines: string[] = [];
  const ended = once(child, "close").then(([code]) => code as number | null);
  const line = await new Promise<string>((resolve, reject) => {
    for (const input of [child.stdout, child.stderr].filter((stream) => stream !== null)) {
      createInterface({ input }).on("line", (text) => {
        lines.push(text);
        if (text.includes("Listening")) resolve(text);
      });
    }
    void ended.then((code) => reject(new Error(`It ended with code ${code}: ${lines.join("\n")}`)));
  });
  return {
    pid: child.pid!,
    lines,
    port: Number(/"port":(\d+)/.exec(line)?.[1]),
    /** Gives the exit code. */
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

/** A load balancer: one lasting address, for whichever copies of the server are up. */
export async function openFront() {
  const ports: number[] = [];
  let turn = 0;
  const server = createServer((incoming, response) => {
    const port = ports[turn++ % ports.length];
    if (!port) return void response.writeHead(503).end();
    const { method, url: path, headers } = incoming;
    const onward = request({ host: "127.0.0.1", port, method, path, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => response.destroy()));
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, ports, close: () => server.close().closeAllConnections() };
}

/** Points the server at a stand-in, which it can reach only as a GitHub Enterprise Server. */
export function serverEnv(githubUrl: string, url: string): Record<string, string> {
  return { GHE_PROTOCOL: "http", GHE_HOST: new URL(githubUrl).host, PDLC_APP_URL: url, HOST: "127.0.0.1", PORT: "0" };
}

/** Does what docs/app.md says: registers app.yml, starts the server, sets the variable and pins the check. */
export async function installApp(github: GitHub) {
  const front = await openFront();
  const registration = github.installApp({
    ...structuredClone(MANIFEST),
    hook_attributes: { url: front.url + WEBHOOKS },
  });
  const { id, pem, secret } = registration;
  const env = { ...serverEnv(github.url, front.url), APP_ID: String(id), PRIVATE_KEY: pem, WEBHOOK_SECRET: secret };
  github.vars.PDLC_APP_URL = front.url;
  github.settings.requiredChecksFrom = id;
  const copies: Awaited<ReturnType<typeof launch>>[] = [];

  const app = {
    url: front.url,
    login: registration.account.login,
    registration,
    env,
    copies,
    log: () => copies.flatMap(({ lines }) => lines).join("\n"),
    /** Starts one more copy. */
    async start(more: Record<string, string> = {}) {
      const copy = await launch([SERVER], { ...env, ...more });
      copies.push(copy);
      front.ports.push(copy.port);
      return copy;
    },
    /** Stops every copy, and gives their exit codes. */
    stop(signal?: NodeJS.Signals) {
      front.ports.length = 0;
      return Promise.all(copies.map((copy) => copy.stop(signal)));
    },
    async close() {
      await app.stop("SIGKILL");
      front.close();
    },
  };
  await app.start();
  return app;
}

/** For a program that cannot be told to pick its own. */
export async function freePort(): Promise<number> {
  const { url, close } = await openFront();
  close();
  return Number(new URL(url).port);
}
