import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { onTestFinished } from "vitest";

/** A server on loopback, until the test ends. Gives its address. */
export async function serve(answer, tls?) {
  const server = (tls ? https.createServer(tls, answer) : http.createServer(answer)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
}
