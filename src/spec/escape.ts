/** Stands for empty text, which would otherwise look like a line that was cut short. */
const EMPTY = "<!---->";
const UNPRINTABLE = String.raw`\p{Cc}\p{Cs}\u00A0\u200B\u202F\u2028\u2029\u202A-\u202E\u2066-\u2069`;
const CODE_SPAN = `\`[^\`${UNPRINTABLE}]+\``;
const WHOLE_SPAN = new RegExp(`^${CODE_SPAN}$`, "u");
const INVISIBLE = String.raw`[${UNPRINTABLE}]|^\s|\s$`;
const MARKUP = String.raw`[\\\x60*[<]|&(?=#?\w{1,32};)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\((?=[Pp]\))`;
const BLOCK_START = String.raw`^[#>+=~|•-]|(?<=^\d{1,9})[.)]`;
const SPECIAL = new RegExp(`(${CODE_SPAN})|(${INVISIBLE})|${MARKUP}|${BLOCK_START}`, "gu");
const ESCAPED = /\\([!-/:-@[-`{-~])|`[^`]+`|&#(\d{1,6});/g;

const reference = (character: string): string => `&#${character.codePointAt(0)};`;

/** Any text as one line of Markdown that shows it as it is. Code spans stay code spans. */
export function escapeText(text: string): string {
  if (text === "") return EMPTY;
  return text.replace(SPECIAL, (match, span?: string, invisible?: string) => {
    return span ?? (invisible || match === "•" ? reference(match) : `\\${match}`);
  });
}

export function unescapeText(markdown: string): string {
  if (markdown === EMPTY) return "";
  return markdown.replace(ESCAPED, (match, mark?: string, code?: string) => {
    return mark ?? (code ? String.fromCodePoint(Number(code)) : match);
  });
}

/** Values set as code, which `unquoteList` gives back exactly. */
export function quoteList(values: readonly string[]): string {
  const quote = (value: string): string =>
    WHOLE_SPAN.test(`\`${value}\``) ? `\`${value}\`` : `<code>${value.replace(/[^\p{L}\p{N}./-]/gu, reference)}</code>`;
  return values.map(quote).join(", ");
}

/** Undefined unless the text holds only values set as code. */
export function unquoteList(text: string): string[] | undefined {
  const items = [...text.matchAll(/(?:`([^`]+)`|<code>([^<]*)<\/code>)(?:\s*,\s*|\s*$)/gy)];
  const length = items.reduce((total, [item]) => total + item.length, 0);
  if (length === 0 || length < text.length) return undefined;
  return items.map(
    ([, span, tagged = ""]) =>
      span ??
      tagged.replace(/&#(\d{1,7});/g, (_, code: string) => String.fromCodePoint(Math.min(Number(code), 0x10ffff))),
  );
}
