import { GATE_CONTEXT } from "../run/identity.ts";
import type { CheckDetail } from "../view/check.ts";
import type { GitHub } from "./client.ts";
import type { GateStatus } from "./jobs.ts";

/** `neutral` and `skipped` would pass, so what could not be judged is `action_required`. */
const CONCLUSIONS = { success: "success", failure: "failure", error: "action_required" } as const;
const ANNOTATIONS_PER_CALL = 50;
/** GitHub's limit is 65,535 bytes. */
const SUMMARY_BYTES = 65_000;

/** The App's newest `pdlc/gate` on a commit, which is the one that counts. */
export async function latestCheck(
  { octokit, repo, app }: GitHub,
  ref: string,
): Promise<{ id: number; state: GateStatus["state"] } | undefined> {
  const { data } = await octokit.checks.listForRef({ ...repo, ref, check_name: GATE_CONTEXT, app_id: app?.id });
  const [check] = data.check_runs.sort((one, other) => other.id - one.id);
  if (!check) return undefined;
  const { id, conclusion } = check;
  return {
    id,
    state: conclusion === "success" || conclusion === "failure" ? conclusion : conclusion ? "error" : "pending",
  };
}

/** A run that has ended is never written again: it cannot be reopened, and its annotations could only be added to. */
export async function writeCheck(github: GitHub, commit: string, status: GateStatus, url?: string): Promise<void> {
  const { octokit, repo } = github;
  const { state, description: title } = status;
  const detail: Partial<CheckDetail> = state === "pending" ? {} : (status.detail ?? {});
  const { pull, annotations = [], buttons = [] } = detail;
  const summary = fitted(detail.summary ?? "The checks of this commit are listed here once it is judged.");
  const outputFrom = (start: number): { title: string; summary: string; annotations: CheckDetail["annotations"] } => ({
    title,
    summary,
    annotations: annotations.slice(start, start + ANNOTATIONS_PER_CALL),
  });
  const check = {
    ...repo,
    ...(state === "pending"
      ? { status: "in_progress" as const }
      : { status: "completed" as const, conclusion: CONCLUSIONS[state], actions: buttons }),
    ...(pull && { external_id: String(pull) }),
    details_url: url ?? `${github.url}/commit/${commit}`,
    output: outputFrom(0),
  };
  const latest = await latestCheck(github, commit);
  const { data } = await (latest?.state === "pending"
    ? octokit.checks.update({ ...check, check_run_id: latest.id })
    : octokit.checks.create({ ...check, name: GATE_CONTEXT, head_sha: commit }));
  for (let start = ANNOTATIONS_PER_CALL; start < annotations.length; start += ANNOTATIONS_PER_CALL)
    await octokit.checks.update({ ...repo, check_run_id: data.id, output: outputFrom(start) });
}

function fitted(summary: string): string {
  const bytes = Buffer.from(summary);
  if (bytes.length <= SUMMARY_BYTES) return summary;
  // A cut inside a line could open a code span, and make someone's text live.
  const whole = bytes.toString("utf8", 0, bytes.lastIndexOf("\n", SUMMARY_BYTES));
  return `${whole}\n\nThe rest is in the summary of the judge job.`;
}
