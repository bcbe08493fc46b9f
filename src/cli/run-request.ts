import { readdir, realpath } from "node:fs/promises";
import path from "node:path";
import type { Config } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { clip, normalise } from "../core/text.ts";
import type { RunState } from "../run/state.ts";
import { readBacklog, TODO_FILE } from "../spec/backlog.ts";
import { findSpecFolders, readSpec, specFilesOf } from "../spec/spec.ts";
import { readText } from "./plan.ts";
import type { Office } from "./run-office.ts";

export interface Wish {
  title: string;
  body: string;
  spec?: string;
}

const TITLE_LENGTH = 120;

/** The first line is the title, as in a commit message. */
export function wishFromText(request: string): Wish {
  if (request.length > LIMITS.requestCharacters)
    throw new PdlcError(
      `The request is longer than ${LIMITS.requestCharacters} characters.`,
      "Write it as a spec, and pass `--spec`.",
    );
  const text = normalise(request).trim();
  const [first = "", ...rest] = text.split("\n");
  const title = clip(first.trim(), TITLE_LENGTH);
  return { title, body: title === first.trim() ? rest.join("\n").trim() : text };
}

/** A run sees only commits, so the spec must be committed as it stands. */
export async function wishFromSpec(
  { top, own, git }: Office,
  head: string,
  config: Config,
  given: string,
  request: string,
): Promise<Wish> {
  const place = await realpath(given).catch(() => {
    throw new PdlcError(`${given} does not exist.`, "Name the folder of one spec, such as .kiro/specs/login.");
  });
  const folder = path.relative(top, place);
  if (folder === "" || folder.split("/")[0] === "..")
    throw new PdlcError(
      `${given} is not a folder inside this checkout.`,
      "Put the spec under .pdlc/specs/, and commit it.",
    );
  const files = specFilesOf(folder, await own.listFiles(head, [folder]));
  if (files.length === 0 || (await git.text(["--no-optional-locks", "status", "--porcelain", "--", folder])))
    throw new PdlcError(
      `${folder} holds no spec that is committed as it stands.`,
      "Commit its requirements.md and tasks.md first.",
    );
  if (findSpecFolders(files, config.paths.specs).length === 0)
    throw new PdlcError(
      `The gate does not look for specs in ${folder}.`,
      "Add it to `paths.specs` in .pdlc/config.yml, and commit that.",
    );
  const { criteria, tasks } = readSpec(folder, await own.readFiles(head, files));
  if (criteria.length === 0)
    throw new PdlcError(`${folder} has no acceptance criteria.`, "Add them to its requirements.md.");
  if (tasks.length > 0 && tasks.every(({ done, optional }) => done || optional))
    throw new PdlcError(`Every task of ${folder} is done.`, "Untick or add the tasks that pdlc should build.");
  return { ...wishFromText(request || path.basename(folder)), spec: folder };
}

/** The first open item that has no run yet. The file is the person's, and stays as it is. */
export async function wishFromTodo({ top }: Office, runs: readonly RunState[]): Promise<Wish> {
  const name = (await readdir(top)).sort().find((file) => file.toLowerCase() === TODO_FILE.toLowerCase());
  const fix = "Add a line such as `- [ ] Add a dark theme` under `## Backlog`.";
  if (!name) throw new PdlcError(`There is no ${TODO_FILE} at the top of the checkout.`, fix);
  const taken = new Set(runs.map(({ origin }) => origin.title));
  const items = readBacklog(readText(path.join(top, name))).map(({ title, body }) => wishFromText(`${title}\n${body}`));
  const wish = items.find(({ title }) => title !== "" && !taken.has(title));
  if (wish) return wish;
  if (items.length === 0) throw new PdlcError(`${name} has no open checkbox under a Backlog heading.`, fix);
  throw new PdlcError(`Every open item in ${name} has a run already.`, "`pdlc status` lists them.");
}
