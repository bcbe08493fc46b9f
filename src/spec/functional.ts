import { groupBy } from "../core/lists.ts";
import { headingOf, type Line, LIST_MARKER, RULE } from "./lines.ts";
import type { WrittenCriterion } from "./types.ts";

export const FUNCTIONAL_ID = String.raw`FR-(?:[A-Z]{1,12}-?)?\d{1,6}(?:[.-]\d{1,3}|-?[a-zA-Z](?![a-zA-Z]))?`;

const DEFINITION = new RegExp(
  String.raw`^(?:[-*+]\s+(?:\[[ xX]\]\s+)?|\d+[.)]\s+|#{1,6}\s+|\|\s*)?([*_\x60[]{0,3})(${FUNCTIONAL_ID})(?![\w-])(.*)$`,
  "s",
);
/** `FR-001, FR-002` and `FR-001 to FR-004` cite requirements, and define none. */
const CITATION = /^[*_`\]]*\s*(?:[,/&~–-]|to|and|through)\s*[*_`]*FR-/;

interface Mention extends WrittenCriterion {
  chapter: number;
}

/** spec-kit's `- **FR-001**: text`, also as a heading or a row of a table. */
export function functionalRequirements(lines: readonly Line[]): WrittenCriterion[] {
  const mentions: Mention[] = [];
  let chapter = 0;
  let open: { mention: Mention; indent: number } | undefined;
  for (const line of lines) {
    if (line.code) continue;
    const heading = headingOf(line);
    if (heading && heading.level <= 2) chapter = line.number;
    const [, emphasis, id, rest = ""] = DEFINITION.exec(line.text) ?? [];
    const startsBlock = heading !== undefined || LIST_MARKER.test(line.text) || line.text.startsWith("|");
    if (id && !CITATION.test(rest) && (startsBlock || emphasis || /^\s*[:：]/.test(rest))) {
      const mention = { id, line: line.number, chapter, text: textOf(rest, line) };
      mentions.push(mention);
      open = { mention, indent: line.indent };
    } else if (open && !heading && continues(open.mention, line, line.indent > open.indent, startsBlock)) {
      open.mention.text += `${open.mention.text === "" ? "" : " "}${line.text}`;
    } else {
      open = undefined;
    }
  }
  return definitions(mentions);
}

function continues(mention: Mention, line: Line, nested: boolean, startsBlock: boolean): boolean {
  return !RULE.test(line.text) && (nested || mention.text === "" || !(line.afterBlank || startsBlock));
}

function textOf(rest: string, line: Line): string {
  const text = rest.replace(/^[*_`\]]*[\s:：|.–—-]*(?:\*\*\s+)?/, "").replace(/^([^*]*)\*\*(?=[:：\s]|$)/, "$1");
  return (line.text.startsWith("|") ? (text.split("|")[0] ?? "") : text).trim();
}

/** Other chapters, such as a table of coverage, mention the ids again. The chapter with the most to say defines them. */
function definitions(mentions: readonly Mention[]): Mention[] {
  const chapters = [...groupBy(mentions, ({ chapter }) => chapter).values()];
  const size = (chapter: Mention[]): number => chapter.reduce((total, { text }) => total + text.length, 0);
  const home = new Map<string, number>();
  const ranked = chapters.map((chapter) => ({ chapter, size: size(chapter) })).sort((a, b) => b.size - a.size);
  for (const { id, chapter } of ranked.flatMap((entry) => entry.chapter)) if (!home.has(id)) home.set(id, chapter);
  return mentions.filter(({ id, chapter }) => home.get(id) === chapter);
}
