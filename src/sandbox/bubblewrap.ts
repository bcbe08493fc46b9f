import { existsSync, lstatSync, readlinkSync } from "node:fs";
import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import type { CommandResult, Invocation, Passage, Runner } from "./runner.ts";
import { launch } from "./spawn.ts";

// Every worktree is seen at the same paths, so editable installs and caches hold in its copies.
const TREE = "/pdlc/work";
const HOME = "/pdlc/home";

const ISOLATION = [
  "--unshare-all",
  "--unshare-user",
  "--disable-userns",
  "--cap-drop",
  "ALL",
  "--die-with-parent",
  "--new-session",
];
const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib64",
  "/etc/alternatives",
  "/etc/ld.so.cache",
  "/etc/passwd",
  "/etc/group",
  "/etc/hosts",
];
const ONLINE = ["/etc/resolv.conf", "/etc/ssl/certs"];

type Environment = Record<string, string | undefined>;

/** The sandbox, once a command has been seen to run in it. Throws with the fix where there is none. */
export async function openSandbox(passage: Passage, hostEnv: Environment): Promise<Runner> {
  const folders = (hostEnv.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const bwrap = folders.map((folder) => path.join(folder, "bwrap")).find((file) => existsSync(file));
  if (!bwrap)
    throw new PdlcError(
      "There is no sandbox: bubblewrap is not installed.",
      "Install it with `sudo apt-get install bubblewrap`.",
    );
  const nodePrefix = path.dirname(path.dirname(process.execPath));
  const fixed = [
    ...ISOLATION,
    ...SYSTEM.flatMap(systemMount),
    "--proc",
    "/proc",
    "--dev",
    "/dev",
    "--tmpfs",
    "/tmp",
    ...[nodePrefix, ...passage.paths].flatMap(readable),
  ];
  const probe = await launch({ argv: [bwrap, ...fixed, "/bin/true"], cwd: "/", env: {}, timeoutMs: 10_000 });
  if (probe.exitCode !== 0) {
    throw new PdlcError(
      `The sandbox does not start: ${probe.output.trim()}`,
      "On Ubuntu, run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.",
    );
  }
  return {
    confined: true,
    rootOf: () => TREE,
    run({ argv, place, env, network, readOnly = [], timeoutMs, ...rest }: Invocation): Promise<CommandResult> {
      const passed = Object.fromEntries(passage.env.map((name) => [name, hostEnv[name]]));
      const mounts = [
        ...(network ? ["--share-net", ...ONLINE.flatMap(readable)] : []),
        ...place.readable.flatMap(readable),
        "--bind",
        place.home,
        HOME,
        "--bind",
        place.tree,
        TREE,
        ...[...readOnly, ".git"].flatMap((file) => [
          "--ro-bind-try",
          path.join(place.tree, file),
          path.join(TREE, file),
        ]),
      ];
      return launch({
        ...rest,
        argv: [bwrap, ...fixed, ...mounts, "--chdir", TREE, "--", ...argv],
        cwd: "/",
        env: {
          PATH: `${nodePrefix}/bin:/usr/local/bin:/usr/bin:/bin`,
          HOME,
          CI: "true",
          LANG: "C.UTF-8",
          ...passed,
          ...env,
        },
        timeoutMs: timeoutMs ?? passage.commandMinutes * 60_000,
      });
    },
  };
}

function readable(file: string): string[] {
  return ["--ro-bind-try", file, file];
}

function systemMount(file: string): string[] {
  const isTopLink = path.dirname(file) === "/" && lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  return isTopLink ? ["--symlink", readlinkSync(file), file] : readable(file);
}
