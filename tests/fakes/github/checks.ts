import type { Hub } from "./hub.ts";
import type { Caller, Check } from "./model.ts";
import { checkText, found, invalid } from "./refusal.ts";

export function checkJson(hub: Hub, check: Check) {
  const { id, name, sha, conclusion = null, title = null, summary = null, annotations = [] } = check;
  return {
    id,
    name,
    head_sha: sha,
    external_id: check.externalId ?? "",
    status: conclusion ? "completed" : "in_progress",
    conclusion,
    details_url: check.detailsUrl ?? null,
    html_url: `${hub.htmlUrl}/runs/${id}`,
    output: { title, summary, annotations_count: annotations.length },
    app: { id: check.appId },
  };
}

/** Applies a request that has passed the description, which holds the limits on annotations and buttons. */
export function writeCheck(check: Check, body: any): Check {
  const { status, conclusion, output, actions, details_url, external_id } = body;
  if (status === "completed" && !conclusion) throw invalid("CheckRun", "A completed run needs a conclusion");
  if (conclusion === "action_required" && !(details_url ?? check.detailsUrl))
    throw invalid("CheckRun", "action_required needs a details_url");
  // The description says characters, but GitHub counts bytes.
  if (Buffer.byteLength(output?.summary ?? "") > 65_535)
    throw invalid("CheckRun", "summary exceeds a maximum bytesize of 65535", "summary");
  for (const { title = "", message, start_line, end_line } of output?.annotations ?? []) {
    checkText("CheckAnnotation", "title", title, { max: 255 });
    checkText("CheckAnnotation", "message", message, { blank: false });
    if (start_line < 1 || end_line < start_line) throw invalid("CheckAnnotation", "end_line is before start_line");
  }
  // As on GitHub, a run that has ended cannot be opened again.
  const given = { conclusion, title: output?.title, summary: output?.summary, actions };
  const wanted = { ...given, detailsUrl: details_url, externalId: external_id };
  Object.assign(check, Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== undefined)));
  check.annotations = [...(check.annotations ?? []), ...(output?.annotations ?? [])];
  return check;
}

/** The App's newest run of a name on a commit, which is the one that people see. */
export function appCheck(hub: Hub, sha: string, name: string): Check | undefined {
  return hub.checks.findLast((one) => one.sha === sha && one.name === name && hub.app && one.appId === hub.app.id);
}

/** Someone presses a check's button, or with no label, Re-run. */
export async function pressCheck(hub: Hub, by: Caller, sha: string, name: string, label?: string): Promise<void> {
  const check = found(appCheck(hub, sha, name));
  const button = check.actions?.find((one) => one.label === label);
  if (!check.conclusion || (label && !button)) throw new Error(`The check shows no ${label ?? "Re-run"} button.`);
  const what = button
    ? { action: "requested_action", requested_action: { identifier: button.identifier } }
    : { action: "rerequested" };
  await hub.emit({ name: "check_run", by, payload: { ...what, check_run: checkJson(hub, check) } });
}
