import { groupBy } from "../core/lists.ts";
import { LABEL, type Section } from "./outline.ts";
import { numberingOf, saysAcceptance, saysNotes, slug } from "./titles.ts";

/** A requirement, with the sections that hold its criteria. */
export interface Requirement {
  /** The `N` of `N.M`. */
  id: string;
  line: number;
  lists: Section[];
}

/** A section with a list, and the heading of the requirement that it would belong to. */
interface List {
  section: Section;
  owner: Section;
}

/** Finds requirements by the shape of the outline, so that the headings may be in any language. */
export function findRequirements(outline: readonly Section[]): Requirement[] {
  const sections = adoptLabels(outline);
  const owned = sections.filter(hasNumbers).flatMap((section) => {
    const owner = numberedAbove(section);
    return owner && !saysAcceptance(owner) ? [{ section, owner }] : [];
  });
  const named = listsUnder(sections, saysAcceptance);
  const word = mainWord(named) ?? mainWord(owned.filter(({ owner }) => wordOf(owner))) ?? mainWord(owned);
  const family = owned.filter(({ owner }) => wordOf(owner) === word);
  const repeated =
    mainWord(named) === undefined ? repeatedTitle(family, word && named.length === 0 ? 1 : 2) : undefined;
  const labelled = repeated ? listsUnder(sections, (section) => labelKey(section) === repeated) : named;

  // Where plain numbers head the chapters, or the criteria stand elsewhere, a list needs more to show that it holds some.
  const isExpected = word !== "" && (labelled.length === 0 || mainWord(labelled) === word);
  const isPlausible = (list: List): boolean =>
    isExpected || ((word !== "" || labelled.length === 0) && saysShall(list.section));
  const found = new Set(labelled.map(({ owner }) => owner));
  const unlabelled = family.filter(
    (list) => !found.has(list.owner) && isPlausible(list) && !isAside(list.section, list.owner),
  );
  const lists = unlabelled.length > 0 && mainWord(labelled) === undefined ? unlabelled : [...labelled, ...unlabelled];
  return number(lists.length > 0 ? lists : flatLists(sections));
}

/** `#### Acceptance Criteria` after `#### Requirement 2` belongs to it, though the two are on one level. */
function adoptLabels(outline: readonly Section[]): Section[] {
  const copies = new Map<Section | undefined, Section>();
  let previous: Section | undefined;
  return outline.map((section) => {
    const sibling = closest(previous, (above) => above.level <= section.level);
    const isAdopted =
      sibling?.level === section.level &&
      wordOf(sibling) &&
      !hasNumbers(sibling) &&
      hasNumbers(section) &&
      !numberingOf(section) &&
      closest(previous, (above) => above.level < LABEL) === sibling &&
      (section.level > 2 || saysAcceptance(section));
    previous = { ...section, parent: isAdopted ? sibling : copies.get(section.parent) };
    copies.set(section, previous);
    return previous;
  });
}

/** The lists under each label of criteria, less a summary at the end that repeats the label at a higher level. */
function listsUnder(sections: readonly Section[], isLabel: (section: Section) => boolean): List[] {
  const lists = sections.flatMap((section) => {
    const label = section.items.length > 0 ? closest(section, isLabel) : undefined;
    if (!label?.parent || isAside(section, label)) return [];
    const isPart = section !== label && wordOf(section) === "" && numberingOf(section)?.number.includes(".");
    const above = numberedAbove(label.parent);
    const owner = isPart ? section : above && (wordOf(above) || label.parent.level >= LABEL) ? above : label.parent;
    return [{ section, owner, label, numbered: !isPart && wordOf(owner) !== undefined }];
  });
  const level = commonest(lists.filter(({ numbered }) => numbered).map(({ label }) => label.level));
  return lists.filter(
    ({ numbered, label, owner }) => numbered || level === undefined || (label.level >= level && owner.level > 1),
  );
}

/** The title that most numbered lists stand under, unless most stand directly under their requirement. */
function repeatedTitle(lists: readonly List[], atLeast: number): string | undefined {
  const keys = lists.map(({ section, owner }) => (section === owner ? "" : labelKey(section)));
  const title = commonest(keys);
  return keys.filter((key) => key === title).length >= atLeast ? title : undefined;
}

/** A short spec with no headings for its requirements: one numbered list of them. */
function flatLists(sections: readonly Section[]): List[] {
  const isFlat = (section: Section): boolean =>
    /^requirements$/i.test(section.title) || section.items.every(({ text }) => /\bshall\b/i.test(text));
  return sections
    .filter((section) => hasNumbers(section) && isFlat(section))
    .map((section) => ({ section, owner: section }));
}

/** Requirements of a second kind, such as `NFR 1` beside `Requirement 1`, keep their prefix. Those with no number go by name. */
function number(lists: readonly List[]): Requirement[] {
  const word = mainWord(lists);
  const byOwner = groupBy(
    lists.toSorted((a, b) => a.section.line - b.section.line),
    ({ owner }) => owner,
  );
  const idOf = (owner: Section, position: number): string => {
    const numbering = numberingOf(owner);
    if (!numbering) return word === undefined ? String(position) : slug(owner.title);
    if (numbering.word === word || (numbering.word === "" && numbering.number.includes("."))) return numbering.number;
    const code = /^[A-Z][A-Z-]{0,10}?(?=[ -]?\d)/.exec(owner.title)?.[0];
    return `${code ?? (numbering.word || "section")}-${numbering.number}`;
  };
  return [...byOwner].map(([owner, members], index) => ({
    id: idOf(owner, index + 1),
    line: owner.line,
    lists: members.map(({ section }) => section),
  }));
}

/** Notes and examples may follow the criteria under the same heading. */
function isAside(section: Section, above: Section): boolean {
  return section !== above && above.items.length > 0 && (!hasNumbers(section) || saysNotes(section));
}

const labelKey = (section: Section): string => section.title.toLowerCase();
const hasNumbers = (section: Section): boolean => section.items.some((item) => item.number !== undefined);
const saysShall = (section: Section): boolean => section.items.some(({ text }) => /\bshall\b/i.test(text));
const wordOf = (section: Section): string | undefined => numberingOf(section)?.word;
const mainWord = (lists: readonly List[]): string | undefined =>
  commonest(lists.flatMap(({ owner }) => wordOf(owner) ?? []));

function numberedAbove(section: Section): Section | undefined {
  return closest(section, (above) => wordOf(above) !== undefined);
}

function closest(section: Section | undefined, test: (section: Section) => boolean): Section | undefined {
  return section === undefined || test(section) ? section : closest(section.parent, test);
}

function commonest<T>(values: readonly T[]): T | undefined {
  return [...groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}
