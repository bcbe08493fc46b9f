import { z } from "zod";
import { readYaml } from "../core/yaml.ts";
import { modelsSchema } from "./models.ts";

export const CONFIG_PATH = ".pdlc/config.yml";

const command = z
  .string()
  .trim()
  .transform((text) => text || undefined)
  .optional();
const globs = z
  .union([z.string().min(1), z.array(z.string().min(1))])
  .default([])
  .transform((value) => [value].flat());
const percent = z.number().min(0).max(100);
const count = z.int().nonnegative();

export const configSchema = z.strictObject({
  commands: z
    .strictObject({
      setup: command,
      format: command,
      build: command,
      lint: command,
      test: command,
      testFiles: command,
      e2e: command,
      accept: command,
    })
    .prefault({}),
  reports: z.strictObject({ junit: globs, coverage: globs }).prefault({}),
  gate: z
    .strictObject({
      coverage: percent.optional(),
      changedCoverage: percent.default(85),
      strict: z.boolean().default(false),
      mutants: z.int().positive().default(12),
      mutationSeconds: z.number().positive().default(300),
    })
    .prefault({}),
  paths: z.strictObject({ source: globs, notSource: globs, tests: globs, specs: globs }).prefault({}),
  sandbox: z
    .strictObject({
      env: z.array(z.string().min(1)).default([]),
      paths: z.array(z.string().min(1)).default([]),
      ports: z.array(z.int().min(1).max(65_535)).default([]),
      commandMinutes: z.number().positive().default(30),
    })
    .prefault({}),
  limits: z
    .strictObject({
      budgetUsd: z.number().positive().default(20),
      monthlyUsd: z.number().positive().optional(),
      width: z.int().min(1).max(16).default(4),
      splitTasks: z.int().positive().default(20),
      jobs: z.int().min(1).max(16).default(1),
      fixCycles: count.default(2),
      qaCycles: count.default(5),
      panelRounds: z.int().positive().default(3),
      gateCycles: count.default(3),
      jobMinutes: z.number().positive().default(300),
    })
    .prefault({}),
  lifecycle: z
    .strictObject({
      pauseAfterRequirements: z.boolean().default(false),
      pauseAfterPlanning: z.boolean().default(false),
      qa: z.boolean().default(true),
      drift: z.boolean().default(true),
      holdouts: z.boolean().default(true),
      panel: z.boolean().default(true),
    })
    .prefault({}),
  models: modelsSchema.prefault({}),
});

export type Config = z.infer<typeof configSchema>;

/** The configuration in `text`; a repository with no file has the defaults. */
export function parseConfig(text: string | undefined): Config {
  return readYaml(CONFIG_PATH, text ?? "", configSchema);
}
