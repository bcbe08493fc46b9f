import { posix } from "node:path";
import { PdlcError } from "../core/errors.ts";
import { unescapeText } from "./escape.ts";
import { functionalRequirements } from "./functional.ts";
import { cutShort, readLines } from "./lines.ts";
import { outline, type Section } from "./outline.ts";
import { findRequirements, type Requirement } from "./requirements.ts";
import { saysAcceptance } from "./titles.ts";
import type { Criterion, WrittenCriterion } from "./types.ts";

/** The acceptance criteria of a Kiro or cc-sdd `requirements.md`, or the `FR-001` items of a spec-kit `spec.md`. */
export function parseCriteria(file: string, text: string): Criterion[] {
  const lines = readLines(file, text);
  const isSpecKit = posix.basename(file).toLowerCase() === "spec.md";
  const numbered = isSpecKit ? [] : numberedCriteria(file, outline(lines));
  const written = numbered.length > 0 ? numbered : functionalRequirements(lines);
  refuseDuplicates(file, "criterion", written);
  const empty = written.find((criterion) => criterion.text === "");
  if (empty) throw cutShort(file, empty.line, `has criterion ${empty.id} with no text`);
  return written.map(({ id, text: markdown }) => ({ id, text: unescapeText(markdown) }));
}

function numberedCriteria(file: string, sections: readonly Section[]): WrittenCriterion[] {
  const requirements = findRequirements(sections);
  refuseDuplicates(file, "requirement", requirements);
  const last = sections.at(-1);
  const isLabel = (section: Section): boolean =>
    saysAcceptance(section) || section.title === requirements[0]?.lists[0]?.title;
  if (last?.bare && last.level > 2 && isLabel(last))
    throw cutShort(file, last.line, "is a heading with no criteria after it");
  return requirements.flatMap(criteriaOf);
}

function criteriaOf({ id, lists }: Requirement): WrittenCriterion[] {
  const all = lists.flatMap((section) => section.items);
  const numbered = all.filter((item) => item.number !== undefined);
  const items = numbered.length > 0 ? numbered : all;
  const byPosition = numbered.every((item) => item.number === "1");
  return items.map(({ line, number = "", text }, index) => {
    if (byPosition) return { id: `${id}.${index + 1}`, line, text };
    return {
      id: number.includes(".") && /^\d/.test(id) ? number : `${id}.${Number(number.split(".").at(-1))}`,
      line,
      text,
    };
  });
}

function refuseDuplicates(file: string, kind: string, entries: readonly { id: string; line: number }[]): void {
  const seen = new Map<string, number>();
  for (const { id, line } of entries) {
    const first = seen.get(id);
    if (first !== undefined) {
      throw new PdlcError(
        `${file}:${line} repeats ${kind} ${id} of line ${first}, so its id is ambiguous.`,
        "Give one of them a number that is not yet used.",
      );
    }
    seen.set(id, line);
  }
}
