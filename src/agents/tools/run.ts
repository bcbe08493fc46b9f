import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { Open } from "../../workspace/on-demand.ts";
import { argument, defineTool, failure, type Tool } from "./tool.ts";

export function runTool(open: Open, { readOnly }: { readOnly: readonly string[] }): Tool {
  return defineTool(
    "run",
    "Run a command in a new sh at the repository's root. No network; git is read-only; /tmp is not kept.",
    z.strictObject({ command: argument }),
    async ({ command }, { signal }) => {
      const { exitCode, timedOut, output } = await (await open()).shell(command, { readOnly, signal });
      const text = stripVTControlCharacters(output).trimEnd();
      if (exitCode === 0) return { text };
      const ending = timedOut ? "stopped at the time limit" : exitCode === null ? "killed" : `exit code ${exitCode}`;
      return failure(`${text}\n[${ending}]`.trimStart());
    },
  );
}
