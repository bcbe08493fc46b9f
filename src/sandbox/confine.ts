import { existsSync, writeFileSync } from "node:fs";
import { Writable } from "node:stream";
import { type Mount, mountOptions } from "./mounts.ts";
import type { CommandResult, Invocation } from "./runner.ts";
import { launch } from "./spawn.ts";
import { TREE, USER_ID } from "./system.ts";
import { ended, type Limits, limitPassed, orElse } from "./watch.ts";

interface Confinement extends Pick<Invocation, "argv" | "input" | "network" | "signal"> {
  mounts: readonly Mount[];
  env: Record<string, string>;
  timeoutMs: number;
  limits: Limits;
}

// Every option here is in bubblewrap 0.8.
const ISOLATION = [
  "--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session",
  `--uid ${USER_ID} --gid ${USER_ID} --hostname localhost --clearenv --proc /proc --dev /dev`,
].flatMap((line) => line.split(" "));
const INFO_FD = 3;
const OPTIONS_FD = 4;
const WATCH_MS = 200;
const PRLIMIT = "/usr/bin/prlimit";
/** The kernel counts threads as processes. */
const THREADS_PER_PROCESS = 8;

/** Runs one command in bubblewrap, and resolves when no process of it is left. */
export async function confine(bwrap: string, confinement: Confinement): Promise<CommandResult> {
  const { argv, env, input, network, signal, timeoutMs, limits } = confinement;
  const { options: mounts, texts } = mountOptions(confinement.mounts, OPTIONS_FD + 1);
  const options = [
    ...ISOLATION,
    ...(network ? ["--share-net"] : []),
    ...mounts,
    ...`--remount-ro /dev --remount-ro / --chdir ${TREE} --info-fd ${INFO_FD}`.split(" "),
    ...Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]),
  ];
  if (options.some((option) => option.includes("\0"))) throw new Error("A path or a variable holds a NUL character.");
  const capped = existsSync(PRLIMIT)
    ? [PRLIMIT, "--core=0", `--nproc=${limits.processes * THREADS_PER_PROCESS}`, "--"]
    : [];

  let init: number | undefined;
  let watch: NodeJS.Timeout | undefined;
  try {
    return await launch({
      // Options go through a descriptor, since anyone on the machine can read a command line.
      argv: [bwrap, "--args", String(OPTIONS_FD), "--", ...capped, ...argv],
      // The sandbox can read bubblewrap's own environment in /proc/1.
      env: {},
      cwd: "/",
      input,
      signal,
      timeoutMs,
      floodBytes: limits.floodBytes,
      channels: 2 + texts.length,
      onStart(child, stop) {
        // If memory runs out between two looks, the kernel ends the command and not pdlc.
        orElse(() => writeFileSync(`/proc/${child.pid}/oom_score_adj`, "1000"), undefined);
        for (const [index, text] of [`${options.join("\0")}\0`, ...texts].entries()) {
          const channel = child.stdio[OPTIONS_FD + index];
          if (channel instanceof Writable) channel.end(text);
        }
        child.stdio[INFO_FD]?.once("data", (info: Buffer) => {
          init = Number(/"child-pid": (\d+)/.exec(info.toString())?.[1]) || undefined;
        });
        watch = setInterval(() => {
          const reason = init && limitPassed(init, limits);
          if (reason) stop(reason);
        }, WATCH_MS);
      },
    });
  } finally {
    clearInterval(watch);
    if (init) await ended(init);
  }
}
