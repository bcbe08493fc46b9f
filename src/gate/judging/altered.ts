import { approvalOf } from "../approvals.ts";
import type { Approval } from "../report.ts";
import type { Part } from "./reach.ts";

/** One way in which the change alters how it is judged. */
export interface Alteration {
  file: string;
  approval: Approval;
}

export interface AlteredPart {
  part: Part;
  verb: string;
}

export const PDLC_OWN_FILES = /^(\.pdlc\/validation-criteria\.md|\.github\/workflows\/pdlc[^/]*\.ya?ml)$/;

/** The parts that differ between the base and HEAD, in files that the change touches. */
export function alteredParts(
  before: ReadonlyMap<string, Part>,
  after: ReadonlyMap<string, Part>,
  touched: ReadonlySet<string>,
): AlteredPart[] {
  const scriptOf = ({ file, label, content }: Part): string => `${label.replace(file, "")}\0${content}`;
  const trusted = new Set([...before.values()].filter(({ file }) => file.endsWith("package.json")).map(scriptOf));
  const altered = [...after.values()].flatMap((part) => {
    const old = before.get(part.label);
    // A new package that runs its tests as its siblings do alters nothing.
    if (old ? old.content === part.content : trusted.has(scriptOf(part))) return [];
    return [{ part, verb: old ? "alters" : "adds" }];
  });
  const removed = [...before.values()]
    .filter(({ label }) => !after.has(label))
    .map((part) => ({ part: { ...part, content: "" }, verb: "removes" }));
  return [...altered, ...removed].filter(({ part }) => touched.has(part.file));
}

export function alterationOf({ part, verb }: AlteredPart, kind: "judging" | "install-hook"): Alteration {
  const { file, label, content } = part;
  const why = kind === "judging" ? "which has a say in how it is judged" : "which runs with the network on";
  return { file, approval: approvalOf(kind, `The change ${verb} ${label}, ${why}.`, [label, content]) };
}
