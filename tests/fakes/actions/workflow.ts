import { parse } from "yaml";
import { z } from "zod";
import type { Hub } from "../github/hub.ts";

export const SCOPES =
  `actions attestations checks contents deployments discussions id-token issues models packages pages
  pull-requests security-events statuses`.split(/\s+/);

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const list = z.union([z.string().transform((one) => [one]), z.array(z.string())]);
const variables = z.record(z.string(), scalar).default({});
const permissions = z.union([
  z.enum(["read-all", "write-all"]),
  z.partialRecord(z.enum(SCOPES), z.enum(["read", "write", "none"])),
]);
const concurrency = z.preprocess(
  (value) => (typeof value === "string" ? { group: value } : value),
  z.strictObject({ group: z.string(), "cancel-in-progress": scalar.default("false") }),
);

const input = z.strictObject({
  description: z.string().optional(),
  type: z.enum(["string", "choice", "boolean", "number"]).default("string"),
  options: z.array(scalar).optional(),
  required: z.boolean().default(false),
  default: scalar.optional(),
});
const trigger = z
  .strictObject({
    types: list,
    workflows: list,
    branches: list,
    "branches-ignore": list,
    tags: list,
    "tags-ignore": list,
    paths: list,
    "paths-ignore": list,
    inputs: z.record(z.string(), input),
    crons: z.array(z.strictObject({ cron: z.string() })),
  })
  .partial();
const triggers = z.preprocess(
  (on) =>
    typeof on === "string" || Array.isArray(on) ? Object.fromEntries([on].flat().map((name) => [name, {}])) : on,
  z.record(
    z.string(),
    z.preprocess((value) => (Array.isArray(value) ? { crons: value } : (value ?? {})), trigger),
  ),
);

const step = z
  .strictObject({
    id: z.string().optional(),
    name: z.string().optional(),
    if: scalar.optional(),
    uses: z.string().optional(),
    with: variables,
    run: z.string().optional(),
    shell: z.literal("bash").optional(),
    "working-directory": z.string().optional(),
    "continue-on-error": z.boolean().optional(),
    env: variables,
  })
  .refine(({ uses, run }) => (uses === undefined) !== (run === undefined), "a step has either `uses` or `run`");
const job = z.strictObject({
  name: z.string().optional(),
  if: scalar.optional(),
  needs: list.default([]),
  "runs-on": list,
  "timeout-minutes": z.number().default(360),
  permissions: permissions.optional(),
  concurrency: concurrency.optional(),
  outputs: variables,
  env: variables,
  steps: z.array(step).min(1),
});
// A key that this runner does not act on, such as `strategy`, is refused with the misspelt ones.
const workflow = z.strictObject({
  name: z.string().optional(),
  "run-name": z.string().optional(),
  on: triggers,
  permissions: permissions.optional(),
  concurrency: concurrency.optional(),
  env: variables,
  jobs: z.record(z.string(), job).refine(canBeOrdered, "`needs` names a missing job or makes a cycle"),
});

export type Trigger = z.infer<typeof trigger>;
export type Step = z.infer<typeof step>;
export type JobSpec = z.infer<typeof job>;
export type Concurrency = z.infer<typeof concurrency>;
export type Workflow = z.infer<typeof workflow> & { id: number; name: string; path: string };

function canBeOrdered(jobs: Record<string, JobSpec>): boolean {
  const ends = (key: string, seen: string[]): boolean =>
    !seen.includes(key) && (jobs[key]?.needs.every((need) => ends(need, [...seen, key])) ?? false);
  return Object.keys(jobs).every((key) => ends(key, []));
}

/** Reads workflow files from commits. An invalid one starts nothing, and is listed among the refusals. */
export class Workflows {
  readonly #hub: Hub;
  readonly #ids = new Map<string, number>();
  readonly #byEntry = new Map<string, Workflow | undefined>();
  readonly #byCommit = new Map<string, Workflow[]>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  async at(sha: string): Promise<Workflow[]> {
    if (this.#byCommit.has(sha)) return this.#byCommit.get(sha)!;
    const listing = await this.#hub.bare.lines(["ls-tree", sha, ".github/workflows/"]);
    const entries = listing.filter((entry) => /\.ya?ml$/.test(entry));
    for (const entry of entries) {
      if (!this.#byEntry.has(entry)) this.#byEntry.set(entry, await this.#read(sha, entry.split("\t")[1]!));
    }
    const workflows = entries.flatMap((entry) => this.#byEntry.get(entry) ?? []);
    this.#byCommit.set(sha, workflows);
    return workflows;
  }

  async #read(sha: string, path: string): Promise<Workflow | undefined> {
    if (!this.#ids.has(path)) this.#ids.set(path, this.#hub.nextId());
    try {
      const parsed = workflow.parse(parse((await this.#hub.bare.readFile(sha, path)) ?? ""));
      return { ...parsed, id: this.#ids.get(path)!, name: parsed.name ?? path, path };
    } catch (error) {
      const reason = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
      this.#hub.refusals.push({ route: "workflow", status: 422, message: `Invalid workflow file ${path}: ${reason}` });
      return undefined;
    }
  }
}
