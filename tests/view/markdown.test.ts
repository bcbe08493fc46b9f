import fc from "fast-check";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { code, details, fenced, inline, table } from "../../src/view/markdown.ts";
import { prose } from "../../src/view/prose.ts";

const render = (markdown: string) =>
  micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });

const PIECES = [
  "@maya",
  "&#64;maya",
  "\\@maya",
  "Fixes #1",
  "closes acme/shop#2",
  "![x](http://images.test/x.png)",
  "<img src=x>",
  "<!-- pdlc:status -->",
  "</details>",
  "\n/pdlc approve",
  "`",
  "``",
  "```",
  "~~~",
  "\n",
  "\n\n",
  "\r",
  "    ",
  "> ",
  "- ",
  "|",
  "\\",
  "*",
  "!",
  "[",
  "]",
  "<",
  "word ",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));

test.each([
  ["in a sentence", (text: string) => `Before ${inline(text)}`],
  ["in a table", (text: string) => table(["A", "B"], [[inline(text), code(`${text}.`)]])],
  ["as a block of code", (text: string) => fenced(text)],
  ["as Markdown", (text: string) => details("More", prose(text))],
])("someone else's text stays text %s", (_where, show) => {
  fc.assert(
    fc.property(hostile, (text) => {
      const html = render(`${show(text)}\n\n**After**`);
      // GitHub acts on nothing inside code.
      const live = html.replace(/<code[^>]*>.*?<\/code>/gs, "");
      expect(live).not.toMatch(/(?<![\w\u200b])@\w|(fixes|closes) [\w/]*#\d|<img|<!--|^(<p>)?\/pdlc/im);
      expect(live.split("</details>").length).toBe(live.split("<details>").length);
      expect(html).toMatch(/<p><strong>After<\/strong><\/p>$/);
    }),
    { seed: 7, numRuns: 600 },
  );
});

test("honest Markdown keeps its formatting, and its code is left as it is", () => {
  const text = "## API\n\nUse **`Map<string, @Id>`**.\n\n```ts\n@Injectable()\nclass Shop<T> {}\n```";
  expect(render(prose(text))).toBe(render(text));
});
