import { expect, test } from "vitest";
import { dial, read, sandbox, serve } from "./support.ts";

test("a passed port is reached, and no other, and only by a command that asks for ports", async () => {
  const [passed, other] = await Promise.all([
    serve((client) => client.end("database")),
    serve((client) => client.end("other")),
  ]);
  const { node } = await sandbox({ passage: { ports: [passed, passed] } });
  expect((await node(dial(passed, "localhost"), { ports: true })).output).toBe("database");
  expect((await node(dial(other, "127.0.0.1"), { ports: true })).output).toBe("ECONNREFUSED\n");
  expect((await node(dial(passed, "127.0.0.1"))).output).toBe("ECONNREFUSED\n");
  expect((await node(dial(passed, "127.0.0.1"), { ports: true, network: true })).output).toBe("database");
});

test("a large answer to a client that has finished sending arrives whole", async () => {
  const port = await serve((client) => client.pipe(client));
  const { node } = await sandbox({ passage: { ports: [port] } });
  const script = `let bytes = 0; require("net").connect(${port}, "127.0.0.1").end(Buffer.alloc(5e6))
    .on("data", (chunk) => (bytes += chunk.length)).on("end", () => console.log(bytes))`;
  expect((await node(script, { ports: true })).output).toBe("5000000\n");
});

test("input, output and the exit code pass through the relay", async () => {
  const { sh } = await sandbox({ passage: { ports: [await serve(() => {})] } });
  expect(await sh("cat; exit 7", { ports: true, input: "in" })).toMatchObject({ exitCode: 7, output: "in" });
  expect((await sh("kill -TERM $$", { ports: true })).exitCode).toBe(143);
});

test("commands that use ports run one at a time, and one that waits can be aborted", async () => {
  const { sh, place } = await sandbox({ passage: { ports: [await serve(() => {})] } });
  const step = (name, signal?) => sh(`echo ${name} >>order; sleep 0.2; echo ${name} >>order`, { ports: true, signal });
  const abort = new AbortController();
  const [first, aborted, last] = [step("a"), step("b", abort.signal), step("c")];
  abort.abort(new Error("cancelled"));
  await expect(aborted).rejects.toThrow("cancelled");
  await Promise.all([first, last]);
  expect(read(place.tree, "order")).toBe("a\na\nc\nc\n");
});
