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
      setup: command.describe("Installs the dependencies, with the network on."),
      format: command.describe("Formats {files}, the files that an Actor edited."),
      build: command.describe("Builds the project, before lint and the tests."),
      lint: command.describe("Checks the code without changing it."),
      test: command.describe("Runs all the tests, and writes the reports."),
      testFiles: command.describe("Runs only the test files in {files}, and writes the same reports."),
      e2e: command.describe("Runs the end-to-end tests."),
      accept: command.describe("Tries the merged work for `/pdlc accept`, on what $PDLC_TARGET names."),
    })
    .prefault({})
    .describe("Shell commands, run from the repository's top folder in the sandbox."),
  reports: z
    .strictObject({
      junit: globs.describe("JUnit XML: a glob, or a list of globs."),
      coverage: globs.describe("lcov, Cobertura, JaCoCo XML or a Go profile: a glob, or a list of globs."),
    })
    .prefault({})
    .describe("Where the test commands write their reports."),
  gate: z
    .strictObject({
      coverage: percent
        .optional()
        .describe("The percent of all source lines that tests must run. There is no floor by default."),
      changedCoverage: percent.default(85).describe("The percent of changed source lines that tests must run."),
      strict: z.boolean().default(false).describe("Whether a change with no spec fails where it would only warn."),
      mutants: z.int().positive().default(12).describe("How many small faults to plant in the changed lines."),
      mutationSeconds: z
        .number()
        .positive()
        .default(300)
        .describe("The time for trying those faults. Running out of it warns."),
    })
    .prefault({})
    .describe("What pdlc/gate requires."),
  paths: z
    .strictObject({
      source: globs.describe("Code that ships."),
      notSource: globs.describe("Code that does not ship, and needs no coverage."),
      tests: globs.describe("Tests, and what supports them."),
      specs: globs.describe("Further folders that hold specs."),
    })
    .prefault({})
    .describe("Globs that overrule pdlc's guess of what a file is."),
  sandbox: z
    .strictObject({
      env: z
        .array(z.string().min(1))
        .default([])
        .describe("Names of variables to pass in. Model keys and GitHub tokens never are."),
      paths: z.array(z.string().min(1)).default([]).describe("Files and folders that commands may read."),
      ports: z
        .array(z.int().min(1).max(65_535))
        .default([])
        .describe("Local ports to pass in, such as a test database's."),
      commandMinutes: z.number().positive().default(30).describe("The longest that one command may run."),
    })
    .prefault({})
    .describe("What commands may reach of the machine."),
  limits: z
    .strictObject({
      budgetUsd: z
        .number()
        .positive()
        .default(20)
        .describe("The most that one run may cost, in US dollars, across jobs and retries."),
      monthlyUsd: z
        .number()
        .positive()
        .optional()
        .describe("The most that all runs may cost in a month, in US dollars."),
      width: z.int().min(1).max(16).default(4).describe("How many batches are built at once."),
      splitTasks: z
        .int()
        .positive()
        .default(20)
        .describe("The number of tasks past which pdlc proposes to split an issue."),
      jobs: z.int().min(1).max(16).default(1).describe("How many Actions jobs a wide plan may spread over."),
      fixCycles: count.default(2).describe("How many times the findings on one batch are fixed."),
      qaCycles: count.default(5).describe("How many times a red build, lint or test run is fixed."),
      panelRounds: z.int().positive().default(3).describe("How many times the final panel reviews."),
      gateCycles: count.default(3).describe("How many times a red gate is fixed."),
      jobMinutes: z
        .number()
        .positive()
        .default(300)
        .describe("How long one job works before it hands over to the next."),
    })
    .prefault({})
    .describe("Where a run stops and asks a person."),
  lifecycle: z
    .strictObject({
      pauseAfterRequirements: z.boolean().default(false).describe("Whether to wait for approval of the requirements."),
      pauseAfterPlanning: z
        .boolean()
        .default(false)
        .describe("Whether to wait for approval of the design and the tasks."),
      qa: z
        .boolean()
        .default(true)
        .describe("Whether to run the build, lint and test cycles before the final reviews."),
      drift: z.boolean().default(true).describe("Whether to check the change against the product context."),
      holdouts: z.boolean().default(true).describe("Whether the SKEPTIC tries scenarios that Actors never saw."),
      panel: z
        .boolean()
        .default(true)
        .describe("Whether architecture, security and quality are reviewed, from tier 1 up."),
    })
    .prefault({})
    .describe("Pauses and optional stages."),
  models: modelsSchema.prefault({}).describe("The model for each role."),
});

export type Config = z.infer<typeof configSchema>;

/** The configuration in `text`; a repository with no file has the defaults. */
export function parseConfig(text: string | undefined): Config {
  // Text that is copied from a web page has no-break spaces, which neither YAML nor a shell takes for spaces.
  return readYaml(CONFIG_PATH, text?.replaceAll("\u00a0", " ") ?? "", configSchema);
}
