import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Permissions } from "../github/model.ts";
import { type Command, Log } from "./log.ts";

export type Conclusion = "success" | "failure" | "cancelled" | "skipped";

const CANCEL_SIGNALS = { termAfterMs: 7500, killAfterMs: 10_000 };
const OUTPUT_GRACE_MS = 5000;

/** Says whether anything was there to receive the signal. A negative id names a process group. */
function signal(id: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, name);
  } catch {
    return false;
  }
}

/** One job of a run, and the processes that it has started. */
export class Job {
  readonly id: number;
  readonly runId: number;
  /** The workflow's name. */
  readonly workflow: string;
  readonly name: string;
  status: "queued" | "pending" | "in_progress" | "completed" = "queued";
  conclusion?: Conclusion;
  startedAt?: string;
  endedAt?: string;
  permissions: Permissions = {};
  /** The environment of the newest step, and the inputs of the newest action. */
  env: Record<string, string> = {};
  inputs: Record<string, string> = {};
  outputs: Record<string, string> = {};
  summary = "";
  killed = false;
  readonly steps: { name: string; conclusion: Conclusion }[] = [];
  readonly output = new Log();
  readonly #stop = new AbortController();
  readonly #groups = new Set<number>();

  constructor(id: number, runId: number, workflow: string, name: string) {
    this.id = id;
    this.runId = runId;
    this.workflow = workflow;
    this.name = name;
  }

  /** As people see it, with secrets masked. */
  get log(): string {
    return this.output.text;
  }

  /** As the steps wrote it. */
  get rawLog(): string {
    return this.output.raw;
  }

  get commands(): Command[] {
    return this.output.commands;
  }

  get stopped(): AbortSignal {
    return this.#stop.signal;
  }

  /** The machine is lost: no signal can be caught, no further step runs, and the job fails. */
  kill(): void {
    if (this.status === "completed") return;
    this.killed = true;
    this.endProcesses();
    this.#stop.abort();
  }

  /** SIGINT to the step's process, SIGTERM 7.5 seconds later, and after 2.5 more the whole group is killed. */
  cancel(): void {
    this.#stop.abort();
  }

  endProcesses(): void {
    for (const group of this.#groups) signal(-group, "SIGKILL");
    this.#groups.clear();
  }

  /** Runs one process in a group of its own, and says whether it succeeded. */
  async spawn(file: string, args: string[], cwd: string, despiteCancel: boolean): Promise<boolean> {
    if (this.killed || (this.stopped.aborted && !despiteCancel)) return false;
    const child = spawn(file, args, { cwd, env: this.env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    const timers: NodeJS.Timeout[] = [];
    const interrupt = () => {
      child.kill("SIGINT");
      timers.push(setTimeout(() => child.kill("SIGTERM"), CANCEL_SIGNALS.termAfterMs));
      timers.push(setTimeout(() => this.endProcesses(), CANCEL_SIGNALS.killAfterMs));
    };
    if (child.pid) this.#groups.add(child.pid);
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }).on("line", (line) => this.output.hear(line));
    }
    const closed = new Promise((resolve) => child.on("close", resolve));
    this.stopped.addEventListener("abort", interrupt);
    const [code, endedBy] = await once(child, "exit");
    this.stopped.removeEventListener("abort", interrupt);
    timers.forEach(clearTimeout);
    if (this.stopped.aborted) this.endProcesses();
    // An empty group's id is free for anyone's next process, and must never be signalled.
    if (!signal(-child.pid!, 0)) this.#groups.delete(child.pid!);
    // A process left in the background may hold the pipes open.
    await Promise.race([closed, sleep(OUTPUT_GRACE_MS, undefined, { ref: false })]);
    if (code !== 0) this.output.say(`##[error]Process completed with exit code ${code ?? endedBy}.`);
    return code === 0;
  }
}
