import { unique } from "../core/lists.ts";
import { ancestorsOf, type Box, readChecklist } from "./checklist.ts";
import { unescapeText, unquoteList } from "./escape.ts";
import { citedCriteria, citedTasks, type Field, type FieldName, fieldOf, saysNothing, splitFields } from "./fields.ts";
import { type Leaf, orderTasks } from "./order.ts";
import { FilePlan, pathsIn } from "./paths.ts";
import type { Complexity, Task } from "./types.ts";

interface Description {
  title: string;
  details: string[];
  fields: Field[];
}

/** A leaf with what it says, and with the fields of its containers after its own. */
interface Draft extends Description {
  box: Box;
  /** The paths in its text, or else in its containers'. Undefined where `_Files:_` says. */
  mentioned: string[] | undefined;
}

/** The leaf tasks of a `tasks.md`. The design helps to find the files of tasks that name none. */
export function parseTasks(file: string, text: string, design: string = ""): Task[] {
  const boxes = readChecklist(file, text);
  const descriptions = new Map(boxes.map((box) => [box, describe(box)]));
  const drafts = boxes.filter((box) => box.children.length === 0).map((box) => draftOf(box, descriptions));
  const inferred = drafts.filter((draft) => draft.mentioned);
  const plan = new FilePlan(
    inferred.length > 0 ? design : "",
    inferred.flatMap((draft) => draft.mentioned ?? []),
  );
  const order = orderTasks(file, drafts.map(leafOf));
  return drafts.map((draft) => ({
    id: draft.box.id,
    title: draft.title,
    details: draft.details,
    done: draft.box.done,
    optional: isOptional(draft.box, descriptions),
    blocked: isBlocked(draft),
    criteria: criteriaOf(draft),
    files: filesOf(draft, plan),
    after: order.get(draft.box.id) ?? [],
    complexity: complexityOf(valuesOf(draft, "complexity")[0] ?? ""),
  }));
}

function describe(box: Box): Description {
  const [title = "", ...trailing] = splitFields(box.title);
  const description: Description = { title: unescapeText(title), details: [], fields: [] };
  for (const part of [...trailing, ...box.body.flatMap(splitFields)]) {
    const field = fieldOf(part);
    if (field) description.fields.push(field);
    // A field that goes on in prose is worth the Actor's reading too.
    if (!field || (field.name === "files" && !isList(field.value))) description.details.push(unescapeText(part));
  }
  return description;
}

function isList(value: string): boolean {
  return saysNothing(value) || unquoteList(value) !== undefined || /^[^\s,]+(?:,\s*[^\s,]+)*$/.test(value);
}

function draftOf(box: Box, descriptions: ReadonlyMap<Box, Description>): Draft {
  const lineage = [box, ...ancestorsOf(box)].flatMap((member) => descriptions.get(member) ?? []);
  const [written = describe(box)] = lineage;
  const carried = ledBy(box)
    .toReversed()
    .flatMap((container) => {
      const { title, details } = descriptions.get(container) ?? describe(container);
      return details.length > 0 ? [title, ...details] : [];
    });
  const own = { ...written, details: [...carried, ...written.details] };
  const stated = new Set(own.fields.map(({ name }) => name));
  const inherited = lineage
    .slice(1)
    .flatMap(({ fields }) => fields.filter(({ name }) => name === "depends" || !stated.has(name)));
  const fields = [...own.fields, ...inherited];
  if (fields.some(({ name, value }) => name === "files" && value !== "" && isList(value)))
    return { ...own, box, fields, mentioned: undefined };
  const paths = [own, ...lineage.slice(1)].map(({ title, details }) => pathsIn([title, ...details].join("\n")));
  return { ...own, box, fields, mentioned: paths.find((found) => found.length > 0) ?? [] };
}

/** The containers whose first leaf this is. Only leaves are built, so it carries the work that they describe. */
function ledBy(leaf: Box): Box[] {
  const containers: Box[] = [];
  for (let box = leaf; box.parent?.children[0] === box; box = box.parent) containers.push(box.parent);
  return containers;
}

/** Kiro often describes the work in a container and puts only optional tests under it. That work is still required. */
function isOptional(leaf: Box, descriptions: ReadonlyMap<Box, Description>): boolean {
  if (ancestorsOf(leaf).some((box) => box.optional)) return true;
  const hasOpenWork = (box: Box): boolean => !box.done && (descriptions.get(box)?.details.length ?? 0) > 0;
  return leaf.optional && !ledBy(leaf).some((box) => hasOpenWork(box) && box.children.every((child) => child.optional));
}

function valuesOf({ fields }: Description, name: FieldName): string[] {
  return fields.filter((field) => field.name === name).map(({ value }) => value);
}

function isBlocked(draft: Draft): boolean {
  return valuesOf(draft, "blocked").some((reason) => reason === "" || !saysNothing(reason));
}

function leafOf(draft: Draft): Leaf {
  const depends = valuesOf(draft, "depends").map(citedTasks);
  const inTitle = depends.length === 0 ? /\bdepends on ([^)]{1,200})/i.exec(draft.title)?.[1] : undefined;
  if (inTitle) depends.push({ ids: citedTasks(inTitle).ids.filter((id) => id.startsWith("T")), prose: true });
  return { box: draft.box, blocked: isBlocked(draft), depends };
}

function criteriaOf(draft: Draft): string[] {
  const values = valuesOf(draft, "criteria");
  if (values.length > 0) return unique(values.flatMap((value) => citedCriteria(value).ids));
  return unique(citedCriteria([draft.title, ...draft.details].join("\n")).ids.filter((id) => id.startsWith("FR-")));
}

function filesOf(draft: Draft, plan: FilePlan): string[] {
  const listed = (name: FieldName): string[] =>
    valuesOf(draft, name).flatMap(
      (value) =>
        unquoteList(value) ??
        (saysNothing(value) ? [] : value.split(/[,、，]/).map((item) => unescapeText(item.trim()))),
    );
  if (!draft.mentioned) return unique(listed("files"));
  const boundaries = listed("boundary").filter((name) => name !== "");
  const components = boundaries.flatMap((name) => {
    const paths = pathsIn(name);
    return paths.length > 0 ? paths : [`boundary:${name}`];
  });
  const planned = plan.namedIn([...boundaries, draft.mentioned.length > 0 ? "" : draft.title].join(" "));
  return unique([...draft.mentioned, ...components].flatMap((path) => plan.resolve(path)).concat(planned));
}

function complexityOf(value: string): Complexity {
  return /^low\b/i.test(value) ? "low" : /^high\b/i.test(value) ? "high" : "standard";
}
