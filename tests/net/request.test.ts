import { execFileSync } from "node:child_process";
import { globalAgent } from "node:https";
import { expect, onTestFinished, test } from "vitest";
import { Headers } from "../../src/net/headers.ts";
import { bytesOf, request, textOf } from "../../src/net/request.ts";
import { serve } from "../support/serve.ts";

const GET = { headers: { authorization: "Bearer dummy" } };
const echo = ({ headers }, response) => response.end(headers.authorization ?? "none");
const read = async (url, asking = GET) => textOf(await request(url, asking));

test("HTTPS needs a certificate that is trusted", async () => {
  const making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test -addext";
  const pem = execFileSync("openssl", [...making.split(" "), "subjectAltName=IP:127.0.0.1"], { stdio: "pipe" });
  const url = await serve(echo, { key: pem, cert: pem });
  await expect(read(url)).rejects.toThrow("self-signed");
  globalAgent.options.ca = pem;
  onTestFinished(() => {
    delete globalAgent.options.ca;
  });
  expect(await read(url)).toBe("Bearer dummy");
});

test("a redirect is followed, and the token stays with its own server", async () => {
  const elsewhere = await serve(echo);
  const url = await serve((asked, response) => {
    const location = { "/renamed": "/new", "/away": elsewhere, "/loop": "/loop" }[asked.url];
    return location ? response.writeHead(301, { location }).end() : echo(asked, response);
  });
  expect(await read(`${url}/renamed`)).toBe("Bearer dummy");
  expect(await read(`${url}/away`)).toBe("none");
  await expect(read(`${url}/loop`)).rejects.toThrow("redirects more often");
});

test("an answer that never comes, or never ends, is given up", async () => {
  const url = await serve(({ url: path, socket }, response) => {
    if (path === "/begun") response.write("[");
    if (path === "/no-length") socket.write("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n[");
  });
  for (const path of ["/", "/begun", "/no-length"])
    await expect(read(url + path, { ...GET, timeoutMs: 50 })).rejects.toThrow("did not answer in time");
});

test("a signal stops a body that is being read", async () => {
  const url = await serve((_, response) => response.write("["));
  const stopping = new AbortController();
  const reading = bytesOf(await request(url, { ...GET, signal: stopping.signal }));
  stopping.abort();
  await expect(reading).rejects.toThrow("aborted");
});

test("a signal that comes with the last bytes does no harm", async () => {
  const url = await serve((_, response) => response.end("all"));
  const stopping = new AbortController();
  const { body } = await request(url, { ...GET, signal: stopping.signal });
  let text = "";
  for await (const chunk of body) {
    text += chunk;
    stopping.abort();
  }
  expect(text).toBe("all");
  await expect(request(url, { ...GET, signal: stopping.signal })).rejects.toThrow("aborted");
});

test("a body is sent again after a 307, and not after a 303", async () => {
  const url = await serve(async (asked, response) =>
    asked.url === "/there"
      ? response.end(`${asked.method} ${(await asked.toArray()).join("")}`)
      : response.writeHead(Number(asked.url.slice(1)), { location: "/there" }).end(),
  );
  const post = { ...GET, method: "POST", body: "thé" };
  expect([await read(`${url}/307`, post), await read(`${url}/303`, post)]).toEqual(["POST thé", "GET "]);
});

test("a request names pdlc, unless its caller names itself", async () => {
  const url = await serve(({ headers }, response) => response.end(headers["user-agent"]));
  expect([await read(url), await read(url, { headers: { "user-agent": "sdk" } })]).toEqual(["pdlc", "sdk"]);
});

test("headers behave as Node's own do", () => {
  const use = (Class) => {
    const headers = new Class(new Class({ Accept: "a", "X-Gone": "1" }));
    headers.append("ACCEPT", "b");
    headers.set("X-Key", "old");
    headers.set("x-key", "new");
    headers.delete("X-GONE");
    return [[...headers.entries()], headers.get("X-KEY"), headers.get("x-gone"), headers.has("Accept")];
  };
  expect(use(Headers)).toEqual(use(globalThis.Headers));
});
