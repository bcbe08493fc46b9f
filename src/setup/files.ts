import { lstat, mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "yaml";
import { messageOf, PdlcError } from "../core/errors.ts";
import { normalise } from "../core/text.ts";
import { isUntouched, seal } from "./stamp.ts";

export interface FileChange {
  file: string;
  /** `kept` is a file that differs from what init would write, and is a person's. */
  action: "created" | "updated" | "unchanged" | "kept";
  text: string;
}

export async function readIfThere(top: string, file: string): Promise<string | undefined> {
  try {
    return await readFile(path.resolve(top, file), "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new PdlcError(`${file} cannot be read (${messageOf(error)}).`, "Make it a readable file, or remove it.");
  }
}

/** What to do about a file that init writes whole. */
export function planOwnFile(file: string, wanted: string, present: string | undefined): FileChange {
  const text = seal(wanted);
  if (present === undefined) return { file, action: "created", text };
  // The project's formatter may have been over it.
  if (isDeepStrictEqual(meaningOf(present), meaningOf(text))) return { file, action: "unchanged", text };
  return { file, action: isUntouched(present) ? "updated" : "kept", text };
}

/** What to do about a person's file, which `text` adds to. It must still be as it was when `text` was made from it. */
export function planAddition(
  file: string,
  text: string,
  was: string | undefined,
  present: string | undefined,
): FileChange {
  if (normalise(was ?? "") !== normalise(present ?? "")) return { file, action: "kept", text };
  const ended = present?.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
  return { file, action: present === undefined ? "created" : "updated", text: ended };
}

export async function applyChanges(top: string, changes: readonly FileChange[]): Promise<void> {
  for (const { file, action, text } of changes) {
    if (action !== "created" && action !== "updated") continue;
    const target = path.join(top, file);
    try {
      if (await isBehindLink(top, file)) throw new Error("it is a link, or lies behind one");
      await mkdir(path.dirname(target), { recursive: true });
      await writeFile(target, text);
    } catch (error) {
      throw new PdlcError(`${file} cannot be written: ${messageOf(error)}.`, "Mend that, and run `pdlc init` again.");
    }
  }
}

async function isBehindLink(top: string, file: string): Promise<boolean> {
  if (file === ".") return false;
  const stats = await lstat(path.join(top, file)).catch(() => undefined);
  return stats?.isSymbolicLink() || isBehindLink(top, path.dirname(file));
}

function meaningOf(text: string): unknown {
  const document = parseDocument(normalise(text));
  if (document.errors.length > 0) return text;
  return document.toJS({ reviver: (key, value) => (key === "$comment" ? undefined : value) });
}
