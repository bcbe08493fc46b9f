import { readFile } from "node:fs/promises";
import path from "node:path";
import { normalise } from "../core/text.ts";
import { isShown, type Mount, realPath, show } from "./mounts.ts";
import type { Environment } from "./runner.ts";

const NAME_SERVICE = ["/etc/resolv.conf", "/etc/hosts", "/etc/gai.conf"];
const CERTIFICATES =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|(GIT_SSL|CARGO_HTTP)_CAINFO|PIP_CERT|NPM_CONFIG_CAFILE)$/i;
const ADDRESSES = new RegExp(
  `^(${[
    "(HTTPS?|ALL|NO)_PROXY",
    "NPM_CONFIG_(REGISTRY|PROXY|HTTPS_PROXY|NOPROXY)",
    "YARN_(REGISTRY|NPM_REGISTRY_SERVER)",
    "COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)",
    "PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST)",
    "UV_((EXTRA_)?INDEX_URL|DEFAULT_INDEX|NATIVE_TLS)",
    "GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB)",
    "CARGO_REGISTRIES_\\w+_INDEX",
    "MVNW_REPOURL",
  ].join("|")})$`,
  "i",
);
const NPM_SETTING = /^((@[\w.-]+:)?registry|proxy|https-proxy|noproxy)$/;
const PIP_SETTING = /^((extra[-_])?index[-_]url|trusted[-_]host|proxy)$/;
const NPMRC = "/pdlc/npmrc";

interface Network {
  mounts: Mount[];
  env: Record<string, string>;
}

export const OFFLINE: Network = {
  mounts: [{ kind: "text", at: "/etc/hosts", text: "127.0.0.1 localhost\n::1 localhost\n" }],
  env: {},
};

/** How the host reaches its package registries, less every setting that could hold a credential. */
export async function onlineSettings(hostEnv: Environment, shown: readonly Mount[]): Promise<Network> {
  const mounts = NAME_SERVICE.map(show);
  const env: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(hostEnv)) {
    if (ADDRESSES.test(name) && isPlain(value)) env[name] = value;
    const file = CERTIFICATES.test(name) ? realPath(value) : undefined;
    if (!file) continue;
    env[name] = file;
    if (!isShown([...shown, ...mounts], file)) mounts.push(show(file));
  }

  // As files of the lowest rank, so that the project's own settings still win.
  const inHome = (...files: string[]): string[] =>
    files.flatMap((file) => (hostEnv.HOME ? [path.join(hostEnv.HOME, file)] : []));
  const npm = await settingsIn(
    hostEnv.NPM_CONFIG_USERCONFIG ? [hostEnv.NPM_CONFIG_USERCONFIG] : inHome(".npmrc"),
    NPM_SETTING,
  );
  if (npm) {
    mounts.push({ kind: "text", at: NPMRC, text: npm });
    env.NPM_CONFIG_GLOBALCONFIG = NPMRC;
  }
  const pip = await settingsIn(["/etc/pip.conf", ...inHome(".pip/pip.conf", ".config/pip/pip.conf")], PIP_SETTING);
  if (pip) mounts.push({ kind: "text", at: "/etc/pip.conf", text: `[global]\n${pip}` });
  return { mounts, env };
}

/** No user and password, no query, and no variable for a tool to fill in. */
function isPlain(address: string): boolean {
  return address !== "" && !/[@?$]/.test(address);
}

/** The `key=value` lines with a wanted key and a plain value. A later file wins. */
async function settingsIn(files: readonly string[], wanted: RegExp): Promise<string> {
  const texts = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
  const settings = new Map<string, string>();
  for (const line of texts.flatMap((text) => normalise(text).split("\n"))) {
    const [key = "", ...rest] = line.split("=").map((part) => part.trim());
    if (wanted.test(key) && isPlain(rest.join("="))) settings.set(key, `${key}=${rest.join("=")}\n`);
  }
  return [...settings.values()].join("");
}
