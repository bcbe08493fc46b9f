import http from "node:http";
import https from "node:https";
import { REQUEST_TIMEOUT_MS, TOO_LATE } from "../github/client.ts";

interface Asking {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** As much of a `Response` as Octokit reads. */
interface Reply {
  url: string;
  status: number | undefined;
  headers: Map<string, string>;
  text(): Promise<string>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

/**
 * A `fetch` for the server's small JSON calls. Node's own builds web streams for each, which took a third of the server's
 * time under load. This one follows no redirect: a delivery names the repository as it is called now.
 */
export function leanFetch(url: string, { method, headers: sent, body }: Asking): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const { protocol, hostname, port, pathname, search } = new URL(url);
    const options = { host: hostname, port, path: pathname + search, method, headers: sent };
    const request = (protocol === "https:" ? https : http).request(options, (response) => {
      const { statusCode: status = 0 } = response;
      if (status >= 300 && status < 400 && status !== 304)
        reject(new Error(`GitHub redirected the request (${status}).`));
      const headers = new Map(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
      const chunks: Buffer[] = [];
      const text = async (): Promise<string> => Buffer.concat(chunks).toString();
      const arrayBuffer = (): Promise<ArrayBuffer> => new Blob(chunks).arrayBuffer();
      response.on("data", (chunk: Buffer) => chunks.push(chunk));
      response.on("error", reject).on("end", () => resolve({ url, status, headers, text, arrayBuffer }));
    });
    const timer = setTimeout(() => request.destroy(new Error(TOO_LATE)), REQUEST_TIMEOUT_MS);
    request
      .on("error", reject)
      .on("close", () => clearTimeout(timer))
      .end(body);
  });
}
