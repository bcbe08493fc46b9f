import { type Document, isCollection, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { z } from "zod";
import { messageOf, PdlcError } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { nearest, normalise, requireText } from "./text.ts";

type Path = readonly PropertyKey[];

interface JsonSchema {
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
  additionalProperties?: JsonSchema;
}

interface YamlOptions {
  /** Read every scalar as text, so that an unquoted id such as 1.10 keeps its digits. */
  scalarsAsText?: boolean;
}

/** Reads a YAML file against a schema. A fault names the file, the line and, for an unknown key, the nearest one. */
export function readYaml<T>(file: string, text: string, schema: z.ZodType<T>, options: YamlOptions = {}): T {
  if (text.length > LIMITS.yamlBytes) {
    throw new PdlcError(`${file} is larger than ${LIMITS.yamlBytes} bytes.`, "Split or shorten it.");
  }
  const lines = new LineCounter();
  const document = parseDocument(normalise(requireText(file, text)), {
    lineCounter: lines,
    prettyErrors: false,
    // The library's own check compares each key with every other.
    uniqueKeys: false,
    schema: options.scalarsAsText ? "failsafe" : "core",
  });
  const at = (offset: number): string => `${file}:${Math.max(1, lines.linePos(offset).line)}`;
  const [syntax] = document.errors;
  if (syntax?.code === "RESOURCE_EXHAUSTION") throw tooDeep(file);
  if (syntax) {
    const fix = text.includes("\u00a0") ? "Replace its no-break spaces with spaces." : "Correct that line.";
    throw new PdlcError(`${at(syntax.pos[0])} is not valid YAML: ${syntax.message}.`, fix);
  }
  checkShape(document, at);

  const parsed = schema.safeParse(valueOf(file, document) ?? {});
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const [key = ""] = unknown.keys;
    const valid = keysAt(schema, unknown.path);
    const meant = nearest(key, valid);
    throw new PdlcError(
      `${at(offsetOf(document, [...unknown.path, key]))} has the unknown key \`${[...unknown.path, key].join(".")}\`.`,
      meant ? `Did you mean \`${meant}\`?` : `The keys there are ${valid.map((name) => `\`${name}\``).join(", ")}.`,
    );
  }
  const { path = [], message = "" } = issues[0] ?? {};
  const subject = path.length > 0 ? `\`${path.join(".")}\`` : "the file";
  throw new PdlcError(`${at(offsetOf(document, path))}: ${subject} is not valid (${message}).`, "Correct that value.");
}

function tooDeep(place: string): PdlcError {
  return new PdlcError(`${place} nests more than ${LIMITS.yamlDepth} levels.`, "Flatten it.");
}

function checkShape(document: Document, at: (offset: number) => string): void {
  visit(document, {
    Collection(_key, node, above) {
      if (above.filter(isCollection).length >= LIMITS.yamlDepth) throw tooDeep(at(node.range?.[0] ?? 0));
      const seen = new Set<unknown>();
      for (const { key } of isMap(node) ? node.items : []) {
        if (!isScalar(key) || seen.size < seen.add(key.value).size) continue;
        const cause = `${at(key.range?.[0] ?? 0)} has the key \`${String(key.value)}\` twice.`;
        throw new PdlcError(cause, "Keep one, or join the two.");
      }
    },
  });
}

/** A key with nothing after it counts as left out, as when its section is commented away. */
function valueOf(file: string, document: Document): unknown {
  try {
    return document.toJS({ reviver: (_key, value) => value ?? undefined });
  } catch (error) {
    throw new PdlcError(`${file} cannot be read: ${messageOf(error)}.`, "Write it without YAML aliases.");
  }
}

function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

function keysAt(schema: z.ZodType, path: Path): string[] {
  let node: JsonSchema | undefined = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as JsonSchema;
  for (const step of path) {
    node = typeof step === "number" ? node?.items : (node?.properties?.[String(step)] ?? node?.additionalProperties);
  }
  return Object.keys(node?.properties ?? {});
}
