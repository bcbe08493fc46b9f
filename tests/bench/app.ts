// The App's server under load on loopback, beside a Probot app that has no handler: as it comes, and with its log off.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { webhookHeaders } from "../fakes/github/webhooks.ts";
import { freePort, launch, SERVER, serverEnv, WEBHOOKS } from "../support/app-server.ts";

const SECRET = "dummy";
const ADDRESS = "http://localhost";
const CONNECTIONS = 16;
const ROUNDS = 10;
const WARM_UP = 5000;

/** Of each hundred deliveries. A push to a pull request sets off many checks and workflow runs. */
const MIX: [share: number, event: string, action: string, comment?: string][] = [
  [18, "check_run", "created"],
  [18, "check_run", "completed"],
  [10, "check_suite", "completed"],
  [14, "workflow_run", "requested"],
  [14, "workflow_run", "completed"],
  [10, "issue_comment", "created", "Thanks, that looks right."],
  [5, "pull_request", "labeled"],
  [4, "pull_request_review", "submitted"],
  [4, "issues", "opened"],
  [2, "pull_request", "synchronize"],
  [1, "issue_comment", "created", "/pdlc status"],
];
const isRelevant = ({ action, comment }: Delivery) => action === "synchronize" || comment?.startsWith("/pdlc");

type Delivery = ReturnType<typeof deliveriesOf>[number];
type Running = Awaited<ReturnType<typeof launch>>;

/** GitHub's own examples, for their real sizes. */
function deliveriesOf() {
  const kinds: { name: string; examples: any[] }[] = createRequire(import.meta.url)("@octokit/webhooks-examples");
  const hundred = MIX.flatMap(([share, event, action, comment]) => {
    const payload = structuredClone(
      kinds.find(({ name }) => name === event)!.examples.find((one) => one.action === action),
    );
    if (comment)
      Object.assign(payload, {
        comment: { ...payload.comment, body: comment },
        issue: { ...payload.issue, pull_request: {} },
      });
    const body = JSON.stringify({ ...payload, installation: { id: 1 } });
    const delivery = { action, comment, body: Buffer.from(body), headers: webhookHeaders(SECRET, event, body) };
    return Array.from({ length: share }, () => delivery);
  });
  return hundred.map((_, index) => hundred[(index * 37) % hundred.length]!);
}

/** Answers at once and counts. The full stand-in runs git for each call, and would be what is measured. */
async function startQuickGitHub() {
  const side = { sha: "0".repeat(40), ref: "tidy", repo: { id: 1 } };
  const answers: [RegExp, object][] = [
    [/\/app$/, { id: 1, slug: "pdlc" }],
    [/\/deliveries/, []],
    [/access_tokens$/, { token: "ghs_dummy", expires_at: new Date(Date.now() + 3_600_000) }],
    [/\/variables\//, { value: ADDRESS }],
    [/\/permission$/, { permission: "write" }],
    [/\/pulls\//, { number: 1, head: side, base: side }],
    [/\/commits\//, { check_runs: [] }],
    [/./, { id: 1 }],
  ];
  const github = { calls: 0, url: "", close: () => server.close().closeAllConnections() };
  const server = createServer((incoming, response) => {
    github.calls++;
    const [, json] = answers.find(([pattern]) => pattern.test(incoming.resume().url!))!;
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(json));
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(github, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

/** Gives the seconds that it took. */
async function send({ port }: Running, deliveries: Delivery[], count: number): Promise<number> {
  const agent = new Agent({ keepAlive: true });
  const start = performance.now();
  let sent = 0;
  const connection = async () => {
    while (sent < count) {
      const { headers, body } = deliveries[sent++ % deliveries.length]!;
      const sending = request({ host: "127.0.0.1", port, path: WEBHOOKS, method: "POST", agent, headers }).end(body);
      const [answer] = await once(sending, "response");
      await once(answer.resume(), "end");
      if (answer.statusCode !== 200) throw new Error(`${headers["x-github-event"]} got ${answer.statusCode}.`);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  agent.destroy();
  return (performance.now() - start) / 1000;
}

const residentMiB = ({ pid }: Running) =>
  Math.round(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024);

/** User and system time, which other programs on the machine disturb less than they do a rate. Linux counts in 10 ms. */
function cpuSeconds({ pid }: Running): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]!.split(" ").slice(11);
  return (Number(user) + Number(system)) / 100;
}

/** The servers take turns, so that a busy moment of the machine's hits them all. */
export async function benchApp(count = 50_000) {
  const github = await startQuickGitHub();
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const credentials = { APP_ID: "1", PRIVATE_KEY: String(key), WEBHOOK_SECRET: SECRET };
  const env = { ...serverEnv(github.url, ADDRESS), ...credentials, NODE_ENV: "production" };
  const bareApp = `const { port } = await (await import("${import.meta.resolve("probot")}")).run(() => {});
    console.error("Listening", JSON.stringify({ port }));`;
  const running: Running[] = [];
  try {
    const ours = await launch([SERVER], env);
    running.push(ours);
    for (const LOG_LEVEL of ["info", "fatal"]) {
      const bareEnv = { ...env, LOG_LEVEL, PORT: String(await freePort()) };
      running.push(await launch(["--input-type=module", "-e", bareApp], bareEnv, { stdout: "ignore" }));
    }
    const mix = deliveriesOf();
    for (const server of running) await send(server, mix, WARM_UP);

    const callsFor = async (deliveries: Delivery[]) => {
      const before = github.calls;
      await send(ours, deliveries, deliveries.length);
      return (github.calls - before) / deliveries.length;
    };
    const callsPerIrrelevant = await callsFor(mix.filter((one) => !isRelevant(one)));
    const callsPerCommand = await callsFor(mix.filter((one) => one.comment && isRelevant(one)));

    const tallies = running.map((server) => ({
      server,
      seconds: 0,
      cpu: cpuSeconds(server),
      memoryMiB: [residentMiB(server)],
    }));
    for (let round = 0; round < ROUNDS; round++) {
      for (const tally of tallies) {
        tally.seconds += await send(tally.server, mix, count / ROUNDS);
        tally.memoryMiB.push(residentMiB(tally.server));
      }
    }
    const [pdlc, bare, bareSilent] = tallies.map(({ server, seconds, cpu, memoryMiB }) => ({
      perSecond: Math.round(count / seconds),
      pdlcShare: Number((seconds / tallies[0]!.seconds).toFixed(2)),
      cpuMicroseconds: Math.round(((cpuSeconds(server) - cpu) / count) * 1e6),
      memoryMiB: memoryMiB.join(" "),
    }));
    return { deliveries: count, callsPerIrrelevant, callsPerCommand, server: { pdlc, bare, bareSilent } };
  } finally {
    await Promise.all(running.map((server) => server.stop("SIGKILL")));
    github.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(await benchApp(Number(process.argv[2] ?? 50_000)));
