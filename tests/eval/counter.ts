// The run log holds costs but no count of requests, so each trial's requests pass through here, unchanged.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";

export async function startCounter(baseUrl: string) {
  let requests = 0;
  const server = http.createServer((incoming, outgoing) => {
    requests += 1;
    const target = new URL(baseUrl.replace(/\/$/, "") + incoming.url);
    // A connection of its own has no idle limit, and an answer may take minutes.
    const options = { method: incoming.method, headers: { ...incoming.headers, host: target.host }, agent: false };
    const onward = (target.protocol === "https:" ? https : http).request(target, options, (answer) => {
      outgoing.writeHead(answer.statusCode!, answer.headers);
      pipeline(answer, outgoing, () => {});
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: () => requests,
    close: () => server.close().closeAllConnections(),
  };
}
