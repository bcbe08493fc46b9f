import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { once } from "node:events";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { openSandbox } from "../../src/sandbox/bubblewrap.ts";
import { findProgram } from "../../src/sandbox/install.ts";
import { defaultLimits } from "../../src/sandbox/watch.ts";

export const PASSAGE = { env: [], paths: [], ports: [], commandMinutes: 1 };
export const SYSTEM_PATH = `${path.dirname(findProgram("bwrap", process.env) ?? "/usr/bin/bwrap")}:/usr/bin:/bin`;

/** A folder with these files, all executable, that goes when the test ends. */
export function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "pdlc-test-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  write(root, files);
  return root;
}

export function write(root, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text, { mode: 0o755 });
  }
}

export const read = (...parts) => readFileSync(path.join(...parts), "utf8");

export function placeWith(files = {}) {
  return { tree: folderWith({ ".git": "gitdir: nowhere\n", ...files }), home: folderWith(), readable: [] };
}

export async function sandbox({ files = {}, passage = {}, env = {}, limits = {} } = {}) {
  const hostEnv = { PATH: SYSTEM_PATH, HOME: folderWith(), ...env };
  const runner = await openSandbox({ ...PASSAGE, ...passage }, hostEnv, { ...defaultLimits(), ...limits });
  const place = placeWith(files);
  const sh = (script, options = {}) => runner.run({ argv: ["sh", "-c", script], place, ...options });
  const node = (script, options = {}) => runner.run({ argv: [process.execPath, "-e", script], place, ...options });
  const says = async (script, options = {}) => (await sh(script, options)).output.trim();
  return { runner, place, sh, node, says };
}

/** A server of the test's own, on a free loopback port or a Unix socket. */
export async function serve(onConnection, socketPath?) {
  const server = net.createServer({ allowHalfOpen: true }, (socket) => onConnection(socket.on("error", () => {})));
  await once(socketPath ? server.listen(socketPath) : server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A script that prints what a server says, or why it cannot be reached. */
export const dial = (...address) =>
  `require("net").connect(...${JSON.stringify(address)}).on("error", (error) => console.log(error.code)).pipe(process.stdout)`;
