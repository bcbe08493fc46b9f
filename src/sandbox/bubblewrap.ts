import { PdlcError } from "../core/errors.ts";
import { unique } from "../core/lists.ts";
import { confine } from "./confine.ts";
import { APPARMOR_SETTING, findProgram, INSTALL_COMMAND, installSandbox, isHostedRunner } from "./install.ts";
import { type Mount, show } from "./mounts.ts";
import { OFFLINE, onlineSettings } from "./online.ts";
import { type HomeLink, linking, passedPaths } from "./passed.ts";
import { portsTurn, withRelay } from "./ports.ts";
import { protect } from "./protect.ts";
import type { CommandResult, Environment, Invocation, Passage, Runner } from "./runner.ts";
import { withoutSecrets } from "./secrets.ts";
import { HOME, systemMounts, TREE } from "./system.ts";
import { findToolchains } from "./toolchains.ts";
import { Turns } from "./turns.ts";
import { defaultLimits, type Limits } from "./watch.ts";

const BASE_ENV = {
  HOME,
  USER: "pdlc",
  CI: "true",
  LANG: "C.UTF-8",
  // Toolchains are read-only, so `npm install -g` and `pip install` go to the private HOME.
  NPM_CONFIG_PREFIX: `${HOME}/.local`,
  PIP_BREAK_SYSTEM_PACKAGES: "1",
  NPM_CONFIG_UPDATE_NOTIFIER: "false",
};
const PROBE_MS = 60_000;

const trees = new Turns();

/** The sandbox, once a command has been seen to run in it. Throws with the fix where there is none. */
export async function openSandbox(
  passage: Passage,
  hostEnv: Environment,
  limits: Limits = defaultLimits(),
): Promise<Runner> {
  if (process.platform !== "linux") {
    throw new PdlcError(
      "There is no sandbox: bubblewrap runs only on Linux.",
      "On Windows, run pdlc in WSL 2 (`wsl --install`); on macOS, in a Linux virtual machine (`brew install lima && limactl start`). `init`, `plan`, `gate` and `doctor` work without one.",
    );
  }
  const toolchains = findToolchains(hostEnv, systemMounts());
  const passed = passedPaths(passage.paths, hostEnv, toolchains.mounts);
  const scratch = ["/tmp", "/var/tmp", "/dev/shm"].map(
    (at): Mount => ({ kind: "scratch", at, bytes: Math.floor(limits.memoryBytes / 4) }),
  );
  const fixed = [...scratch, ...toolchains.mounts, ...passed.mounts];
  const env = { ...BASE_ENV, ...toolchains.env };
  const passedEnv = withoutSecrets(hostEnv, (name) => passage.env.includes(name));
  const bwrap = await workingBubblewrap(hostEnv, fixed, limits);

  async function start(invocation: Invocation): Promise<CommandResult> {
    const { place, network, ports, readOnly = [] } = invocation;
    const reach = network ? await onlineSettings(hostEnv, fixed) : OFFLINE;
    const links = [...passed.links, ...(network ? corepackLink(hostEnv) : [])];
    // An online command shares the host's loopback already.
    return withRelay(ports && !network ? unique(passage.ports) : [], async (relay) => {
      const protection = protect(place.tree, readOnly);
      const home: Mount = { kind: "write", at: HOME, from: place.home };
      let undone: string[] = [];
      const result = await confine(bwrap, {
        ...invocation,
        argv: [...relay.argv, ...linking(links), ...invocation.argv],
        mounts: [...fixed, ...reach.mounts, ...relay.mounts, ...place.readable.map(show), home, ...protection.mounts],
        env: { ...env, ...reach.env, ...passedEnv, ...invocation.env },
        timeoutMs: invocation.timeoutMs ?? passage.commandMinutes * 60_000,
        limits,
      }).finally(() => {
        undone = protection.restore();
      });
      if (undone.length > 0) result.output += `\n[pdlc undid the changes to read-only paths: ${undone.join(", ")}]\n`;
      return result;
    });
  }

  return {
    confined: true,
    passed: passedEnv,
    rootOf: () => TREE,
    run(invocation: Invocation): Promise<CommandResult> {
      const { place, ports, readOnly = [], signal } = invocation;
      // A command beside it could swap a protected path for a link, between the look at it and the mount.
      const inTree = (): Promise<CommandResult> =>
        readOnly.includes(".")
          ? start(invocation)
          : trees.take(place.tree, readOnly.length > 0, () => start(invocation), signal);
      return ports && passage.ports.length > 0 ? portsTurn(inTree, signal) : inTree();
    },
  };
}

/** `corepack enable` writes its shims beside the first corepack on the PATH, which must therefore be writable. */
function corepackLink(hostEnv: Environment): HomeLink[] {
  const corepack = findProgram("corepack", hostEnv);
  return corepack ? [[".local/bin/corepack", corepack]] : [];
}

async function workingBubblewrap(hostEnv: Environment, fixed: readonly Mount[], limits: Limits): Promise<string> {
  const probe = async (): Promise<string | PdlcError> => {
    const bwrap = findProgram("bwrap", hostEnv);
    if (!bwrap)
      return new PdlcError(
        "There is no sandbox: bubblewrap is not installed.",
        `Install it with \`${INSTALL_COMMAND}\`.`,
      );
    const mounts: Mount[] = [...fixed, { kind: "hide", at: TREE }];
    const { exitCode, output } = await confine(bwrap, {
      argv: ["/bin/sh", "-c", ":"],
      mounts,
      env: {},
      timeoutMs: PROBE_MS,
      limits,
    });
    return exitCode === 0 ? bwrap : new PdlcError(`The sandbox does not start: ${output.trim()}`, fixFor(output));
  };
  let found = await probe();
  if (found instanceof PdlcError && isHostedRunner(hostEnv)) found = await installSandbox(hostEnv).then(probe);
  if (found instanceof PdlcError) throw found;
  return found;
}

function fixFor(output: string): string {
  return output.includes("Unknown option")
    ? "Install bubblewrap 0.8 or later, as Debian 12 and Ubuntu 24.04 have."
    : `On Ubuntu, run \`sudo sysctl -w ${APPARMOR_SETTING}\`. In a container, allow user namespaces, or run pdlc outside it.`;
}
