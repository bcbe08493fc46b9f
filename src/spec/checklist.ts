import { PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { cutShort, headingOf, type Line, LIST_MARKER, readLines, RULE } from "./lines.ts";

/** A checkbox of tasks.md: a task if it has no children, else a container. */
export interface Box {
  id: string;
  line: number;
  indent: number;
  /** The line of the heading that it stands under. */
  section: number;
  /** Still in Markdown, as is the body. */
  title: string;
  body: string[];
  done: boolean;
  optional: boolean;
  /** Its mark for parallel work: cc-sdd's `(P)` or spec-kit's `[P]`. */
  mark: "(P)" | "[P]" | undefined;
  parent: Box | undefined;
  children: Box[];
}

export const TASK_ID = String.raw`(?:(?:T|TASK)-?\d{1,6}|item-\d{1,6}|\d{1,6})[a-zA-Z]?(?:\.\d{1,6}[a-z]?){0,5}(?:#\d{1,6})?`;

const BOX =
  /^(?:#{1,6}\s+)?(?:[-*+]\s*|(\d{1,6})[.)]\s+|(?<=#\s))\[(\s?[xX✓✔✅~/!?>-]?\uFE0F?\s?)\](?!\()(\\?\*(?!\*)|\s\\?\*(?=\s))?\s*/u;
const ID = new RegExp(
  String.raw`^(\*\*|\[|\x60)?((?:[Tt]ask|タスク|任务|任務|Tarea|Tarefa|Задача)\s?)?(${TASK_ID})(?:\*\*|\]|\x60)?([.):：．、]?)(\\?\*(?!\*))?(?:\*\*)?(?:\s+|$|(?<=[.:：．、])(?!\d))(?:[-–—]\s+)?`,
);
const MARK = /^((?:\[[\w-]{1,12}\]\s*){0,3}?)\*{0,2}(\([Pp]\)|\[[Pp]\])\*{0,2}\s*|\s(\(P\)|\[P\])$/;

/** Every checkbox in order, each with an id of its own. */
export function readChecklist(file: string, text: string): Box[] {
  const lines = readLines(file, text);
  const boxes: Box[] = [];
  const tree = new Tree();
  let section = 0;
  for (const line of lines) {
    const isHeading = headingOf(line) !== undefined;
    if (isHeading) section = line.number;
    const box = line.code ? undefined : BOX.exec(line.text);
    if (isHeading || (RULE.test(line.text) && !line.code)) tree.close();
    if (box) boxes.push(tree.add(line, box, section, isHeading));
    else if (!isHeading) tree.describe(line);
    if (tree.depth > LIMITS.specDepth)
      throw new PdlcError(`${file}:${line.number} nests more than ${LIMITS.specDepth} tasks.`, "Indent it less.");
    if (boxes.length > LIMITS.specTasks)
      throw new PdlcError(`${file} has more than ${LIMITS.specTasks} tasks.`, "Split the spec.");
  }
  const last = lines.at(-1);
  if (last && /^[-*+]\s+\[.?$/.test(last.text)) throw cutShort(file, last.number, "ends inside a checkbox");
  const hidden = boxes.length === 0 ? lines.find((line) => BOX.test(line.text)) : undefined;
  if (hidden)
    throw new PdlcError(`${file}:${hidden.number} has its tasks inside a code block.`, "Remove the fence around them.");
  return boxes;
}

export function ancestorsOf(box: Box): Box[] {
  const ancestors: Box[] = [];
  for (let above = box.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

class Tree {
  /** The latest box with each written id, and how many had it. */
  private readonly written = new Map<string, { box: Box; count: number }>();
  /** The boxes that the next line may be indented under, outermost first. */
  private open: Box[] = [];
  private unnumbered = 0;
  private lastNumber = 0;

  get depth(): number {
    return this.open.length;
  }

  close(): void {
    this.open = [];
  }

  add(line: Line, [prefix, listNumber, state = "", star]: RegExpExecArray, section: number, isHeading: boolean): Box {
    // Everything up to the next heading belongs to a box that is itself a heading.
    const indent = isHeading ? -2 : line.indent;
    this.open = this.open.filter((box) => box.indent + 2 <= indent);
    const outer = this.open.at(-1);
    const rest = line.text.slice(prefix.length);
    const label = this.labelOf(rest);
    const number = label?.id ?? listNumber;
    const name =
      number === undefined
        ? `item-${++this.unnumbered}`
        : outer && /^\d+$/.test(number)
          ? `${outer.id}.${number}`
          : number;
    const title = label?.title ?? rest;
    const mark = MARK.exec(title);
    const count = (this.written.get(name)?.count ?? 0) + 1;
    const box: Box = {
      id: count === 1 ? name : `${name}#${count}`,
      line: line.number,
      indent,
      section,
      title: title.replace(MARK, "$1").trim(),
      body: [],
      done: /[xX✓✔✅]/u.test(state),
      optional: star !== undefined || label?.starred === true,
      mark: mark ? ((mark[2] ?? mark[3])?.startsWith("(") ? "(P)" : "[P]") : undefined,
      parent: name === number && name.includes(".") ? this.parentByNumber(name, outer) : outer,
      children: [],
    };
    box.parent?.children.push(box);
    this.written.set(name, { box, count });
    if (/^\d/.test(name)) this.lastNumber = Number.parseInt(name, 10);
    this.open.push(box);
    return box;
  }

  /** Gives a line to the box that it is indented under, or that it follows with no gap. */
  describe(line: Line): void {
    const startsItem = !line.code && LIST_MARKER.test(line.text);
    const last = this.open.at(-1);
    if (line.afterBlank ? !line.code || line.indent === 0 : startsItem && line.indent > 0) {
      this.open = this.open.filter((box) => box.indent < line.indent);
    }
    const box = this.open.at(-1) ?? (/^(?:[-*+]\s+)?_/.test(line.text) ? last : undefined);
    if (!box) return;
    if (this.open.length === 0) this.open.push(box);
    const previous = box.body.length - 1;
    if (startsItem) box.body.push(line.text.replace(LIST_MARKER, ""));
    else if (previous < 0 || (!line.code && (line.afterBlank || /^[_*]/.test(line.text)))) box.body.push(line.text);
    else box.body[previous] += `${line.code ? "\n" : " "}${line.text}`;
  }

  private labelOf(text: string): { id: string; title: string; starred: boolean } | undefined {
    const [label, opener, word, id, stop, star] = ID.exec(text) ?? [];
    if (label === undefined || id === undefined) return undefined;
    // "3 tests pass" begins with a count, unless 3 is the next number.
    if (/^\d+[a-zA-Z]?$/.test(id) && !stop && !word && Number(id) !== this.lastNumber + 1) return undefined;
    const title = text.slice(label.length);
    const isBold = opener === "**" && label.lastIndexOf("**") === 0;
    return { id, title: isBold ? title.replace("**", "") : title, starred: star !== undefined };
  }

  /** 2 is the parent of 2.1 however they are indented, and 2.1 is never the parent of 2.2. */
  private parentByNumber(id: string, outer: Box | undefined): Box | undefined {
    for (let end = id.lastIndexOf("."); end > 0; end = id.lastIndexOf(".", end - 1)) {
      const parent = this.written.get(id.slice(0, end));
      if (parent) return parent.box;
    }
    return outer && !/^\d/.test(outer.id) && !outer.id.includes(".") ? outer : undefined;
  }
}
