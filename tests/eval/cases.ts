// Reads the projects, diffs and tasks under cases/. docs/eval.md describes their format.
import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { normalise } from "../../src/core/text.ts";

export type Files = Record<string, string>;
export type Place = { file: string; start: number; end: number };

const SETS = ["tune", "report", "tasks"] as const;

const expectation = z.strictObject({
  labels: z.array(z.string()).default([]),
  endings: z.array(z.string()).min(1),
  leastBatches: z.int().default(0),
});

export interface Case {
  /** `<set>/<project>-<name>`. No model sees it. */
  id: string;
  set: (typeof SETS)[number];
  title: string;
  body: string;
  project: Files;
  /** The project with the case's changes: a diff's head, or the commit that a task starts from. */
  changed: Files;
  /** A fault's witness, or a task's acceptance test. */
  hidden?: { file: string; text: string };
  fault?: { places: Place[]; mended: Files };
  expected?: z.infer<typeof expectation>;
}

type Section = { verb: string; file: string; text: string };

const VERBS = ["write", "edit", "mend", "blame", "hidden", "expect"];
const BECOMES = "--- becomes\n";
const FOLDER = new URL("cases/", import.meta.url);

function readArchive(id: string) {
  const [heading = "", ...parts] = normalise(readFileSync(new URL(`${id}.txt`, FOLDER), "utf8")).split(/^=== /m);
  const [title = "", ...body] = heading.split("\n");
  const sections = parts.map((part): Section => {
    const [verb = "", file = ""] = part.split("\n", 1)[0]!.split(" ");
    if (!VERBS.includes(verb)) throw new Error(`${id}: a section is one of ${VERBS.join(", ")}, not "${verb}".`);
    return { verb, file, text: part.slice(part.indexOf("\n") + 1) };
  });
  const all = (...verbs: string[]) => sections.filter(({ verb }) => verbs.includes(verb));
  return { title, body: body.join("\n").trim(), all };
}

/** Where a section's old text stands, which must be one place. */
function locate(files: Files, { file, text }: Section): Place {
  const old = text.split(BECOMES)[0]!.trimEnd();
  const around = (files[file] ?? "").split(old);
  if (around.length !== 2) throw new Error(`${file} must hold this exactly once:\n${old}`);
  const start = around[0]!.split("\n").length;
  return { file, start, end: start + old.split("\n").length - 1 };
}

function apply(before: Files, sections: Section[]): Files {
  const files = { ...before };
  for (const section of sections) {
    const { verb, file, text } = section;
    if (verb === "write") files[file] = text;
    else {
      locate(files, section);
      const [old = "", next = ""] = text.split(BECOMES);
      files[file] = files[file]!.replace(old.trimEnd(), () => next.trimEnd());
    }
  }
  return files;
}

function readCase(set: Case["set"], name: string): Case {
  const id = `${set}/${name}`;
  const { title, body, all } = readArchive(id);
  const project = apply({}, readArchive(`projects/${name.split("-")[0]}`).all("write"));
  const changed = apply(project, all("write", "edit"));
  const places = all("mend", "blame").map((section) => locate(changed, section));
  const fault = places.length > 0 ? { places, mended: apply(changed, all("mend")) } : undefined;
  const expected = set === "tasks" ? expectation.parse(parse(all("expect")[0]?.text ?? "")) : undefined;
  return { id, set, title, body, project, changed, hidden: all("hidden")[0], fault, expected };
}

export function readCases(): Case[] {
  return SETS.flatMap((set) =>
    readdirSync(new URL(set, FOLDER))
      .filter((file) => file.endsWith(".txt"))
      .sort()
      .map((file) => readCase(set, file.slice(0, -".txt".length))),
  );
}
