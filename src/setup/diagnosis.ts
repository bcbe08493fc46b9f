import { messageOf, PdlcError } from "../core/errors.ts";

export interface Diagnosis {
  id: string;
  /** `warn` limits what pdlc can do. `unknown` could not be checked from here. Only `fail` is a fault. */
  status: "pass" | "fail" | "warn" | "unknown" | "off";
  summary: string;
  fix?: string;
  /** A command's output. */
  detail?: string;
}

export function diagnosisOf(id: string, status: Diagnosis["status"], error: unknown, fix?: string): Diagnosis {
  return { id, status, summary: messageOf(error), fix: error instanceof PdlcError ? error.fix : fix };
}
