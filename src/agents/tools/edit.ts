import { z } from "zod";
import { LIMITS } from "../../core/limits.ts";
import { holderOf } from "../../core/paths.ts";
import type { Open } from "../../workspace/on-demand.ts";
import { type Located, locate, readBytes, requireFile, script } from "./files.ts";
import { replaceOnce, withLineEndsOf } from "./replace.ts";
import { argument, defineTool, failure, type Tool, ToolError, type ToolResult } from "./tool.ts";

const SAMPLE_BYTES = 4096;
const PLAIN_PATH = /^\w[\w./-]*$/;

// Writing in place keeps the file's mode.
const SAVE = 'mkdir -p -- "$(dirname -- "$1")" && cat > "$1"';
/** The same, and says so, if the path leads through no link to nothing or to a file with no CR in its sample. */
const SAVE_IF_PLAIN = `
[ "$(realpath -m --relative-to=. -- "$1")" = "$1" ] || exit 0
if [ -e "$1" ]; then
  [ -f "$1" ] && [ -r "$1" ] && [ -z "$(head -c ${SAMPLE_BYTES} < "$1" | tr -cd '\\r')" ] || exit 0
fi
${SAVE} && echo saved`;

function saved(path: string): ToolResult {
  return { text: `Saved ${path}.`, edited: path };
}

export function editTools(open: Open, { protectedPaths }: { protectedPaths: readonly string[] }): Tool[] {
  function refusal(path: string): string | undefined {
    if (path.toLowerCase().split("/").includes(".git")) return "Git's own files cannot be changed.";
    const barred = holderOf(path, protectedPaths);
    return (
      barred &&
      `You cannot change ${barred}. If the work needs a change there, do the rest and describe it in your result.`
    );
  }

  async function writable(path: string, signal: AbortSignal): Promise<Located> {
    const file = await locate(await open(), path, signal);
    const refused = refusal(file.path);
    if (refused) throw new ToolError(refused);
    return file;
  }

  /** Most writes have no link to resolve and no CRLF to keep, so they need only one sandbox. */
  async function saveIfPlain(path: string, input: string, signal: AbortSignal): Promise<boolean> {
    if (!PLAIN_PATH.test(path) || refusal(path)) return false;
    const output = await script(await open(), SAVE_IF_PLAIN, [path], { input, readOnly: protectedPaths, signal });
    return output.startsWith("saved");
  }

  async function save({ path }: Located, input: Buffer | string, signal: AbortSignal): Promise<ToolResult> {
    await script(await open(), SAVE, [path], { input, readOnly: protectedPaths, signal });
    return saved(path);
  }

  const edit = defineTool(
    "edit",
    "Replace old, which must match exactly one place in the file, with new.",
    z.strictObject({ path: argument, old: z.string(), new: z.string() }),
    async ({ path, old, new: replacement }, { signal }) => {
      if (old === "") return failure("`old` is empty. To make a file, use write.");
      if (old === replacement) return failure("`old` and `new` are the same.");
      const file = await writable(path, signal);
      requireFile(file);
      if (file.bytes > LIMITS.editedFileBytes) {
        return failure(`${file.path} is larger than ${LIMITS.editedFileBytes} bytes. Change it with a command.`);
      }
      return save(
        file,
        replaceOnce(await readBytes(await open(), file.path, file.bytes, signal), old, replacement),
        signal,
      );
    },
  );

  const write = defineTool(
    "write",
    "Create or overwrite a file, and its folders.",
    z.strictObject({ path: argument, content: z.string() }),
    async ({ path, content }, { signal }) => {
      if (await saveIfPlain(path, content, signal)) return saved(path);
      const file = await writable(path, signal);
      if (file.kind !== "missing") requireFile(file);
      const sample = await readBytes(await open(), file.path, Math.min(file.bytes, SAMPLE_BYTES), signal);
      return save(file, withLineEndsOf(sample.toString("latin1"), content), signal);
    },
  );
  return [edit, write];
}
