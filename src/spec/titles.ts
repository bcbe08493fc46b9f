import type { Section } from "./outline.ts";

interface Numbering {
  /** The words before the number, in lower case: `requirement`, `要件`, `nfr`, or none. */
  word: string;
  number: string;
}

const NUMBERED =
  /^((?:[\p{L}\p{M}]+[ .#№-]{1,3}){0,4}[\p{L}\p{M}]*)(\d{1,6}(?:[.-]\d{1,6}){0,3}(?:(?<![a-z]\d)[a-z])?)(?![\p{Ll}\p{Lu}\d])/u;

/** Only a hint. Where no heading has one of these words, the heading that the requirements repeat is taken. */
const ACCEPTANCE =
  /^ac$|accept(?:ance|ation|atie)|ac[ei]{1,2}p?ta[cç]|accettazione|akzeptanz|abnahme|akceptacji|kabul krit|критери. при|受け?入れ?(?:基準|条件)|[验驗]收|(?:수용|인수|승인|수락) ?(?:기준|조건)/i;

export function numberingOf(section: Section): Numbering | undefined {
  if (section.isTitle) return undefined;
  const [, words, number] = NUMBERED.exec(section.title.slice(0, 60)) ?? [];
  if (words === undefined || !number) return undefined;
  return { word: slug(words), number: number.replaceAll("-", ".").replace(/\b0+(?=\d)/g, "") };
}

/** `Acceptance Criteria`, but not `Requirement 3: Acceptance of terms`. */
export function saysAcceptance(section: Section): boolean {
  if (section.level < 2 || section.title.length > 60 || !ACCEPTANCE.test(section.title)) return false;
  const word = numberingOf(section)?.word;
  return !word || ACCEPTANCE.test(word.replaceAll("-", " "));
}

export function saysNotes(section: Section): boolean {
  return /^(?:not[ae]|example|rationale|備考|注|备注|说明)/i.test(section.title);
}

export function slug(title: string): string {
  return (title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
}
