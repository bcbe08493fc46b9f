import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import { isShown, type Mount, realPath } from "./mounts.ts";
import type { Environment } from "./runner.ts";
import { HOME } from "./system.ts";

/** A link in the private HOME, by its path there, and the host path that it leads to. */
export type HomeLink = [name: string, target: string];

const OWN = /^\/((proc|dev|pdlc)(\/.*)?|tmp|etc)?$/;

// Made inside the sandbox, where a link that was planted in HOME leads nowhere on the host.
const MAKE_LINKS =
  'while [ "$1" != -- ]; do [ -e "$1" ] || { mkdir -p "${1%/*}" && ln -sfn "$2" "$1"; }; shift 2; done; shift; exec "$@"';

/** The mounts for `sandbox.paths`. One that starts with `~/` is also linked from the private HOME. */
export function passedPaths(
  paths: readonly string[],
  hostEnv: Environment,
  shown: readonly Mount[],
): { mounts: Mount[]; links: HomeLink[] } {
  const mounts: Mount[] = [];
  const links: HomeLink[] = [];
  for (const given of paths) {
    const inHome = given.startsWith("~/");
    const at = path.resolve(inHome ? path.join(hostEnv.HOME ?? "/", given.slice(2)) : given);
    if (!(inHome || path.isAbsolute(given)) || OWN.test(at)) {
      throw new PdlcError(
        `sandbox.paths cannot pass "${given}" in.`,
        "Name one file or folder of the machine, by an absolute path or one that starts with `~/`.",
      );
    }
    const from = realPath(at);
    if (!from) continue;
    // A link in a folder that is already there cannot be mounted on, but what it leads to can.
    mounts.push({ kind: "show", from, at: isShown([...shown, ...mounts], path.dirname(at)) ? from : at });
    if (inHome) links.push([path.relative("~", given), at]);
  }
  return { mounts, links };
}

/** What goes before a command, so that it finds the links in its HOME. */
export function linking(links: readonly HomeLink[]): string[] {
  if (links.length === 0) return [];
  return ["/bin/sh", "-c", MAKE_LINKS, "pdlc", ...links.flatMap(([name, target]) => [`${HOME}/${name}`, target]), "--"];
}
