import { type Box, readChecklist } from "./checklist.ts";
import { headingOf, readLines } from "./lines.ts";

export const TODO_FILE = "TODO.md";

/** The open checkboxes under a Backlog heading, in order. What is indented below one belongs to it. */
export function readBacklog(text: string): { title: string; body: string }[] {
  const inBacklog = new Set<number>();
  let level: number | undefined;
  for (const line of readLines(TODO_FILE, text)) {
    const heading = headingOf(line);
    if (heading && heading.level <= (level ?? Number.POSITIVE_INFINITY))
      level = /^\P{L}*backlog\b/iu.test(heading.title) ? heading.level : undefined;
    if (level !== undefined) inBacklog.add(line.number);
  }
  return readChecklist(TODO_FILE, text)
    .filter(({ line, done, parent }) => inBacklog.has(line) && !done && !(parent && inBacklog.has(parent.line)))
    .map((box) => ({ title: box.title, body: details(box).join("\n") }));
}

function details({ body, children }: Box): string[] {
  return [...body, ...children.filter(({ done }) => !done).flatMap((child) => [`- ${child.title}`, ...details(child)])];
}
