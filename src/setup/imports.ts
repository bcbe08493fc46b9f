import { z } from "zod";
import { readYaml } from "../core/yaml.ts";
import type { Flow } from "../spec/types.ts";
import type { Project } from "./project.ts";

/** What a repository that used pdlc-skills has written down already. */
export interface Imported {
  files: string[];
  unit?: string;
  lint?: string;
  e2e?: string;
  /** The threshold in its coverage command. */
  floor?: number;
  flows: Flow[];
}

/** An unused key is empty, and one that was never filled in holds `<a placeholder>`. */
const command = z
  .string()
  .trim()
  .transform((text) => (/^(<.*>|~|null)?$/.test(text) ? undefined : text))
  .optional();
const emptyAsAbsent = (value: unknown): unknown => (value === "" ? undefined : value);
const commands = z.object({ unit: command, coverage: command, lint: command, e2e: command });
const tests = z.preprocess(emptyAsAbsent, z.union([z.string(), z.array(z.string())]).default([]));
const flowMap = z.object({
  flows: z.preprocess(emptyAsAbsent, z.array(z.object({ id: z.string().min(1), tests })).default([])),
});

export function readImports(project: Project): Imported {
  const files: string[] = [];
  const read = <T>(name: string, schema: z.ZodType<T>): T => {
    const file = ["docs/00_standards/", "docs/", ""]
      .flatMap((folder) => [`${folder}${name}.yml`, `${folder}${name}.yaml`])
      .find((file) => project.has(file));
    if (file) files.push(file);
    return readYaml(file ?? name, project.text(file ?? ""), schema, { scalarsAsText: true });
  };
  const { coverage = "", ...rest } = read("test-commands", commands);
  const floor = /fail-under(?:-lines)?[= ](\d+(?:\.\d+)?)/.exec(coverage)?.[1];
  const flows = read("e2e-flow-map", flowMap).flows.map(
    ({ id, tests: names }): Flow => ({ id, tests: [names].flat(), covers: [], existing: false }),
  );
  return { files, ...rest, floor: floor === undefined ? undefined : Number(floor), flows };
}
