import { type Answer, type Asking, request, textOf } from "../net/request.ts";

/** As much of a `Response` as the SDK reads. */
interface Reply extends Answer {
  text(): Promise<string>;
  json(): Promise<unknown>;
}

type Init = Omit<Asking, "headers"> & { headers: Iterable<[string, string]> };

/** The SDK's `fetch`. The SDK itself gives up on an answer that is late or stalls. */
export async function sdkFetch(url: string, { method, headers, body, signal }: Init): Promise<Reply> {
  const sent = { ...Object.fromEntries(headers), "accept-encoding": "identity" };
  const answer = await request(url, { method, headers: sent, body, signal });
  return { ...answer, text: () => textOf(answer), json: async () => JSON.parse(await textOf(answer)) };
}
