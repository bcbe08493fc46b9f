import { groupBy } from "../core/lists.ts";
import { LABEL, type Section } from "./outline.ts";

/** A requirement, with the sections that hold its criteria. */
export interface Requirement {
  /** The `N` of `N.M`. */
  id: string;
  line: number;
  lists: Section[];
}

interface Numbering {
  /** The words before the number, in lower case: `requirement`, `要件`, `nfr`, or none. */
  word: string;
  number: string;
}

const NUMBERED =
  /^((?:[\p{L}\p{M}]+[ .#№-]{1,3}){0,4}[\p{L}\p{M}]*)(\d{1,6}(?:[.-]\d{1,6}){0,3}[a-z]?)(?![\p{Ll}\p{Lu}\d])/u;

/** Only a hint. Where no heading has one of these words, the heading that the requirements repeat is taken. */
const ACCEPTANCE =
  /^ac$|accept|ac[ei]{1,2}p?ta[cç]|accettaz|akzeptanz|abnahme|akcept|при[её]м|прийма|受け?入|受け?容|验收|驗收|接受|수용|인수|승인|수락/i;

export function isCriteriaHeading(section: Section): boolean {
  return ACCEPTANCE.test(section.title) && section.title.length < 60 && !/^[^:]*\d[^:]*:./.test(section.title);
}

/** Finds requirements by the shape of the outline, so that the headings may be in any language. */
export function findRequirements(sections: readonly Section[]): Requirement[] {
  const owned = sections.flatMap((section) => {
    const owner = section.items.length > 0 ? closest(section, (above) => numberingOf(above) !== undefined) : undefined;
    return owner && hasNumbers(section) ? [{ section, owner }] : [];
  });
  const isLabel = labelTest(
    sections,
    owned.filter(({ section, owner }) => section !== owner),
  );
  const labelled = sections.flatMap((section) => {
    const label = closest(section, isLabel);
    if (!label || section.items.length === 0 || isAside(section, label)) return [];
    const owner = closest(label.parent, (above) => numberingOf(above) !== undefined);
    return [{ section, label, owner: owner ?? label.parent ?? label, numbered: owner !== undefined }];
  });
  const numbered = labelled.filter((list) => list.numbered);
  const word = commonest((labelled.length > 0 ? numbered : owned).map(({ owner }) => numberingOf(owner)?.word ?? ""));

  // A summary at the end repeats the heading at a higher level, and is no requirement.
  const level = commonest(numbered.map(({ label }) => label.level));
  const lists = labelled.filter(
    (list) => list.numbered || level === undefined || (list.label.level === level && list.owner.level > 1),
  );
  const found = new Set(lists.map(({ owner }) => owner));
  const unlabelled = owned.filter(({ section, owner }) => {
    if (found.has(owner) || numberingOf(owner)?.word !== word) return false;
    return (
      word !== "" ||
      (labelled.length === 0 && (owner.level > 2 || section.items.some(({ text }) => /\bshall\b/i.test(text))))
    );
  });
  const byOwner = groupBy(
    [...lists, ...unlabelled].sort((a, b) => a.section.line - b.section.line),
    ({ owner }) => owner,
  );
  return [...byOwner].map(([owner, members], index) => ({
    id: idOf(owner, word) ?? (word === undefined ? String(index + 1) : slug(owner.title)),
    line: owner.line,
    lists: members.map(({ section }) => section),
  }));
}

function labelTest(
  sections: readonly Section[],
  candidates: readonly { section: Section }[],
): (section: Section) => boolean {
  const named = new Set(sections.filter((section) => isCriteriaHeading(section) && section.level > 1));
  const headings = candidates.filter(({ section }) => section.level < LABEL);
  const titles = (headings.length > 0 ? headings : candidates).map(({ section }) => section.title.toLowerCase());
  const repeated = named.size > 0 ? undefined : commonest(titles);
  return (section) => named.has(section) || section.title.toLowerCase() === repeated;
}

/** Notes and examples may follow the criteria under the same heading. */
function isAside(section: Section, label: Section): boolean {
  return (
    section !== label &&
    label.items.length > 0 &&
    (!hasNumbers(section) || /^(?:not[ae]|example|rationale|備考|注|备注|说明)/i.test(section.title))
  );
}

function idOf(owner: Section, mainWord: string | undefined): string | undefined {
  const numbering = numberingOf(owner);
  if (!numbering) return undefined;
  const number = numbering.number.replaceAll("-", ".").replace(/\b0+(?=\d)/g, "");
  if (numbering.word === mainWord) return number;
  const code = /\b[A-Z]{1,5}(?=[ -]?\d)/.exec(owner.title)?.[0];
  return `${code ?? (slug(numbering.word) || "section")}-${number}`;
}

function numberingOf(section: Section): Numbering | undefined {
  const [, words, number] = (section.level > 0 && NUMBERED.exec(section.title.slice(0, 60))) || [];
  return words === undefined || !number ? undefined : { word: slug(words), number };
}

function hasNumbers(section: Section): boolean {
  return section.items.some((item) => item.number !== undefined);
}

function closest(section: Section | undefined, test: (section: Section) => boolean): Section | undefined {
  return section === undefined || test(section) ? section : closest(section.parent, test);
}

function commonest<T>(values: readonly T[]): T | undefined {
  return [...groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

function slug(title: string): string {
  return (title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
}
