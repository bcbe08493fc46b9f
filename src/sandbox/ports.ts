import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import net from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Mount } from "./mounts.ts";
import relayScript from "./relay.cjs?raw";
import { Turns } from "./turns.ts";

const SOCKETS = "/pdlc/ports";
/** Each connection costs pdlc two descriptors. */
const CONNECTIONS = 400;

const turns = new Turns();

/** Commands that use the passed ports run one at a time, since they share whatever listens there. */
export function portsTurn<T>(task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  return turns.take("ports", true, task, signal);
}

interface Relay {
  mounts: Mount[];
  /** Goes before the command. */
  argv: string[];
}

/** While `task` runs, a Unix socket for each port leads to that port on the host's loopback, and nowhere else. */
export async function withRelay<T>(ports: readonly number[], task: (relay: Relay) => Promise<T>): Promise<T> {
  if (ports.length === 0) return task({ mounts: [], argv: [] });
  const folder = await mkdtemp(path.join(tmpdir(), "pdlc-ports-"));
  const open = new Set<net.Socket>();
  const servers = ports.map((port) => forwarder(port, open).listen(path.join(folder, String(port))));
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
    return await task({
      mounts: [{ kind: "show", at: SOCKETS, from: folder }],
      argv: [process.execPath, "--input-type=commonjs", "-e", relayScript, "--", SOCKETS, ports.join(",")],
    });
  } finally {
    for (const server of servers) server.close();
    for (const socket of open) socket.destroy();
    await rm(folder, { recursive: true, force: true });
  }
}

function forwarder(port: number, open: Set<net.Socket>): net.Server {
  const server = net.createServer({ allowHalfOpen: true }, (near) => {
    const far = net.connect({ port, host: "localhost", autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      open.add(from);
      from.on("close", () => open.delete(from)).on("error", () => to.destroy());
      from.pipe(to);
    }
  });
  server.maxConnections = CONNECTIONS;
  return server;
}
