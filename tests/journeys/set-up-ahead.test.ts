import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { call, finish } from "../fakes/claude/index.ts";
import { turns } from "../support/script.ts";
import { config } from "../support/shop.ts";
import { story } from "./story.ts";

test("the project is set up while triage thinks, and that ends with the job if no Actor comes", async () => {
  const registry = createServer().listen(0, "127.0.0.1");
  await once(registry, "listening");
  onTestFinished(() => void registry.close());
  const connected = once(registry, "connection");
  const endless = `node -e "require('net').connect(${registry.address().port}, '127.0.0.1')"`;
  let ended;
  const world = await story({
    files: { ".pdlc/config.yml": config().replace("commands:", `commands:\n  setup: ${endless}`) },
    script: {
      triage: turns([call("read", { path: "README.md" })], async () => {
        const [socket] = await connected;
        ended = once(socket.resume(), "close");
        return [finish({ path: "tweak", reason: "Unclear.", question: "Points for what?" })];
      }),
    },
  });

  await world.start();

  await ended;
  expect(world.lastSaid()).toContain("Points for what?");
});
