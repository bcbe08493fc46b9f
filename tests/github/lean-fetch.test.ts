import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { leanFetch } from "../../src/github/lean-fetch.ts";

async function serve(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const GET = { method: "GET", headers: { authorization: "Bearer dummy" } };

test("a compressed answer is asked for and unpacked", async () => {
  const url = await serve(({ headers }, response) =>
    response.writeHead(200, { "content-encoding": headers["accept-encoding"] }).end(gzipSync('"thé"')),
  );
  expect(await (await leanFetch(url, GET)).text()).toBe('"thé"');
});

test("an answer that breaks off is a fault, not an empty one", async () => {
  const url = await serve((_, response) =>
    response.writeHead(200, { "content-length": 100 }).write("[", () => response.destroy()),
  );
  await expect(leanFetch(url, GET)).rejects.toThrow("aborted");
});

test("a redirect is followed, and the token stays with its own server", async () => {
  const echo = ({ headers }, response) => response.end(headers.authorization ?? "none");
  const elsewhere = await serve(echo);
  const url = await serve((request, response) => {
    const location = { "/renamed": "/new", "/away": elsewhere }[request.url];
    return location ? response.writeHead(301, { location }).end() : echo(request, response);
  });
  expect(await (await leanFetch(`${url}/renamed`, GET)).text()).toBe("Bearer dummy");
  expect(await (await leanFetch(`${url}/away`, GET)).text()).toBe("none");
});
