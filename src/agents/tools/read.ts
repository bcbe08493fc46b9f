import { z } from "zod";
import { LIMITS } from "../../core/limits.ts";
import { linesOf, numberedLine } from "../../core/lines.ts";
import { plural } from "../../core/text.ts";
import type { Open } from "../../workspace/on-demand.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { locate, requireFile, script } from "./files.ts";
import { searchTool } from "./search.ts";
import { argument, defineTool, failure, type Tool, type ToolContext, type ToolResult } from "./tool.ts";

const PAGE_LINES = 2000;
const PAGE_CHARACTERS = LIMITS.toolResultCharacters - 200;
const LINE_CHARACTERS = 2000;
const FETCHED_BYTES = LIMITS.commandOutputBytes / 2;

const LINES = `grep -ac '' < "$1"; sed -n "$2,$3p;$3q" < "$1" | head -c ${FETCHED_BYTES}`;

const input = z.strictObject({ path: argument, from: z.int().optional(), to: z.int().optional() });

export function readTools(open: Open): Tool[] {
  const description = "Read a file with line numbers, optionally only lines from..to.";
  return [
    defineTool("read", description, input, async (given, context) => read(await open(), given, context)),
    searchTool(open),
  ];
}

async function read(
  workspace: Workspace,
  { path, from = 1, to = Infinity }: z.infer<typeof input>,
  { signal, mask }: ToolContext,
): Promise<ToolResult> {
  const file = await locate(workspace, path, signal);
  if (file.kind === "folder") return { text: await script(workspace, 'ls -Ap -- "$1"', [file.path], { signal }) };
  requireFile(file);
  if (file.bytes === 0) return { text: "(empty file)" };
  const first = Math.max(1, from);
  if (to < first) return failure("`to` must not be less than `from`.");

  const range = [first, Math.min(to, first + PAGE_LINES - 1)].map(String);
  const output = await script(workspace, LINES, [file.path, ...range], { signal });
  if (output.includes("\0")) return failure(`${file.path} is binary, or not in UTF-8.`);
  const [count, ...lines] = linesOf(mask(output));
  const total = Number(count);
  if (first > total) return failure(`${file.path} has only ${plural(total, "line")}.`);
  const lastIsCut = Buffer.byteLength(output) >= FETCHED_BYTES && lines.length > 1;

  const page = numbered(lastIsCut ? lines.slice(0, -1) : lines, first);
  const next = first + page.length;
  const more = next <= Math.min(to, total) ? [`[${total} lines in all; go on from ${next}]`] : [];
  return { text: [...page, ...more].join("\n") };
}

function numbered(lines: readonly string[], first: number): string[] {
  const page: string[] = [];
  let room = PAGE_CHARACTERS;
  for (const line of lines) {
    const shown = numberedLine(line, first + page.length, LINE_CHARACTERS);
    room -= shown.length + 1;
    if (room < 0) break;
    page.push(shown);
  }
  return page;
}
