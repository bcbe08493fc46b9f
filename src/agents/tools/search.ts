import { z } from "zod";
import { clip } from "../../core/text.ts";
import type { Open } from "../../workspace/on-demand.ts";
import { script } from "./files.ts";
import { argument, defineTool, type Tool } from "./tool.ts";

const MOST_MATCHES = 120;
const MOST_FILES = 400;
const LINE_CHARACTERS = 240;

const GIT = "git -c core.quotePath=false";
const LIST = `shift; ${GIT} ls-files --cached --others --exclude-standard -- "$@"`;
// In two passes, since `--untracked` alone skips tracked files that an ignore rule matches. Exit code 1 is no match.
const GREP = `pattern=$1; shift
${GIT} grep -InP -e "$pattern" -- "$@" || [ $? = 1 ] || exit 2
${GIT} ls-files -z --others --exclude-standard -- "$@" |
  xargs -0r ${GIT} --literal-pathspecs grep --untracked -InP -e "$pattern" -- || [ $? = 123 ]`;

export function searchTool(open: Open): Tool {
  return defineTool(
    "search",
    "Find lines by Perl regex or, with no pattern, list files. path: a folder, file or glob. Skips git-ignored files, and .pdlc unless path names it.",
    z.strictObject({ pattern: argument.optional(), path: argument.optional() }),
    async ({ pattern, path }, { signal, mask }) => {
      const args = [pattern ?? "", ...pathspecs(path || ".")];
      const output = await script(await open(), pattern ? GREP : LIST, args, { signal });
      const lines = mask(output).split(/\r?\n/).filter(Boolean);
      const most = pattern ? MOST_MATCHES : MOST_FILES;
      const shown = lines.slice(0, most).map((line) => clip(line, LINE_CHARACTERS));
      if (lines.length > most) shown.push(`[only the first ${most} are shown; narrow the search]`);
      return { text: shown.join("\n") || "Nothing found." };
    },
  );
}

/** Git knows no braces, and reads `**` as other tools do only when told to. */
function pathspecs(path: string): string[] {
  const [, before, choices, after] = /^([^{}]{0,200})\{([^{}]{1,200})\}(.{0,200})$/.exec(path) ?? [];
  const globs = choices ? choices.split(",").map((choice) => `${before}${choice}${after}`) : [path];
  // Only a search from the top can stray into pdlc's records, whose spec the model already holds.
  const strays = !path.includes(".pdlc") && globs.some((glob) => /^(\.\/)?(\.?$|[*?[])/.test(glob));
  return [
    ...globs.map((glob) => (glob.includes("**") ? `:(glob)${glob}` : glob)),
    ...(strays ? [":(exclude).pdlc"] : []),
  ];
}
