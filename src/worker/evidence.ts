import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { LIMITS } from "../core/limits.ts";
import { gateReportSchema } from "../gate/report.ts";

const evidenceSchema = z.object({
  commit: z.string(),
  judgements: z.array(
    z.object({
      pull: z.int(),
      base: z.string(),
      seq: z.int(),
      report: gateReportSchema.optional(),
      error: z.string().optional(),
    }),
  ),
  results: z.array(z.tuple([z.string().regex(/^[0-9a-f]+$/), z.string()])),
});

/** What the judge job hands to the publish job. */
export type Evidence = z.infer<typeof evidenceSchema>;

/** It travels in an environment variable, which Linux limits to 128 KiB. */
const MOST_CHARACTERS = 120_000;

/** Too much is shed in order: results that only save time, then the table of criteria. The verdict always travels. */
export function packEvidence(evidence: Evidence): string {
  const lean = { ...evidence, results: [] };
  const leanest = {
    ...lean,
    judgements: lean.judgements.map((one) => ({ ...one, report: one.report && { ...one.report, criteria: [] } })),
  };
  let packed = "";
  for (const version of [evidence, lean, leanest]) {
    packed = brotliCompressSync(JSON.stringify(version), { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }).toString(
      "base64",
    );
    if (packed.length <= MOST_CHARACTERS) break;
  }
  return packed;
}

/** Evidence that is missing, damaged or about another commit is no evidence. */
export function unpackEvidence(packed: string, commit: string): Evidence {
  try {
    const text = brotliDecompressSync(Buffer.from(packed, "base64"), { maxOutputLength: LIMITS.logBytes }).toString();
    const evidence = evidenceSchema.parse(JSON.parse(text));
    if (evidence.commit === commit) return evidence;
  } catch {
    // The status says that the judge left none.
  }
  return { commit, judgements: [], results: [] };
}
