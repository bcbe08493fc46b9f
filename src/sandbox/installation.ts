import { existsSync } from "node:fs";
import path from "node:path";
import { isWithin, realPath } from "./mounts.ts";

/** Real paths on the host. */
export interface Host {
  home: string | undefined;
  toolCache: string | undefined;
}

/** Each is found only at the top of a folder that holds a toolchain and nothing else. */
const MARKS = [
  "conda-meta",
  "pyvenv.cfg",
  "include/node",
  "pkg/tool",
  "lib/jvm.cfg",
  "jre/lib",
  "lib/rustlib",
  "bin/m2.conf",
  "lib/plugins",
];
/** What programs need of any other prefix. Settings and credentials lie beside these, or in `etc`. */
const PREFIX_PARTS = ["lib", "lib64", "libexec", "include", "Cellar"];
/** What the shims of pyenv and its kin need. */
const MANAGER_PARTS = ["shims", "bin", "libexec", "versions", "version", "plugins", "pyenv.d", "rbenv.d"];
const SHARED = /^\/(tmp|var|var\/tmp|opt|srv|mnt|media|home|root|run|etc|usr|usr\/local|proc|sys|dev|pdlc)?$/;

/**
 * The host paths that the programs in `folder` need, some of which may not exist. For a `program` that is only
 * linked from the PATH, its neighbours are shown only if they are part of a toolchain.
 */
export function installationOf(folder: string, host: Host, program?: string): string[] {
  return partsOf(folder, host, program).filter((part) => {
    const real = realPath(part);
    return real !== undefined && !isPersonal(real, host);
  });
}

function partsOf(folder: string, host: Host, program?: string): string[] {
  const real = realPath(folder) ?? folder;
  const name = path.basename(folder);
  const prefix = path.dirname(folder);
  const parts = (names: readonly string[]): string[] => names.map((part) => path.join(prefix, part));
  const has = (file: string): boolean => existsSync(path.join(prefix, file));
  const dedicated = !isPersonal(realPath(prefix) ?? prefix, host) && path.basename(prefix) !== ".local";

  if (host.toolCache && isWithin(host.toolCache, folder)) {
    // The cache is laid out as <tool>/<version>/<architecture>.
    return [path.join(host.toolCache, ...path.relative(host.toolCache, folder).split("/").slice(0, 3))];
  }
  if (has("shims") && has("versions")) return parts(MANAGER_PARTS);
  if (/^(s|conda)?bin$/.test(name) && dedicated && MARKS.some(has)) return [prefix];
  if (checkoutAround(real, host)) return [];
  const modules = /^.*?\/node_modules(?=\/)/.exec(folder);
  if (modules) return [modules[0]];
  if (/^s?bin$/.test(name) && dedicated) return [folder, ...parts(PREFIX_PARTS)];
  return [program && !isWithin("/opt", real) ? program : folder];
}

/** Whether a folder holds more than programs: a home folder, a checkout, or one that the whole machine uses. */
function isPersonal(folder: string, { home }: Host): boolean {
  const holdsHome = home !== undefined && isWithin(folder, home);
  return holdsHome || SHARED.test(folder) || /^\/home\/[^/]+$/.test(folder) || existsSync(path.join(folder, ".git"));
}

/** The top of the checkout that holds a folder. A home folder that is kept in git does not count. */
export function checkoutAround(folder: string, host: Host): string | undefined {
  if (folder === host.home || folder === "/") return undefined;
  return existsSync(path.join(folder, ".git")) ? folder : checkoutAround(path.dirname(folder), host);
}
