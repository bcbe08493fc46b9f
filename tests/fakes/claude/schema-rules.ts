import { type Json, need } from "./wire.ts";

const KEYWORDS = new Set(
  "type properties required additionalProperties items minItems enum const anyOf allOf format pattern description title default $ref $defs $schema".split(
    " ",
  ),
);

/** The schemas of strict tools and of the output format, which share their limits. */
export function checkStrictSchemas(body: Json): void {
  const strict = (body.tools ?? []).filter((tool: Json) => tool.strict);
  need(strict.length <= 20, "tools: at most 20 tools may be strict");
  const schemas = [...strict.map((tool: Json) => tool.input_schema), body.output_config?.format?.schema];
  const counts = { optional: 0, unions: 0 };
  for (const schema of schemas) if (schema) visit(schema, schema, [], counts);
  need(counts.optional <= 24, `Schemas hold ${counts.optional} optional parameters, and the limit is 24`);
  need(counts.unions <= 16, `Schemas hold ${counts.unions} union-typed parameters, and the limit is 16`);
}

function visit(node: Json, root: Json, within: string[], counts: { optional: number; unions: number }): void {
  for (const keyword of Object.keys(node)) need(KEYWORDS.has(keyword), `Schema keyword '${keyword}' is not supported`);
  if (node.$ref) {
    need(node.$ref !== "#" && !within.includes(node.$ref), "Recursive schemas are not supported");
    const target = root.$defs?.[node.$ref.replace("#/$defs/", "")];
    need(target, `Schema reference ${node.$ref} is not defined`);
    return visit(target, root, [...within, node.$ref], counts);
  }
  need(
    ["type", "enum", "const", "anyOf", "allOf"].some((keyword) => keyword in node),
    "A schema must have a type",
  );
  need((node.minItems ?? 0) <= 1, "Schema keyword 'minItems' must be 0 or 1");
  if ([node.type].flat().includes("object")) {
    need(node.additionalProperties === false, "An object's 'additionalProperties' must be false");
  }
  const properties = node.properties ?? {};
  counts.optional += Object.keys(properties).filter((name) => !node.required?.includes(name)).length;
  if (node.anyOf || Array.isArray(node.type)) counts.unions += 1;
  const children = [Object.values(properties), node.items ?? [], node.anyOf ?? [], node.allOf ?? []].flat();
  for (const child of children) visit(child, root, within, counts);
}
