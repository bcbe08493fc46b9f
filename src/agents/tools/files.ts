import path from "node:path";
import { LIMITS } from "../../core/limits.ts";
import type { RunOptions, Workspace } from "../../workspace/workspace.ts";
import { ToolError } from "./tool.ts";

export interface Located {
  /** From the root of the tree, with links resolved. The root itself is ".". */
  path: string;
  kind: "file" | "folder" | "other" | "missing";
  bytes: number;
}

const TOOL_TIMEOUT_MS = 60_000;

/** In base64, this much still fits in what is kept of a command's output. */
const CHUNK_BYTES = LIMITS.commandOutputBytes / 2;

const LOCATE = `
if [ -f "$1" ]; then echo file $(wc -c < "$1"); elif [ -d "$1" ]; then echo folder 0
elif [ -e "$1" ]; then echo other 0; else echo missing 0; fi
realpath -m --relative-to=. -- "$1"`;

/** Runs one of our own scripts in the sandbox. The model's words reach it as arguments only. */
export async function script(workspace: Workspace, text: string, args: string[], options: RunOptions): Promise<string> {
  const argv = ["sh", "-c", text, "sh", ...args];
  const { exitCode, output, timedOut } = await workspace.exec(argv, {
    readOnly: ["."],
    timeoutMs: TOOL_TIMEOUT_MS,
    ...options,
  });
  if (exitCode !== 0) throw new ToolError(timedOut ? "That took too long. Ask for less." : output.trim());
  return output;
}

export async function locate(workspace: Workspace, given: string, signal: AbortSignal): Promise<Located> {
  const output = await script(workspace, LOCATE, [given || "."], { signal });
  const [, kind, bytes, found] = /^(file|folder|other|missing) (\d+)\n(.+)\n$/s.exec(output) ?? [];
  if (!found) throw new ToolError(`${given} cannot be opened: ${output.trim()}`);
  if (found.split(path.posix.sep)[0] === "..") {
    throw new ToolError(`${given} is outside the repository. Give a path from its root.`);
  }
  return { path: found, kind: kind as Located["kind"], bytes: Number(bytes) };
}

export function requireFile({ path: file, kind }: Located): void {
  if (kind === "missing") throw new ToolError(`${file} does not exist.`);
  if (kind !== "file") throw new ToolError(`${file} is not a file.`);
}

/** A file's first `bytes` bytes, exactly. */
export async function readBytes(
  workspace: Workspace,
  file: string,
  bytes: number,
  signal: AbortSignal,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for (let start = 0; start < bytes; start += CHUNK_BYTES) {
    const args = [file, String(start), String(Math.min(CHUNK_BYTES, bytes - start))];
    const read = 'dd if="$1" skip="$2" count="$3" bs=64K iflag=skip_bytes,count_bytes status=none | base64 -w0';
    chunks.push(Buffer.from(await script(workspace, read, args, { signal }), "base64"));
  }
  const content = Buffer.concat(chunks);
  if (content.length !== bytes) throw new ToolError(`${file} could not be read whole.`);
  return content;
}
