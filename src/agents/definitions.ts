import { type JSONSchema, transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import type { Tool as Definition } from "@anthropic-ai/sdk/resources/messages/messages";
import { z } from "zod";
import type { Tool } from "./tools/tool.ts";

export const FINISH = "finish";

const MOST_OPTIONAL = 24;
const MOST_UNIONS = 16;

/** Only `finish` is strict, so that a result's schema has all of the API's allowance. Code checks every input. */
export function definitions(tools: readonly Tool[], result: z.ZodType): Definition[] {
  const schema = inputSchema(result);
  return [
    ...tools.map(({ name, description, input }) => ({ name, description, input_schema: inputSchema(input) })),
    {
      name: FINISH,
      description: "Hand in your result and end. May follow other calls in one turn.",
      input_schema: schema,
      ...(canBeStrict(schema) ? { strict: true } : {}),
    },
  ];
}

/** Bounds, which the API refuses, move into descriptions. Those that every integer has are not worth their bytes. */
function inputSchema(schema: z.ZodType): Definition.InputSchema {
  const plain = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  if (plain.type !== "object") throw new TypeError("A tool's input must be an object.");
  return { ...transformJSONSchema(plain), type: "object" };
}

function canBeStrict(schema: JSONSchema): boolean {
  const nodes = nodesOf(schema);
  const optional = nodes.flatMap((node) =>
    Object.keys(node.properties ?? {}).filter((name) => !node.required?.includes(name)),
  );
  const unions = nodes.filter((node) => node.anyOf || Array.isArray(node.type));
  return optional.length <= MOST_OPTIONAL && unions.length <= MOST_UNIONS && !nodes.some((node) => node.$ref);
}

function nodesOf(node: JSONSchema): JSONSchema[] {
  const children = [Object.values(node.properties ?? {}), node.items ?? [], node.anyOf ?? [], node.allOf ?? []];
  return [node, ...children.flat().flatMap(nodesOf)];
}
