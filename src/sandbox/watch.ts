import { existsSync, readdirSync, readFileSync } from "node:fs";
import { totalmem } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../core/limits.ts";
import { sum } from "../core/lists.ts";
import { mebibytes } from "./spawn.ts";
import { TREE } from "./system.ts";

export interface Limits {
  processes: number;
  memoryBytes: number;
  floodBytes: number;
}

export function defaultLimits(): Limits {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    processes: LIMITS.commandProcesses,
    memoryBytes: Math.floor(memory * LIMITS.commandMemoryShare),
    floodBytes: LIMITS.commandFloodBytes,
  };
}

/**
 * The limit that the sandbox whose first process is `init` has passed, if any. Control groups need rights that pdlc
 * lacks, and a limit on address space breaks V8, the JVM and Go, which reserve far more than they use.
 */
export function limitPassed(init: number, limits: Limits): string | undefined {
  const root = `/proc/${init}/root`;
  // Until bubblewrap has built the sandbox, this is still the host's root.
  if (!existsSync(root + TREE)) return undefined;
  const processes = orElse(() => readdirSync(`${root}/proc`), []).filter((name) => /^\d/.test(name));
  if (processes.length > limits.processes) return `it ran more than ${limits.processes} processes at once`;
  const held = (file: string, fields: RegExp): number[] =>
    processes.map((id) => bytesIn(`${root}/proc/${id}/${file}`, fields));
  const resident = held("status", /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm);
  if (sum(resident) <= limits.memoryBytes) return undefined;
  // Forked processes share pages. The exact count is slower, and a process can refuse it.
  const exact = held("smaps_rollup", /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm).map(
    (bytes, index) => bytes || (resident[index] ?? 0),
  );
  return sum(exact) > limits.memoryBytes ? `it used more than ${mebibytes(limits.memoryBytes)} of memory` : undefined;
}

/** Resolves once `init` is dead, which the kernel allows only after every other process in its sandbox. */
export async function ended(init: number): Promise<void> {
  const alive = (): boolean => /^State:\s+[^ZX\s]/m.test(read(`/proc/${init}/status`));
  if (alive()) orElse(() => process.kill(init, "SIGKILL"), false);
  while (alive()) await sleep(1);
}

function bytesIn(file: string, fields: RegExp): number {
  return 1024 * sum([...read(file).matchAll(fields)].map(([, kibibytes]) => Number(kibibytes)));
}

function read(file: string): string {
  return orElse(() => readFileSync(file, "utf8"), "");
}

/** A process can end at any moment, and its files in /proc go with it. */
export function orElse<T>(attempt: () => T, otherwise: T): T {
  try {
    return attempt();
  } catch {
    return otherwise;
  }
}
