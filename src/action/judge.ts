import { setOutput, summary } from "@actions/core";
import { clip } from "../core/text.ts";
import { gateLine } from "../gate/reading.ts";
import { loadResults } from "../log/results.ts";
import { openSandbox } from "../sandbox/bubblewrap.ts";
import { gateReport } from "../view/gate.ts";
import { inline } from "../view/markdown.ts";
import { packEvidence } from "../worker/evidence.ts";
import { gatherEvidence } from "../worker/judging.ts";
import type { Job } from "./job.ts";
import { withSite } from "./site.ts";

/** A step's summary may hold 1 MiB. */
const SUMMARY_CHARACTERS = 250_000;

export function judgeJob(job: Job): Promise<string> {
  return withSite(job, async (site) => {
    const { results } = await loadResults(site.records, site.remote);
    const evidence = await gatherEvidence(
      { ...site, results, secrets: job.secrets, openRunner: (config) => openSandbox(config.sandbox, process.env) },
      job.commit(),
    );
    setOutput("evidence", packEvidence(evidence));
    const reports = evidence.judgements.map(
      ({ pull, report, error }) =>
        `## Pull request ${pull}\n\n${report ? gateReport(report, job.github) : inline(error ?? "")}`,
    );
    await summary.addRaw(clip(reports.join("\n\n"), SUMMARY_CHARACTERS), true).write();
    return evidence.judgements
      .map(({ pull, report, error }) => `Pull request ${pull}: ${report ? gateLine(report) : error}`)
      .join("\n");
  });
}
