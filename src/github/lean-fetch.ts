import { gunzipSync } from "node:zlib";
import { type Answer, type Asking, bytesOf, request } from "../net/request.ts";

/** As much of a `Response` as Octokit reads. */
interface Reply extends Omit<Answer, "body"> {
  text(): Promise<string>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

const TIMEOUT_MS = 60_000;

/** Octokit's `fetch`. It reads the whole answer first, since Octokit takes one that breaks off for an empty one. */
export async function leanFetch(url: string, { method, headers, body }: Asking): Promise<Reply> {
  const answer = await request(url, {
    method,
    headers: { ...headers, "accept-encoding": "gzip" },
    body,
    timeoutMs: TIMEOUT_MS,
  });
  const sent = await bytesOf(answer);
  const bytes = sent.length > 0 && answer.headers.get("content-encoding") === "gzip" ? gunzipSync(sent) : sent;
  return { ...answer, text: async () => bytes.toString(), arrayBuffer: async () => new Uint8Array(bytes).buffer };
}
