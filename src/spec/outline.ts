import { type Heading, headingOf, type Line, RULE } from "./lines.ts";

/** An item of a list that is not nested in another, with its wrapped and nested lines. */
interface Item {
  line: number;
  /** As written: `3`, or `2.3`. A bullet has none. */
  number: string | undefined;
  text: string;
}

/** What stands under a heading, or under a line that serves as one, such as `**Acceptance Criteria:**`. */
export interface Section extends Heading {
  line: number;
  parent: Section | undefined;
  items: Item[];
  /** Nothing at all follows the heading. */
  bare: boolean;
  /** The only heading of the first level, which names the document. A number in it numbers nothing. */
  isTitle?: boolean;
}

/** A bold line ranks below every real heading, and one with a number, such as `**Requirement 2**`, above the other bold lines. */
const NUMBERED_LABEL = 7;
export const LABEL = 8;

const BULLET = /^[-*+•]\s+(?:\[[ xX~-]\]\s+)?/;
const NUMBERED =
  /^\*{0,2}(?:AC[- ]?(\d{1,6}(?:[.-]\d{1,6}){0,3})|(\d{1,6}(?:\.\d{1,6}){1,3})(?![.,]?\d)|(\d{1,6})(?=[.)．、）](?!\d)))\*{0,2}[.):：．、）]?\*{0,2}(?:\s+|$|(?=\p{L}))/u;

export function outline(lines: readonly Line[]): Section[] {
  let section: Section = { level: 0, title: "", line: 0, parent: undefined, items: [], bare: true };
  const sections = [section];
  let open: { item: Item; indent: number } | undefined;
  for (const [index, line] of lines.entries()) {
    const nested = open !== undefined && line.indent >= open.indent + 2;
    const item = line.code ? undefined : itemOf(line);
    const heading = headingOf(line) ?? (nested || line.code || item ? undefined : labelOf(line, lines[index + 1]));
    if (heading) {
      let parent = section;
      while (parent.parent && parent.level >= heading.level) parent = parent.parent;
      section = { ...heading, title: plain(heading.title), line: line.number, parent, items: [], bare: true };
      sections.push(section);
      open = undefined;
      continue;
    }
    section.bare = false;
    const underBullet =
      open?.item.number === undefined &&
      item?.number !== undefined &&
      /[:：]\**$/.test(open?.item.text.slice(-4) ?? "");
    if (item && (!nested || underBullet)) {
      section.items.push(item);
      open = { item, indent: line.indent };
    } else if (open && (nested || !(line.afterBlank || line.code || RULE.test(line.text)))) {
      open.item.text += `${open.item.text === "" ? "" : " "}${line.text}`;
    } else {
      open = undefined;
    }
  }
  const [title, other] = sections.filter(({ level }) => level === 1);
  if (title && !other) title.isTitle = true;
  return sections;
}

function itemOf({ number: line, text }: Line): Item | undefined {
  const bullet = BULLET.exec(text)?.[0] ?? "";
  const rest = text.slice(bullet.length);
  const found = NUMBERED.exec(rest);
  if (!found) return bullet ? { line, number: undefined, text: rest } : undefined;
  const number = found[1]?.replaceAll("-", ".") ?? found[2] ?? found[3];
  return { line, number, text: rest.slice(found[0].length).replace(/^\[[ xX]\]\s+/, "") };
}

function labelOf({ text }: Line, next: Line | undefined): Heading | undefined {
  if (text.length > 200) return undefined;
  if (next && !next.afterBlank && /^(?:={3,}|-{3,})$/.test(next.text) && !/[.。]$|^\*/.test(text)) {
    return { level: next.text.startsWith("=") ? 1 : 2, title: text };
  }
  const bold = /^(?:\*\*[^*]+\*\*|__[^_]+__)\s*[:：]?$/.test(text);
  if (bold) return { level: /\d/.test(text) ? NUMBERED_LABEL : LABEL, title: text };
  return /^\p{L}[^:：,.。，]{1,39}[:：]$/u.test(text) ? { level: LABEL, title: text } : undefined;
}

/** A title without emphasis, emoji before it or a colon after it, and with full-width digits made plain. */
function plain(title: string): string {
  return title
    .slice(0, 200)
    .normalize("NFKC")
    .replace(/[*_`]/g, "")
    .replace(/^[^\p{L}\p{N}]+|[\s:#]+$/gu, "")
    .replace(/\s+/g, " ");
}
