import { digest, normalise } from "../core/text.ts";

// A stamp holds the digest of the file around it, so init can tell its own untouched files from a person's.
const STAMP = /pdlc init may replace this file until you edit it \([0-9a-f]*\)\./;
export const UNSEALED = "pdlc init may replace this file until you edit it ().";

/** Fills in the stamp, in a text that has one. */
export function seal(text: string): string {
  const unsealed = normalise(text).replace(STAMP, UNSEALED);
  return text.replace(STAMP, UNSEALED.replace("()", `(${digest(unsealed).slice(0, 8)})`));
}

export function isUntouched(text: string): boolean {
  return STAMP.test(text) && seal(text) === text;
}

/** A YAML file with a stamp that is yet to be sealed. */
export function stamped(yaml: string): string {
  return `# ${UNSEALED}\n${yaml}`;
}
