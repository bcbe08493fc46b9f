// Node's `fetch` takes 40 ms and 7 MiB to load, and its web streams took a third of the App's time under load.
import type { IncomingMessage } from "node:http";
import { Headers } from "./headers.ts";

export interface Asking {
  method?: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal | null;
  /** For the whole answer, its body included. */
  timeoutMs?: number;
  mostRedirects?: number;
}

export interface Answer {
  /** Where it came from, after any redirect. */
  url: string;
  status: number;
  ok: boolean;
  headers: Headers;
  body: IncomingMessage;
}

const SEE_OTHER = 303;
const REDIRECTS = [301, 302, SEE_OTHER, 307, 308];
const MOST_REDIRECTS = 10;

/** One HTTP request, whose answer's body is still to be read. */
export async function request(url: string, asking: Asking): Promise<Answer> {
  const body = await send(new URL(url), asking);
  const { statusCode: status = 0, headers } = body;
  if (!REDIRECTS.includes(status) || !headers.location)
    return { url, status, ok: status < 300, body, headers: new Headers(headers) };
  body.destroy();
  const { mostRedirects = MOST_REDIRECTS } = asking;
  if (mostRedirects === 0) throw new Error(`${new URL(url).host} redirects more often than it may.`);
  const next = new URL(headers.location, url);
  // A job's log lies on another server, which must get no token or key.
  const kept = next.origin === new URL(url).origin ? asking.headers : {};
  const asGet = status === SEE_OTHER && { method: "GET", body: undefined };
  return request(next.href, { ...asking, ...asGet, headers: kept, mostRedirects: mostRedirects - 1 });
}

/** Fails if the body breaks off. */
export function bytesOf({ body }: Answer): Promise<Buffer> {
  const chunks: Buffer[] = [];
  return new Promise((resolve, reject) => {
    body.on("data", (chunk: Buffer) => chunks.push(chunk));
    body.on("error", reject).on("end", () => resolve(Buffer.concat(chunks)));
  });
}

export async function textOf(answer: Answer): Promise<string> {
  return (await bytesOf(answer)).toString();
}

async function send(url: URL, { method, headers, body, signal, timeoutMs }: Asking): Promise<IncomingMessage> {
  const transport = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    const sent = transport.request(url, { method, headers: { "user-agent": "pdlc", ...headers } }, (begun) =>
      resolve((answer = begun)),
    );
    // Node's own `signal` option can take a cut body for a whole one, or raise its error where nothing listens.
    const stop = (error: Error): void => {
      if (!answer?.complete) (answer ?? sent).destroy(error);
    };
    const abort = (): void => stop(signal?.reason);
    const timer = timeoutMs && setTimeout(() => stop(new Error(`${url.host} did not answer in time.`)), timeoutMs);
    signal?.addEventListener("abort", abort);
    sent.on("error", reject).on("close", () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    });
    sent.end(body);
  });
}
