import { unique } from "../core/lists.ts";
import { withRetries } from "../core/retry.ts";
import type { Finding, RunState } from "../run/state.ts";
import { relocated } from "../steps/citations.ts";
import { type CheckCase, type CheckDetail, checkDetail } from "../view/check.ts";
import type { Site } from "./github-host.ts";

/** The check run's summary, annotations and buttons. */
export async function detailOf(
  site: Site,
  commit: string,
  state: RunState | undefined,
  checked: Omit<CheckCase, "findings">,
): Promise<CheckDetail> {
  const standing = state?.findings.filter(({ status }) => status === "open" || status === "noted") ?? [];
  return checkDetail({ ...checked, findings: await placedIn(site, commit, standing) }, site.github);
}

/** A finding cites the commit that was reviewed. Its lines may since have moved, or gone. */
async function placedIn({ repository, remote, clock }: Site, commit: string, findings: Finding[]): Promise<Finding[]> {
  if (findings.length === 0) return [];
  await withRetries(clock, () => remote.fetchCommits(repository, [commit], { shallow: true }));
  const texts = await repository.readFiles(commit, unique(findings.map(({ file }) => file)));
  return findings.flatMap((finding) => relocated(finding, texts.get(finding.file)) ?? []);
}
