import { quote, replace, swaps } from "./operators.ts";
import { bare, CALLS, calleeOf, child, kinds } from "./tree.ts";
import type { Context, Edit, Language, SyntaxNode } from "./types.ts";

const COUNTERPARTS = swaps(
  ["min", "max"],
  ["Min", "Max"],
  ["floor", "ceil"],
  ["Floor", "Ceil"],
  ["some", "every"],
  ["any", "all"],
  ["anyMatch", "allMatch"],
  ["toUpperCase", "toLowerCase"],
  ["upper", "lower"],
  ["ToUpper", "ToLower"],
  ["to_uppercase", "to_lowercase"],
  ["startsWith", "endsWith"],
  ["startswith", "endswith"],
  ["HasPrefix", "HasSuffix"],
  ["starts_with", "ends_with"],
);

const STATEMENT_HOLDERS = kinds(`
  block statement_block statement_list constructor_body switch_case switch_default switch_block_statement_group
  if_statement else_clause for_in_statement`);
/** Calls that tidy up, wait or set up: tests pass without them, or hang. */
const HOUSEKEEPING =
  /^(super|this)$|^super\(\)\.__init__$|(^|\.|::)(close|flush|dispose|destroy|release|r?(un)?lock|unref|drop|gc|cancel|done|wait|exit|freeze|preventDefault|stopPropagation|clear(Timeout|Interval)|sleep|reserve|grow|ensureCapacity|shrink_to_fit|requireNonNull|captureStackTrace|setPrototypeOf)$/i;

// The call stays in the text, so that its variables and imports are still used.
const NEVER: Record<Language, (statement: string) => string> = {
  javascript: (statement) => `false && ${statement}`,
  typescript: (statement) => `false && ${statement}`,
  python: (statement) => `False and ${statement}`,
  go: (statement) => `if false { ${statement} }`,
  java: (statement) => `{ if (false) ${statement} }`,
  rust: (statement) => `if false { ${statement} }`,
};

/** A call made for its effect is not made. */
export function removedCalls(node: SyntaxNode, { language }: Context): Edit[] {
  if (node.type !== "expression_statement" || node.field === "initializer") return [];
  if (!STATEMENT_HOLDERS.has(node.parent?.type ?? "") || !node.children[0]) return [];
  const call = bare(
    node.children[0].type === "try_expression" ? (node.children[0].children[0] ?? node) : node.children[0],
  );
  if (!CALLS.has(call.type) || HOUSEKEEPING.test(calleeOf(call))) return [];
  return [
    {
      node,
      replacement: NEVER[language](node.text),
      description: `the call ${quote(call.text)} was left out`,
    },
  ];
}

/** A well-known function gives way to its counterpart, which has the same signature. */
export function counterparts(node: SyntaxNode, { language }: Context): Edit[] {
  if (!CALLS.has(node.type)) return [];
  const callee = child(node, "function", "name");
  const name = child(callee, "property", "attribute", "field", "name") ?? callee;
  const other = name && COUNTERPARTS.get(name.text);
  if (!name || !other) return [];
  // Elsewhere a bare name is an import or the project's own function, whose counterpart may not exist.
  const isBuiltIn =
    (language === "python" && /^(min|max|any|all)$/.test(other)) || (language === "go" && /^(min|max)$/.test(other));
  const isMethod = name !== callee || child(node, "object") !== undefined;
  const isQuery = /^(any|all)$/.test(other) && isMethod && language !== "rust";
  return (isBuiltIn || isMethod) && !isQuery ? [replace(name, other)] : [];
}
