import { not, quote } from "./operators.ts";
import { onlyReports } from "./quiet.ts";
import { BLOCKS, bare, child, enclosing, FUNCTIONS, NUMBERS, STRINGS } from "./tree.ts";
import type { Context, Edit, Language, SyntaxNode } from "./types.ts";

const NOTHING =
  /^(null|undefined|None|nil|this|self|""|''|\[\]|\{\}|\(\)|\w+::new\(\)|vec!\[\]|(\w+\.)*(of|empty\w*)\(\))$/;
const INTEGER = /^(number|u?int\d*|long|Integer|Long|[iu](\d+|size)|float\d*|double|Double)$/;

/** By declared type, an empty value that compiles. Go slices what was there, so its variables stay used. */
const EMPTY: Record<Language, [type: RegExp, value: (was: string) => string][]> = {
  javascript: [[/^/, () => "undefined"]],
  typescript: [
    [/^(Promise<)?string>?$/, () => '""'],
    [/^(readonly )?\w+\[\]$/, () => "[]"],
    [/^(?!void$|Promise<void>$|never$)/, () => "undefined as never"],
  ],
  python: [
    [/^str$/, () => '""'],
    [/^list\b/i, () => "[]"],
    [/^(?!None$)/, () => "None"],
  ],
  go: [[/^(string$|\[\])/, (was) => `(${was})[:0]`]],
  java: [
    [/^String$/, () => '""'],
    [/^(List|Collection)</, () => "java.util.List.of()"],
    [/^Optional</, () => "java.util.Optional.empty()"],
    [/^[A-Z]/, () => "null"],
  ],
  rust: [
    [/^String$/, () => "String::new()"],
    [/^&('\w+ )?str$/, () => '""'],
    [/^Vec</, () => "Vec::new()"],
    [/^Option</, () => "None"],
  ],
};

/** A function gives a wrong answer of the right type. */
export function returnedValues(node: SyntaxNode, { language }: Context): Edit[] {
  if (!isReturned(node, language) || NOTHING.test(node.text) || onlyReports(node)) return [];
  const value = bare(node);
  if (NUMBERS.has(value.type) || /^(true|false)$/i.test(value.text)) return [];
  const owner = enclosing(node, (outer) => FUNCTIONS.has(outer.type));
  const type = declaredResult(owner, language);
  const returns = (replacement: string, what: string, lastResort: boolean): Edit[] => [
    { node, replacement, description: `the result ${quote(node.text)} ${what}`, lastResort },
  ];

  if (/^bool(ean)?$/.test(type)) return returns(not(node.text, language), "was negated", true);
  if (INTEGER.test(type) && !/^(compare|cmp)/i.test(child(owner, "name")?.text ?? "")) {
    return returns(`(${node.text}) + 1`, "grew by 1", false);
  }
  const isText = type === "" && STRINGS.has(value.type) && /script|python/.test(language);
  const empty = isText ? '""' : EMPTY[language].find(([pattern]) => pattern.test(type))?.[1](node.text);
  return empty === undefined
    ? []
    : returns(empty, language === "go" ? "was emptied" : `became ${quote(empty.replace(" as never", ""))}`, true);
}

function isReturned(node: SyntaxNode, language: Language): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (language === "go") {
    // Of several results the first is the answer, and means nothing beside an error.
    const succeeds = parent.children.length === 1 || parent.children.at(-1)?.text === "nil";
    return parent.parent?.type === "return_statement" && parent.children[0] === node && succeeds;
  }
  if (parent.type === "return_statement" || parent.type === "return_expression") return true;
  if (parent.type === "arrow_function") return node.field === "body" && !BLOCKS.has(node.type);
  const endsFunction =
    parent.parent?.type === "function_item" && parent.type === "block" && parent.children.at(-1) === node;
  return endsFunction && !/_(statement|declaration|item)$|^return_/.test(node.type);
}

function declaredResult(owner: SyntaxNode | undefined, language: Language): string {
  const declared = child(owner, "return_type", "result", "type");
  const first =
    language === "go" && declared?.type === "parameter_list" ? child(declared.children[0], "type") : declared;
  return first?.text.replace(/^:\s*/, "") ?? "";
}
