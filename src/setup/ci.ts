import { parseDocument } from "yaml";
import { unique } from "../core/lists.ts";
import { PDLC_OWN_FILES } from "../gate/judging/altered.ts";
import { entriesAt, isWorkflow, keysAt, type Project, textsAt, valueAt } from "./project.ts";

/** What the repository's own workflows tell of how it is checked. */
export interface Ci {
  /** The workflows that run on pull requests or on pushes to any branch. */
  names: string[];
  /** The lines of their `run` steps that start at the top folder and need nothing of the workflow. */
  commands: string[];
  /** The newest plain version that each `setup-*` action is given, by `node`, `python` or `java`. */
  versions: Map<string, string>;
  /** Containers that their jobs start, such as a database. */
  services: string[];
}

const MATRIX_VALUE = /\$\{\{\s*matrix\.([\w-]+)\s*\}\}/;

export function readCi(project: Project): Ci {
  const ci: Ci = { names: [], commands: [], versions: new Map(), services: [] };
  for (const file of project.files.filter((file) => isWorkflow(file) && !PDLC_OWN_FILES.test(file))) {
    // Scalars stay text, so that Python 3.10 is not 3.1. A broken workflow never runs, and so tells nothing.
    const document = parseDocument(project.text(file), { schema: "failsafe" });
    const workflow: unknown = document.errors.length === 0 ? document.toJS() : undefined;
    const events = [...textsAt(workflow, "on"), ...keysAt(workflow, "on")];
    const isForReleases = valueAt(workflow, "on", "push", "tags") && !valueAt(workflow, "on", "push", "branches");
    if (!events.includes("pull_request") && (!events.includes("push") || isForReleases)) continue;
    ci.names.push(textsAt(workflow, "name")[0] || file);
    for (const [, job] of entriesAt(workflow, "jobs")) readJob(job, ci);
  }
  return { ...ci, names: unique(ci.names), commands: unique(ci.commands), services: unique(ci.services) };
}

function readJob(job: unknown, ci: Ci): void {
  ci.services.push(...keysAt(job, "services"));
  const expand = (text: string): string[] => {
    const [expression, key] = MATRIX_VALUE.exec(text) ?? [];
    if (!expression || !key) return [text];
    return textsAt(job, "strategy", "matrix", key).map((value) => text.replace(expression, () => value));
  };
  for (const [, step] of entriesAt(job, "steps")) {
    if (!valueAt(step, "working-directory") && !valueAt(job, "defaults", "run", "working-directory")) {
      const lines = textsAt(step, "run").flatMap((run) => run.replaceAll("\\\n", " ").split("\n"));
      const commands = lines.flatMap((line) => expand(line.replace(/\s+/g, " ").trim()));
      ci.commands.push(...commands.filter((command) => /^[\w.]/.test(command) && !/[$`]/.test(command)));
    }
    for (const tool of ["node", "python", "java"]) {
      const given = textsAt(step, "with", `${tool}-version`).flatMap(expand);
      const plain = given.map((version) => version.replace(/\.x$/, "")).filter((version) => /^[\d.]+$/.test(version));
      const newest = [ci.versions.get(tool) ?? "", ...plain]
        .sort(new Intl.Collator("en", { numeric: true }).compare)
        .at(-1);
      if (newest) ci.versions.set(tool, newest);
    }
  }
}
