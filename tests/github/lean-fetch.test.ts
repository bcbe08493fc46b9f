import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { leanFetch } from "../../src/github/lean-fetch.ts";
import { serve } from "../support/serve.ts";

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
