import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { HOLD_PATH, TOKEN_PATH } from "../github/app-protocol.ts";
import type { App } from "./app.ts";
import { Deliveries } from "./deliveries.ts";
import { isSweep } from "./events.ts";
import { Jobs } from "./jobs.ts";
import { mayMatter, readPayload } from "./payload.ts";
import { Refusal } from "./refusal.ts";
import { WEBHOOK_PATH } from "./settings.ts";

type Answer = [status: number, body: string | object];

/** GitHub gives up on a delivery after ten seconds. */
const DEADLINE_MS = 9000;
const REQUEST_TIMEOUT_MS = 30_000;

/**
 * Probot's own middleware is not used: it takes a body of any size, reports a slow failure as a success, and logs
 * payloads. A request's path, headers and body never reach the log here.
 */
export class Server {
  readonly #app: App;
  readonly #deliveries: Deliveries;
  readonly #jobs: Jobs;
  readonly #http = createServer({ requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS });

  constructor(app: App) {
    this.#app = app;
    this.#deliveries = new Deliveries(app);
    this.#jobs = new Jobs(app);
    this.#http.on("request", (request, response) => {
      void this.#route(request)
        .catch((error: unknown) => this.#failure(request, error))
        .then(([status, body]) => {
          const isText = typeof body === "string";
          const text = isText ? `${body}\n` : JSON.stringify(body);
          response.writeHead(status, {
            "content-length": Buffer.byteLength(text),
            "content-type": isText ? "text/plain; charset=utf-8" : "application/json",
            "cache-control": "no-store",
            ...(!this.#http.listening && { connection: "close" }),
          });
          response.end(text);
        });
    });
  }

  /** Gives the port. */
  async start(): Promise<number> {
    const { port, host } = this.#app.settings;
    await once(this.#http.listen(port, host), "listening");
    return (this.#http.address() as AddressInfo).port;
  }

  /** Takes no more requests. The process ends by itself once those under way are done. */
  stop(): void {
    this.#http.close();
  }

  async #route(request: IncomingMessage): Promise<Answer> {
    const idToken = (): string => {
      const [, token] = /^Bearer (\S+)$/i.exec(request.headers.authorization ?? "") ?? [];
      if (token) return token;
      throw new Refusal(401, "Send the job's OIDC token as a bearer token.");
    };
    switch (`${request.method} ${request.url?.split("?")[0]}`) {
      case "GET /healthz":
      case "HEAD /healthz":
        return [200, "ok"];
      case `POST ${WEBHOOK_PATH}`:
        return this.#deliver(request);
      case `POST ${TOKEN_PATH}`:
        return [200, await this.#jobs.token(idToken())];
      case `POST ${HOLD_PATH}`:
        await this.#jobs.hold(idToken(), parse(await read(request, LIMITS.jobRequestBytes)));
        return [200, {}];
      default:
        throw new Refusal(404, "There is no such route.");
    }
  }

  async #deliver(request: IncomingMessage): Promise<Answer> {
    const { log } = this.#app.probot;
    const { "x-github-event": event, "x-hub-signature-256": signature } = request.headers;
    if (typeof signature !== "string" || !/^sha256=[0-9a-f]{64}$/.test(signature))
      throw new Refusal(401, "The delivery has no signature.");
    if (typeof event !== "string") throw new Refusal(400, "The delivery names no event.");
    const body = await read(request, LIMITS.deliveryBytes);
    if (!this.#app.hasSigned(body, signature))
      throw new Refusal(401, "The signature is wrong. WEBHOOK_SECRET must be the secret in the App's settings.");
    const json = parse(body);
    if (!mayMatter(event, json.action)) return [200, "Ignored."];
    const payload = readPayload(json);
    if ("fault" in payload) throw new Refusal(400, payload.fault);

    const handling = this.#deliveries.handle(event, payload).then(
      ({ said, mattered }): Answer => {
        const { owner, name } = payload.repository;
        log[mattered ? "info" : "debug"]({ ...about(request), repository: `${owner.login}/${name}` }, said);
        return [200, said];
      },
      (error: unknown) => this.#failure(request, error),
    );
    // The work goes on. A delivery that may yet fail counts as failed, but tomorrow's sweep makes good today's.
    const late: Answer = [isSweep(payload) ? 202 : 504, "Still working."];
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, DEADLINE_MS, late);
      void handling.then(resolve).finally(() => clearTimeout(timer));
    });
  }

  #failure(request: IncomingMessage, error: unknown): Answer {
    const { log } = this.#app.probot;
    if (error instanceof Refusal) {
      log.warn({ ...about(request), status: error.code }, error.message);
      return [error.code, error.message];
    }
    // Only the message: the error itself holds the request to GitHub.
    log.error({ ...about(request), reason: messageOf(error) }, "The request failed.");
    return [502, "It could not be done, and can be sent again. The server's log says why."];
  }
}

function about({ headers }: IncomingMessage): object {
  return { delivery: headers["x-github-delivery"]?.slice(0, 40), event: headers["x-github-event"]?.slice(0, 40) };
}

function read(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let size = 0;
    const refuse = (): void => {
      chunks = [];
      // What is still to come is thrown away, so that the sender gets to read the answer.
      request.removeAllListeners("data").resume();
      reject(new Refusal(413, `The body is larger than ${limit} bytes.`));
    };
    if (Number(request.headers["content-length"]) > limit) return refuse();
    request.on("data", (chunk: Buffer) => ((size += chunk.length) > limit ? refuse() : chunks.push(chunk)));
    request.on("end", () => resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)));
    request.on("error", () => reject(new Refusal(400, "The body was cut short.")));
  });
}

function parse(body: Buffer): { action?: unknown } {
  try {
    const json: unknown = JSON.parse(body.toString());
    if (typeof json === "object" && json !== null) return json;
  } catch {
    // Refused below.
  }
  throw new Refusal(400, "The body is not a JSON object.");
}
