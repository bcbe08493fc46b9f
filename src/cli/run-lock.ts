import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import type { Repository } from "../git/repository.ts";

/** The process that works on a run, if it is still there. */
export function holderOf(own: Repository, run: number): number | undefined {
  const [pid, born] = read(fileOf(own, run)).split(" ");
  return born && birthOf(Number(pid)) === born ? Number(pid) : undefined;
}

/** One process at a time works on a run. Returns what lets it go. */
export function lock(own: Repository, run: number): () => void {
  const file = fileOf(own, run);
  mkdirSync(path.dirname(file), { recursive: true });
  if (read(file) && holderOf(own, run) === undefined) rmSync(file, { force: true });
  try {
    writeFileSync(file, `${process.pid} ${birthOf(process.pid)}`, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    throw new PdlcError(
      `Another pdlc (process ${holderOf(own, run) ?? "unknown"}) is working on run ${run}.`,
      `Answer or stop it there. If there is none, delete ${file}.`,
    );
  }
  return () => rmSync(file, { force: true });
}

function fileOf(own: Repository, run: number): string {
  return path.join(own.gitDir, "pdlc/working", String(run));
}

/** When a process started, since its id alone may have been handed to another. A zombie has none. */
function birthOf(pid: number): string | undefined {
  const fields = read(`/proc/${pid}/stat`).split(") ").at(-1)?.split(" ") ?? [];
  return fields[0] === "Z" ? undefined : fields[19];
}

function read(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
