import http from "node:http";
import { gunzipSync } from "node:zlib";

interface Asking {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** As much of a `Response` as Octokit reads. */
interface Reply {
  url: string;
  status: number | undefined;
  headers: Iterable<[string, string]> & { get(name: string): string | null | undefined };
  text(): Promise<string>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

const TIMEOUT_MS = 60_000;
const REDIRECTS = [301, 302, 303, 307, 308];

/**
 * A `fetch` for GitHub's small JSON calls. Node's own is slow to load and builds web streams for each call, which took a
 * third of the server's time under load. With it, Octokit also takes an answer that breaks off for an empty one.
 */
export async function leanFetch(url: string, { method, headers: sent, body }: Asking): Promise<Reply> {
  const { origin, protocol, hostname, port, pathname, search } = new URL(url);
  const options = { host: hostname, port, path: pathname + search, method };
  const transport = protocol === "https:" ? await import("node:https") : http;
  const chunks: Buffer[] = [];
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const request = transport.request({ ...options, headers: { ...sent, "accept-encoding": "gzip" } }, (answer) => {
      answer.on("data", (chunk: Buffer) => chunks.push(chunk));
      answer.on("error", reject).on("end", () => resolve(answer));
    });
    const timer = setTimeout(() => request.destroy(new Error("GitHub did not answer in time.")), TIMEOUT_MS);
    request
      .on("error", reject)
      .on("close", () => clearTimeout(timer))
      .end(body);
  });
  const { statusCode: status = 0 } = response;
  if (REDIRECTS.includes(status) && response.headers.location) {
    // This is rare, so Node's own takes over. A job's log lies on another server, which must not get the token.
    const next = new URL(response.headers.location, url);
    const kept = next.origin === origin ? sent : {};
    return fetch(next, { method, headers: kept, body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  }
  const headers = new Map(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
  const isPacked = chunks.length > 0 && headers.get("content-encoding") === "gzip";
  const bytes = isPacked ? gunzipSync(Buffer.concat(chunks)) : Buffer.concat(chunks);
  return {
    url,
    status,
    headers,
    text: async () => bytes.toString(),
    arrayBuffer: async () => new Uint8Array(bytes).buffer,
  };
}
