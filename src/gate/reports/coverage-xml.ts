import { groupBy } from "../../core/lists.ts";
import { clip } from "../../core/text.ts";
import { type FileCoverage, markLine, mergeCoverage, withTotals } from "./file-coverage.ts";
import { badReport, COVERAGE_FORMATS } from "./input.ts";
import { type Attributes, walkXml, type XmlVisitor } from "./xml.ts";

type Entry = Pick<FileCoverage, "path" | "lines" | "roots">;

/** Cobertura or JaCoCo, told apart by the root element. */
export function readCoverageXml(file: string, body: string): FileCoverage[] {
  const entries: Entry[] = [];
  let format: XmlVisitor | undefined;
  walkXml(file, body, {
    open(name, attributes, parent) {
      if (format) format.open(name, attributes, parent);
      else if (name === "coverage") format = cobertura(file, entries);
      else if (name === "report") format = jacoco(file, entries);
      else throw badReport(file, `is not a coverage report: its root is <${clip(name, 40)}>`, COVERAGE_FORMATS);
    },
    text: (text, inside) => format?.text(text, inside),
    close: (name) => format?.close?.(name),
  });
  // The same path in two of JaCoCo's groups is two files.
  return [...groupBy(entries.map(withTotals), (entry) => entry.roots).values()].flatMap(mergeCoverage);
}

function cobertura(file: string, entries: Entry[]): XmlVisitor {
  const roots: string[] = [];
  let lines: Entry["lines"] | undefined;
  let inMethods = false;
  return {
    open(name, attributes, parent) {
      if (name === "line") {
        // A method's lines repeat its class's, or mark only where it is declared.
        if (!lines || inMethods) return;
        markLine(lines, numberIn(file, attributes, "number"), numberIn(file, attributes, "hits") > 0);
      } else if (name === "class") {
        if (!attributes.filename) throw badReport(file, "has a <class> with no filename", COVERAGE_FORMATS);
        lines = new Map();
        entries.push({ path: attributes.filename, lines, roots });
      } else if (name === "methods") inMethods = true;
      else if (parent === "coverage" && name !== "sources" && name !== "packages") {
        const what = name === "project" ? "is in Clover's format" : `holds <${clip(name, 40)}>`;
        throw badReport(file, `${what}, so it is not Cobertura`, COVERAGE_FORMATS);
      }
    },
    text(text, inside) {
      if (inside === "source" && text.trim() !== "") roots.push(text.trim());
    },
    close(name) {
      if (name === "methods") inMethods = false;
      if (name === "class") lines = undefined;
    },
  };
}

function jacoco(file: string, entries: Entry[]): XmlVisitor {
  const groups: string[][] = [];
  let folder = "";
  return {
    open(name, attributes, parent) {
      const entry = entries.at(-1);
      if (name === "line" && parent === "sourcefile" && entry) {
        markLine(entry.lines, numberIn(file, attributes, "nr"), numberIn(file, attributes, "ci") > 0);
      } else if (name === "group") groups.push([attributes.name ?? ""]);
      else if (name === "package") folder = attributes.name ? `${attributes.name}/` : "";
      else if (name === "sourcefile") {
        if (!attributes.name) throw badReport(file, "has a <sourcefile> with no name", COVERAGE_FORMATS);
        const roots = groups.at(-1);
        entries.push({ path: folder + attributes.name, lines: new Map(), ...(roots ? { roots } : {}) });
      } else if (parent === "report" && name !== "sessioninfo" && name !== "counter") {
        throw badReport(file, `holds <${clip(name, 40)}>, so it is not JaCoCo's`, COVERAGE_FORMATS);
      }
    },
    text() {},
    close(name) {
      if (name === "group") groups.pop();
    },
  };
}

function numberIn(file: string, attributes: Attributes, name: string): number {
  const text = attributes[name]?.trim() ?? "";
  if (text !== "" && Number.isFinite(Number(text))) return Number(text);
  throw badReport(file, `has a <line> whose ${name} is not a number: ${JSON.stringify(clip(text, 40))}`);
}
