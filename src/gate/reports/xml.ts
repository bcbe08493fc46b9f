import { SaxesParser } from "saxes";
import { LIMITS } from "../../core/limits.ts";
import { clip } from "../../core/text.ts";
import { badReport } from "./input.ts";

export type Attributes = Record<string, string | undefined>;

/** `parent` is undefined for the root element. */
export interface XmlVisitor {
  open(name: string, attributes: Attributes, parent: string | undefined): void;
  text(text: string, inside: string | undefined): void;
  close?(name: string): void;
}

// Runners copy terminal output into their reports, with colours and other characters that XML forbids.
const COLOUR = String.raw`(?:\x1B|&#27;|&#x1B;)\[[\d;]{0,40}m`;
const CONTROL = String.raw`[\0-\x08\x0B\x0C\x0E-\x1F\uFFFE\uFFFF]`;
const CONTROL_REFERENCE = "&#(?:0{0,4}(?:[0-8]|1[124-9]|2\\d|3[01])|x0{0,4}(?:[0-8BCEF]|1[\\dA-F]));";
const FORBIDDEN = new RegExp(`${COLOUR}|${CONTROL}|${CONTROL_REFERENCE}`, "gi");

// Faults in captured text that leave the structure certain: an unescaped "]]>" (node:test), half an emoji (Java).
const HARMLESS = /"\]\]>" is disallowed|malformed character entity|disallowed character\.$/;

/** Streams a well-formed document past `visitor`. No DTD is fetched and no custom entity is expanded. */
export function walkXml(file: string, body: string, visitor: XmlVisitor): void {
  const parser = new SaxesParser();
  const open: string[] = [];
  let atEnd = false;
  parser.on("error", (error) => {
    if (atEnd) throw badReport(file, `is cut short: it ends ${open.length > 0 ? `inside <${open.at(-1)}>` : "early"}`);
    if (HARMLESS.test(error.message)) return;
    throw badReport(file, `is not well-formed XML (${clip(error.message.replace(/\.$/, ""), 200)})`);
  });
  parser.on("opentag", ({ name, attributes }) => {
    visitor.open(name, attributes, open.at(-1));
    if (open.push(name) > LIMITS.reportDepth) throw badReport(file, `nests more than ${LIMITS.reportDepth} elements`);
  });
  parser.on("closetag", ({ name }) => {
    open.pop();
    visitor.close?.(name);
  });
  parser.on("text", (text) => visitor.text(text, open.at(-1)));
  parser.on("cdata", (text) => visitor.text(text, open.at(-1)));
  if (!body.startsWith("<")) throw badReport(file, `is not XML: it starts with ${JSON.stringify(clip(body, 40))}`);
  parser.write(body.replace(FORBIDDEN, ""));
  atEnd = true;
  parser.close();
}
