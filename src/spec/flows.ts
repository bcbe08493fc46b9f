import { posix } from "node:path";
import { Document, Scalar, visit } from "yaml";
import { z } from "zod";
import { readYaml } from "../core/yaml.ts";
import type { FlowsFile } from "./types.ts";

const FLOWS_FOLDER = ".pdlc/flows";

export function flowsPath(name: string): string {
  return `${FLOWS_FOLDER}/${name}.yml`;
}

export function isFlowsFile(path: string): boolean {
  return posix.dirname(path) === FLOWS_FOLDER && /.\.ya?ml$/i.test(posix.basename(path));
}

/** Every scalar is read as text, so a key with no value arrives as one of these. */
const isEmpty = (value: unknown): boolean => value === undefined || value === "" || value === "~" || value === "null";

const words = z.string().refine((value) => value.trim() !== "", "it is empty");
const flag = z.preprocess(
  (value) => (isEmpty(value) ? "false" : value),
  z.stringbool({ error: "expected true or false" }),
);

function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z
    .preprocess((value) => (isEmpty(value) ? [] : Array.isArray(value) ? value : [value]), z.array(item))
    .default([]);
}

/** `covers: 1.1, 1.2` is a list too, since no id holds a comma. */
const ids = z
  .preprocess(
    (value) => (typeof value === "string" && !isEmpty(value) ? value.split(",").map((id) => id.trim()) : value),
    listOf(words),
  )
  .default([]);

const flow = z.strictObject({
  id: words,
  covers: ids,
  tests: listOf(words),
  existing: flag.default(false),
  manual: words
    .refine((reason) => !/^(?:true|false|yes|no)$/i.test(reason), "it must say why only a person can judge the flow")
    .optional(),
});

const retirement = z
  .strictObject({ test: words.optional(), file: words.optional(), flow: words.optional(), reason: words })
  .refine(
    ({ test, file, flow: id }) => [test, file, id].filter(Boolean).length === 1,
    "it needs exactly one of `test`, `file` and `flow`",
  );

const schema = z.preprocess(
  (value) => (isEmpty(value) ? {} : value),
  z
    .strictObject({ flows: listOf(flow), retires: listOf(retirement), refactoring: flag.default(false) })
    .superRefine(({ flows }, context) => {
      const seen = new Set<string>();
      for (const [index, { id }] of flows.entries()) {
        if (seen.has(id))
          context.addIssue({
            code: "custom",
            path: ["flows", index, "id"],
            message: `an earlier flow has the id ${id} too`,
          });
        seen.add(id);
      }
    }),
);

export function parseFlows(file: string, text: string): FlowsFile {
  return readYaml(file, text, schema, { scalarsAsText: true });
}

export function renderFlows({ flows, retires, refactoring }: FlowsFile): string {
  const document = new Document(
    {
      refactoring: refactoring || undefined,
      flows: flows.map(({ id, covers, tests, existing, manual }) => ({
        id,
        covers,
        existing: existing || undefined,
        manual,
        tests: tests.length === 0 && manual !== undefined ? undefined : tests,
      })),
      retires:
        retires.length === 0
          ? undefined
          : retires.map(({ test, file, flow: id, reason }) => ({ test, file, flow: id, reason })),
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && !/^[a-z][\w-]*$/i.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
    Seq(_, node, path) {
      const pair = path.at(-1);
      node.flow = pair !== undefined && "key" in pair && String(pair.key) === "covers";
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false });
}
