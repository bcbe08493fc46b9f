import { readFileSync } from "node:fs";
import { Ajv, type ValidateFunction } from "ajv";
import { Refusal } from "./refusal.ts";

interface Described {
  method: string;
  path: string;
  parameters: { name: string; in: string; required?: boolean; multiSegment?: boolean; schema: any }[];
  body?: object;
}

export interface Operation extends Described {
  /** Octokit's name, such as `issues.createComment`. */
  name: string;
  pattern: RegExp;
}

/** GitHub takes these and the stand-in does not act on them, so it refuses them: to ignore one would mislead. */
const UNIMPLEMENTED = new Set(
  `assignee assignees check_suite_id created duplicate_issue_id head_repo issue issue_field_values mentioned milestone
   parent_issue_id type`.split(/\s+/),
);

function patternOf({ path, parameters }: Described): RegExp {
  const source = path.replace(/\{(\w+)\}/g, (_, name) => {
    const { multiSegment, schema } = parameters.find((parameter) => parameter.name === name)!;
    return `(?<${name}>${multiSegment ? ".*" : schema.type === "integer" ? "\\d+" : "[^/]+"})`;
  });
  return new RegExp(`^${source}$`);
}

const subset = JSON.parse(readFileSync(new URL("openapi.json", import.meta.url), "utf8"));
export const OPERATIONS: Operation[] = Object.entries<Described>(subset.operations).map(([id, described]) => ({
  ...described,
  name: id.replace("/", ".").replace(/-(\w)/g, (_, letter) => letter.toUpperCase()),
  pattern: patternOf(described),
}));

/** GitHub ignores unknown fields, which hides a misspelt one. */
function closed(schema: any): any {
  if (Array.isArray(schema)) return schema.map(closed);
  if (schema === null || typeof schema !== "object") return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, closed(value)]));
  return schema.properties ? { additionalProperties: false, ...copy } : copy;
}

const options = { strict: false, validateFormats: false, useDefaults: true };
const [forText, forJson] = [new Ajv({ ...options, coerceTypes: true }), new Ajv(options)];
const validators = new Map<string, ValidateFunction>();

function check(key: string, compile: () => ValidateFunction, value: unknown): void {
  if (!validators.has(key)) validators.set(key, compile());
  const validate = validators.get(key)!;
  if (!validate(value)) {
    const reasons = validate.errors!.map(
      (error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
    );
    throw new Refusal(422, `Invalid request.\n\n${key}: ${reasons.join("; ")}`);
  }
  const unimplemented = Object.keys(value as object).find((name) => UNIMPLEMENTED.has(name));
  if (unimplemented) throw new Refusal(422, `The stand-in does not implement "${unimplemented}" (${key}).`);
}

/** Checks a request, and gives its path and query parameters, typed and with their defaults. */
export function validate(
  operation: Operation,
  path: string,
  query: URLSearchParams,
  body: unknown,
): Record<string, any> {
  const inPath = Object.entries(operation.pattern.exec(path)!.groups ?? {});
  const params = {
    ...Object.fromEntries(query),
    ...Object.fromEntries(inPath.map(([name, value]) => [name, decodeURIComponent(value)])),
  };
  const properties = Object.fromEntries(
    // Every value in a path is text, so "an integer or a string" says nothing.
    operation.parameters.map(({ name, schema }) => [name, schema.oneOf ? {} : schema]),
  );
  const required = operation.parameters.filter((parameter) => parameter.required).map(({ name }) => name);
  check(
    `${operation.name} parameters`,
    () => forText.compile(closed({ type: "object", properties, required })),
    params,
  );
  if (operation.body) check(`${operation.name} body`, () => forJson.compile(closed(operation.body)), body);
  else if (body !== undefined) throw new Refusal(422, `${operation.name} takes no body.`);
  if (params.since !== undefined && !/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)$/.test(params.since)) {
    throw new Refusal(422, "The since parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ");
  }
  return params;
}
