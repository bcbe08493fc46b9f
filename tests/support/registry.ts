// An npm registry on loopback, with packages of one module each.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";

const manifestOf = (name: string) => ({ name, version: "1.0.0", type: "module", main: "index.js" });

function tarball(name: string, source: string): Buffer {
  const folder = mkdtempSync(path.join(tmpdir(), "pdlc-package-"));
  mkdirSync(path.join(folder, "package"));
  writeFileSync(path.join(folder, "package/package.json"), JSON.stringify(manifestOf(name)));
  writeFileSync(path.join(folder, "package/index.js"), source);
  const bytes = execFileSync("tar", ["-czf", "-", "-C", folder, "package"]);
  rmSync(folder, { recursive: true });
  return bytes;
}

/** `modules` gives each package's source by its name. */
export async function startRegistry(modules: Record<string, string>) {
  const routes = new Map<string, string | Buffer>();
  const requests: string[] = [];
  const server = http.createServer(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(routes.has(url) ? 200 : 404).end(routes.get(url) ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const [name, source] of Object.entries(modules)) {
    const [bytes, at] = [tarball(name, source), `/${name}/-/${name}-1.0.0.tgz`];
    const dist = { tarball: url + at, integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}` };
    const versions = { "1.0.0": { ...manifestOf(name), dist } };
    routes.set(at, bytes).set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
  }
  return { env: { NPM_CONFIG_REGISTRY: url }, requests, close: () => server.close().closeAllConnections() };
}
