import { type Hub, now } from "./hub.ts";
import type { Caller, Status } from "./model.ts";
import { checkText, invalid, Refusal } from "./refusal.ts";

export interface StatusRequest {
  state: Status["state"];
  context: string;
  description?: string | null;
  target_url?: string | null;
}

export function noSuchCommit(sha: string): Refusal {
  return new Refusal(422, `No commit found for SHA: ${sha}`);
}

export async function addStatus(hub: Hub, by: Caller, sha: string, wanted: StatusRequest): Promise<Status> {
  const { state, context, description = null, target_url: targetUrl = null } = wanted;
  if ((await hub.bare.resolve(sha)) !== sha) throw noSuchCommit(sha);
  checkText("Status", "description", description ?? "", { max: 140 });
  if (/[\u{10000}-\u{10ffff}]/u.test(description ?? "")) {
    throw invalid("Status", "description doesn't accept 4-byte Unicode", "description");
  }
  if (targetUrl && !/^https?:\/\//.test(targetUrl))
    throw invalid("Status", "target_url must use http(s) scheme", "target_url");
  if (hub.statuses.filter((status) => status.sha === sha && status.context === context).length >= 1000) {
    throw invalid("Status", "This SHA and context has reached the maximum number of statuses.");
  }
  const status = {
    id: hub.nextId(),
    sha,
    state,
    context,
    description,
    targetUrl,
    creator: by.account,
    createdAt: now(),
  };
  hub.statuses.push(status);
  return status;
}
