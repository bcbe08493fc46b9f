import { clip, digest, normalise } from "../core/text.ts";
import type { Approval } from "./report.ts";

export type IsApproved = (approval: Approval) => boolean;

export const HOW_TO_APPROVE = "a maintainer comments `/pdlc approve` (in a terminal, pass `--approve`)";

/** An approval that holds for just this `content`. */
export function approvalOf(kind: Approval["kind"], text: string, content: readonly unknown[]): Approval {
  const parts = content.map((part) => (typeof part === "string" ? normalise(part) : part));
  return { id: digest(JSON.stringify([kind, ...parts])), kind, text: clip(text, 400) };
}
