import { execFile } from "node:child_process";
import { lstat, mkdir, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { PdlcError } from "../core/errors.ts";
import { findCheckout } from "../evidence/checkout.ts";
import { findProgram } from "../sandbox/install.ts";
import { isWithin } from "../sandbox/mounts.ts";
import { type FileChange, readIfThere } from "./files.ts";
import type { Talk } from "./talk.ts";

/** The configured command that each hook runs. */
export const HOOKS = { "pre-commit": "lint", "pre-push": "test" } as const;

const SHELL_SCRIPT = /^(#!.*\b(ba|da|z)?sh\b.*\n|(?!#!))/;
const SET_ASIDE = ".before-pdlc";

/** Adds pdlc's line to each hook, before whatever it does already. */
export async function addHooks(top: string, dryRun: boolean, talk: Talk): Promise<FileChange[]> {
  // The person's own settings decide where hooks are, so this is their git, not pdlc's.
  const args = ["rev-parse", "--path-format=absolute", "--git-path", "hooks"];
  const { stdout } = await promisify(execFile)("git", args, { cwd: top });
  // Husky writes .husky/_ afresh on each install, and calls the scripts above it.
  const folder = path.resolve(stdout.trim().replace(/(?<=\/\.husky)\/_$/, ""));
  if (![top, (await findCheckout(top)).commonDir].some((own) => isWithin(own, folder))) {
    const lines = Object.keys(HOOKS).map((name) => `${name}: pdlc hook ${name}`);
    talk.say(
      "warn",
      `The hooks in ${folder} serve other repositories too, so they were left alone. Add these yourself:`,
      lines.join("\n"),
    );
    return [];
  }
  if (!findProgram("pdlc", process.env))
    talk.say("warn", "pdlc is not on the PATH. The hooks check nothing until it is.");
  const changes: FileChange[] = [];
  for (const name of Object.keys(HOOKS)) changes.push(await addHook(top, path.join(folder, name), dryRun));
  return changes;
}

async function addHook(top: string, hook: string, dryRun: boolean): Promise<FileChange> {
  const [file, call] = [path.relative(top, hook), `pdlc hook ${path.basename(hook)}`];
  const present = await readIfThere(top, file);
  if (present?.includes(call)) return { file, action: "unchanged", text: present };
  // Git's list of refs, on standard input, stays for the rest of the hook.
  const line = `if command -v pdlc >/dev/null; then ${call} </dev/null || exit 1; else echo "pdlc is not on the PATH, so its check is skipped." >&2; fi\n`;
  const stats = await lstat(hook).catch(() => undefined);
  const isOff =
    stats !== undefined && (stats.mode & 0o111) === 0 && !file.includes(".husky") && process.platform !== "win32";
  const movesAside =
    stats !== undefined &&
    (stats.isSymbolicLink() || isOff || present?.includes("\0") || !SHELL_SCRIPT.test(present ?? ""));
  const chained = `[ ! -x "$0${SET_ASIDE}" ] || exec "$0${SET_ASIDE}" "$@"\n`;
  const text =
    !stats || movesAside
      ? `#!/bin/sh\n${line}${movesAside ? chained : ""}`
      : (present ?? "").replace(SHELL_SCRIPT, (start) => start + line);
  if (movesAside && (await readIfThere(top, file + SET_ASIDE)) !== undefined)
    throw new PdlcError(`${file} and ${file}${SET_ASIDE} both exist.`, "Remove the one that you no longer need.");
  if (!dryRun) {
    await mkdir(path.dirname(hook), { recursive: true });
    if (movesAside) await rename(hook, hook + SET_ASIDE);
    await writeFile(hook, text, { mode: 0o755 });
  }
  return { file, action: stats ? "updated" : "created", text };
}
