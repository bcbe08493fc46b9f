import { PdlcError } from "../core/errors.ts";
import { normalise } from "../core/text.ts";
import { TASK_ID } from "./checklist.ts";
import { escapeText, quoteList } from "./escape.ts";
import { type Citation, citedCriteria, citedTasks, fieldOf } from "./fields.ts";
import type { Criterion, Task } from "./types.ts";

interface RequirementsDocument {
  title: string;
  introduction: string;
  requirements: { number: number; title: string; story: string; criteria: Criterion[] }[];
  constraints: string[];
  outOfScope: string[];
}

const WHOLE_TASK_ID = new RegExp(`^${TASK_ID}$`);

/** Throws unless each criterion's id is `N.M`, with `N` its requirement's number, and is used once. */
export function renderRequirements(doc: RequirementsDocument): string {
  refuseRepeats(
    "requirement",
    doc.requirements.map(({ number }) => String(number)),
  );
  refuseRepeats(
    "criterion",
    doc.requirements.flatMap(({ criteria }) => criteria.map(({ id }) => id)),
  );
  const blocks = [
    `# Requirements: ${oneLine(doc.title)}`,
    ...chapter("Introduction", paragraphs(doc.introduction)),
    "## Requirements",
    ...doc.requirements.flatMap(({ number, title, story, criteria }) => [
      `### Requirement ${number}: ${oneLine(title)}`,
      ...(story === "" ? [] : [`**User Story:** ${oneLine(story)}`]),
      ...(criteria.length > 0 ? ["#### Acceptance Criteria", criteriaList(number, criteria)] : []),
    ]),
    ...chapter("Constraints", bullets(doc.constraints)),
    ...chapter("Out of Scope", bullets(doc.outOfScope)),
  ];
  return `${blocks.join("\n\n")}\n`;
}

/** Every task states its files and prerequisites, so nothing is left to its wording or its place. */
export function renderTasks(tasks: readonly Task[]): string {
  const ids = tasks.map(({ id }) => id);
  refuseRepeats("task", ids);
  const containers = new Set(ids.flatMap((id) => [...id.matchAll(/\./g)].map(({ index }) => id.slice(0, index))));
  const bad = ids.find((id) => !WHOLE_TASK_ID.test(id) || containers.has(id));
  if (bad !== undefined) {
    throw new PdlcError(
      `${JSON.stringify(bad)} cannot be the id of a task.`,
      "Number tasks 1, 2, 3 or 1.1, 1.2, with none the parent of another.",
    );
  }
  return `${["# Tasks", ...tasks.map(taskItem)].join("\n\n")}\n`;
}

function taskItem(task: Task): string {
  const body = [
    ...task.details.map(detail),
    `_Requirements: ${citation(task.criteria, citedCriteria)}_`,
    `_Files: ${quoteList(task.files) || "none"}_`,
    `_Depends: ${citation(task.after, citedTasks)}_`,
    `_Complexity: ${task.complexity}_`,
    ...(task.blocked ? ["_Blocked: yes_"] : []),
  ];
  const box = `[${task.done ? "x" : " "}]${task.optional ? "*" : ""}`;
  const id = /^\d+[a-zA-Z]?$/.test(task.id) ? `${task.id}.` : task.id;
  return [`- ${box} ${id} (P) ${escapeText(task.title)}`, ...body.map((line) => `  - ${line}`)].join("\n");
}

/** A detail that reads like a field, such as `Depends: 3`, has its first letter escaped. */
function detail(text: string): string {
  const escaped = escapeText(text);
  return fieldOf(escaped) ? escaped.replace(/^./u, (letter) => `&#${letter.codePointAt(0)};`) : escaped;
}

function citation(ids: readonly string[], read: (value: string) => Citation): string {
  const isPlain = ids.every((id) => read(id).ids[0] === id);
  return (isPlain ? ids.join(", ") : quoteList(ids)) || "none";
}

/** Markdown numbers a list from its first item on, so a gap starts a new list, after a comment. */
function criteriaList(requirement: number, criteria: readonly Criterion[]): string {
  const numbers = criteria.map(({ id }) => {
    const [, owner, number] = /^(\d{1,6})\.(0|[1-9]\d{0,5})$/.exec(id) ?? [];
    if (owner === String(requirement)) return Number(number);
    throw new PdlcError(
      `${JSON.stringify(id)} cannot be a criterion of requirement ${requirement}.`,
      `Number it ${requirement}.1, ${requirement}.2 and so on.`,
    );
  });
  return criteria
    .map(({ text }, index) => {
      const follows = index === 0 || numbers[index] === (numbers[index - 1] ?? 0) + 1;
      return `${follows ? "" : "\n<!-- Numbers are never reused. -->\n\n"}${numbers[index]}. ${escapeText(text)}`;
    })
    .join("\n");
}

function refuseRepeats(kind: string, ids: readonly string[]): void {
  const seen = new Set<string>();
  const repeated = ids.find((id) => seen.size === seen.add(id).size);
  if (repeated !== undefined)
    throw new PdlcError(`There is more than one ${kind} ${repeated}.`, "Give each a number of its own.");
}

function chapter(title: string, body: string): string[] {
  return body === "" ? [] : [`## ${title}`, body];
}

/** Prose is not read back, but must not pass for a criterion either. */
function oneLine(text: string): string {
  const flat = text.replace(/\s+/g, " ").trim();
  return flat === "" ? "" : escapeText(flat).replace(/^(`?)FR-/, (_, tick: string) => (tick ? "&#8203;`FR-" : "FR\\-"));
}

function paragraphs(text: string): string {
  const lines = normalise(text).trim().split("\n");
  return lines
    .map((line) => (/^\s*[-*] /.test(line) ? `- ${oneLine(line.trim().slice(2))}` : oneLine(line)))
    .join("\n");
}

function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${oneLine(item)}`.trimEnd()).join("\n");
}
