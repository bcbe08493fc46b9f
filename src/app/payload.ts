import { z } from "zod";

const commit = z.string().regex(/^[0-9a-f]{40}$/);
const label = z.object({ name: z.string() });
const repository = z.object({ id: z.int() });
const check = { head_sha: commit, app: z.object({ id: z.int() }) };

/** All that the server reads of a delivery. */
const schema = z.object({
  action: z.string(),
  installation: z.object({ id: z.int() }),
  repository: repository.extend({
    name: z.string(),
    owner: z.object({ login: z.string() }),
    default_branch: z.string(),
  }),
  sender: z.object({ login: z.string() }),
  label: label.optional(),
  changes: z.object({ base: z.object({}).optional() }).nullish(),
  issue: z
    .object({
      number: z.int(),
      labels: z.array(label).optional(),
      pull_request: z.object({}).optional(),
      updated_at: z.string().optional(),
      issue_dependencies_summary: z.object({ total_blocking: z.int() }).nullish(),
    })
    .optional(),
  comment: z.object({ id: z.int(), body: z.string() }).optional(),
  review: z.object({ state: z.string() }).optional(),
  pull_request: z
    .object({ number: z.int(), head: z.object({ sha: commit, ref: z.string(), repo: repository.nullable() }) })
    .optional(),
  merge_group: z.object({ head_sha: commit }).optional(),
  workflow_run: z
    .object({
      path: z.string().default(""),
      event: z.string(),
      conclusion: z.string().nullable(),
      head_sha: commit,
      head_branch: z.string().nullable(),
      head_repository: repository.nullable(),
      repository,
    })
    .optional(),
  check_run: z.object({ ...check, id: z.int(), external_id: z.string().nullable() }).optional(),
  check_suite: z.object(check).optional(),
  requested_action: z.object({ identifier: z.string() }).optional(),
});

export type Delivered = z.infer<typeof schema>;

const ACTIONS = new Map([
  ["issues", ["opened", "labeled", "closed", "reopened"]],
  ["issue_comment", ["created"]],
  ["pull_request", ["opened", "reopened", "synchronize", "edited", "closed"]],
  ["pull_request_review", ["submitted"]],
  ["merge_group", ["checks_requested"]],
  ["workflow_run", ["completed"]],
  ["check_run", ["rerequested", "requested_action"]],
  ["check_suite", ["rerequested"]],
]);

/** Whether an event of this kind can ever call for something. */
export function mayMatter(event: string, action: unknown): boolean {
  return ACTIONS.get(event)?.some((one) => one === action) ?? false;
}

export function readPayload(json: unknown): Delivered | { fault: string } {
  const { data, error } = schema.safeParse(json);
  return data ?? { fault: `The payload has no valid ${error.issues[0]?.path.join(".")}.` };
}
