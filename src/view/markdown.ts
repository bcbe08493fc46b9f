import { printable } from "../core/terminal.ts";
import { clip, normalise } from "../core/text.ts";

const BREAK = "\u200b";
/** What Markdown acts on. A bare address would become a link, and swallow the escapes that follow it. */
const ACTIVE = /[\\`*_[\]<>|~&$#!]|:(?=\/\/)|(?<=www)\./gi;

/**
 * Breaks, invisibly, whatever GitHub would act on: mentions, references that close issues, slash commands, and in a
 * commit's message the trailers that skip checks or name an author. A terminal's control codes are dropped.
 */
export function defuse(text: string): string {
  return printable(text)
    .replace(/^(skip-checks|co-authored-by|signed-off-by|on-behalf-of)(?=[ \t]*:)/gim, `$1${BREAK}`)
    .replace(/@(?=\w)/g, `@${BREAK}`)
    .replace(
      /(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s+(?:[\w./-]{0,200}#\d|GH-\d|https?:))/gi,
      (word) => `${word[0]}${BREAK}${word.slice(1)}`,
    )
    .replace(/^([ \t]*)\/(?=\w)/gm, `$1/${BREAK}`)
    .replace(/\[(?=(?:skip|no) (?:ci|actions)\]|(?:ci|actions) skip\])/gi, `[${BREAK}`);
}

/** Someone else's text on one line, in a sentence or a table cell. Only its code spans keep their meaning. */
export function inline(text: string, limit: number = 600): string {
  const parts = clip(text.replace(/\s+/g, " ").trim(), limit).split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 === 1 ? code(part) : defuse(part).replace(ACTIVE, "\\$&"))).join("");
}

export function code(text: string): string {
  const flat = text.replace(/\s+/g, " ");
  // A bar would end a table cell even here, and what followed it would be live.
  if (/[|`]/.test(flat))
    return `<code>${defuse(flat).replace(/[^\p{L}\p{N} \u200b]/gu, (char) => `&#${char.codePointAt(0)};`)}</code>`;
  return `\`${flat.replaceAll("<!--", `<${BREAK}!--`)}\``;
}

export function fenced(text: string, language: string = ""): string {
  const longest = [...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${normalise(text).replaceAll("<!-- pdlc", `<${BREAK}!-- pdlc`).trimEnd()}\n${fence}`;
}

/** Blocks with a blank line between them; the empty ones are left out. */
export function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Whole blocks, or else whole lines, up to `limit` characters. A cut inside a code span would let its text loose. */
export function fitted(markdown: string, limit: number): string {
  if (markdown.length <= limit) return markdown;
  const ends = ["\n\n", "\n"].map((gap) => markdown.lastIndexOf(gap, limit - 3));
  return `${markdown.slice(0, ends.find((end) => end > limit / 2) ?? Math.max(0, ...ends))}\n\n…`;
}

export function bullets(items: readonly string[], most: number = 30): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...rest].map((item) => `- ${item}`).join("\n");
}

export function table(head: readonly string[], rows: readonly (readonly string[])[], most: number = 100): string {
  if (rows.length === 0) return "";
  const lines = [head, head.map(() => "---"), ...rows.slice(0, most)].map((cells) => `| ${cells.join(" | ")} |`);
  return blocks(lines.join("\n"), rows.length > most && `And ${rows.length - most} more.`);
}

export function details(summary: string, body: string): string {
  return body ? `<details><summary>${summary}</summary>\n\n${body}\n\n</details>` : "";
}

export function section(title: string, body: string | false | undefined): string {
  return body ? `**${title}**\n\n${body}` : "";
}

/** Someone else's text in a node of a Mermaid graph. */
export function mermaidLabel(text: string): string {
  return clip(text, 36).replace(/[^\p{L}\p{N} .,…-]/gu, " ");
}
