import { spawn } from "node:child_process";
import { LIMITS } from "../core/limits.ts";
import type { CommandResult, Invocation } from "./runner.ts";

export interface Launch extends Pick<Invocation, "argv" | "input" | "signal"> {
  cwd: string;
  env: Record<string, string | undefined>;
  timeoutMs: number;
}

/** Runs a process in a group of its own, which ends with it, at its time limit, or when the signal aborts. */
export function launch({
  argv: [program = "", ...args],
  cwd,
  env,
  input,
  timeoutMs,
  signal,
}: Launch): Promise<CommandResult> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const child = spawn(program, args, { cwd, env, detached: process.platform !== "win32" });
    const output = new BoundedOutput();
    let timedOut = false;
    const kill = (): void => {
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        child.kill("SIGKILL");
      }
    };
    const timer = setTimeout(() => {
      timedOut = true;
      kill();
    }, timeoutMs);
    signal?.addEventListener("abort", kill);
    child.stdin.on("error", () => {}).end(input);
    child.stdout.on("data", (chunk: Buffer) => output.add(chunk));
    child.stderr.on("data", (chunk: Buffer) => output.add(chunk));
    child.on("error", reject).on("exit", kill);
    child.on("close", (exitCode) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", kill);
      if (signal?.aborted) reject(signal.reason);
      else resolve({ exitCode, timedOut, output: output.text(), ms: performance.now() - started });
    });
  });
}

class BoundedOutput {
  readonly #start: Buffer[] = [];
  readonly #end: Buffer[] = [];
  #startBytes = 0;
  #endBytes = 0;
  #dropped = 0;

  add(chunk: Buffer): void {
    if (this.#startBytes < LIMITS.commandOutputBytes / 2) {
      this.#start.push(chunk);
      this.#startBytes += chunk.length;
      return;
    }
    this.#end.push(chunk);
    this.#endBytes += chunk.length;
    while (this.#endBytes > LIMITS.commandOutputBytes / 2) {
      const oldest = this.#end.shift()?.length ?? 0;
      this.#endBytes -= oldest;
      this.#dropped += oldest;
    }
  }

  text(): string {
    const gap = this.#dropped > 0 ? [Buffer.from(`\n[${this.#dropped} bytes left out]\n`)] : [];
    return Buffer.concat([...this.#start, ...gap, ...this.#end]).toString();
  }
}
