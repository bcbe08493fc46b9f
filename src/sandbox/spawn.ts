import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { LIMITS } from "../core/limits.ts";
import { BoundedOutput } from "./output.ts";
import type { CommandResult, Environment, Invocation } from "./runner.ts";

interface Launch extends Pick<Invocation, "argv" | "input" | "signal"> {
  cwd: string;
  env: Environment;
  timeoutMs: number;
  floodBytes?: number;
  /** How many descriptors to open to the process after the standard three. */
  channels?: number;
  /** `stop` ends the process for a reason, which becomes the last line of its output. */
  onStart?: (child: ChildProcess, stop: (reason: string) => void) => void;
}

/** How long output is still read after the process has ended, since a detached child can hold it open for ever. */
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

// Node hands a child sockets, which Linux cannot open as /dev/stdout or /dev/stderr. Scripts do that, so give a pipe.
const THROUGH_A_PIPE =
  process.platform === "linux" && existsSync("/bin/bash")
    ? ["/bin/bash", "--norc", "-pc", 'exec > >(exec /bin/cat) 2>&1; exec -- "$@"', "pdlc"]
    : [];

/** Runs a process in a group of its own, which ends with it, at a limit, or when the signal aborts. */
export async function launch(options: Launch): Promise<CommandResult> {
  const { cwd, env, input, signal, floodBytes = LIMITS.commandFloodBytes, channels = 0 } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const [program = "", ...args] = [...THROUGH_A_PIPE, ...options.argv];
  const child = spawn(program, args, {
    cwd,
    env,
    detached: process.platform !== "win32",
    stdio: [input === undefined ? "ignore" : "pipe", ...Array.from({ length: 2 + channels }, () => "pipe" as const)],
  });
  const output = new BoundedOutput();
  let timedOut = false;
  let stopped: string | undefined;
  const kill = (): void => killGroup(child);
  const stop = (reason: string): void => {
    stopped ??= reason;
    kill();
  };
  const collect = (chunk: Buffer): void => {
    output.add(chunk);
    if (output.total > floodBytes) stop(`it printed more than ${mebibytes(floodBytes)}`);
  };
  const expire = (): void => {
    timedOut = true;
    kill();
  };
  let timer = setTimeout(expire, Math.min(options.timeoutMs, LONGEST_TIMER_MS));

  // A process may end before it reads what it is sent, and its exit code then says why.
  for (const stream of child.stdio) stream?.on("error", () => {});
  child.stdin?.end(input);
  child.stdout?.on("data", collect);
  child.stderr?.on("data", collect);
  signal?.addEventListener("abort", kill);
  running.add(child);
  try {
    const exitCode = await new Promise<number | null>((resolve, reject) => {
      child.on("error", reject).on("close", resolve);
      child.on("exit", (code) => {
        clearTimeout(timer);
        timer = setTimeout(() => setImmediate(resolve, code), DRAIN_MS);
      });
      options.onStart?.(child, stop);
    });
    signal?.throwIfAborted();
    const note = stopped ? `\n[pdlc stopped the command: ${stopped}]\n` : "";
    return {
      exitCode: stopped ? null : exitCode,
      timedOut,
      output: output.text() + note,
      ms: performance.now() - started,
    };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", kill);
    running.delete(child);
    kill();
    for (const stream of child.stdio) stream?.destroy();
  }
}

export function mebibytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MiB`;
}

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach(killGroup));

function killGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is empty, or this system has no groups.
    child.kill("SIGKILL");
  }
}
