import { isComparison, replace, swaps } from "./operators.ts";
import { CALLS, calleeOf, child, enclosing, FUNCTIONS, kinds, NUMBERS } from "./tree.ts";
import type { Edit, SyntaxNode } from "./types.ts";

const TRUTH = swaps(["true", "false"], ["True", "False"]);
const BOOLEANS = kinds("true false boolean_literal");
const POSITIONS = kinds(
  "subscript_expression subscript index_expression array_access field_expression dimensions_expr",
);
const DECIMAL = /^(0|[1-9][\d_]{0,14}?)(\.\d+)?(_?[iuf](?:\d+|size)|[nlfd])?$/i;
/** A longer list of literals is data, which tests sample. */
const TABLE_LENGTH = 8;

/** A number that is off by one. */
export function numbers(node: SyntaxNode): Edit[] {
  const [, whole, fraction = "", suffix = ""] = (NUMBERS.has(node.type) && DECIMAL.exec(node.text)) || [];
  if (whole === undefined) return [];
  const holder = node.parent?.type.startsWith("unary_") ? node.parent.parent : node.parent;
  // A comparison has its boundary moved already, and a wrong index or label only crashes.
  if (!holder || isComparison(holder) || POSITIONS.has(holder.type) || /^(key|length)$/.test(node.field ?? ""))
    return [];
  if (holder.parent?.type === "expression_case" || isInTable(node) || ranks(node)) return [];
  const value = Number(whole.replaceAll("_", ""));
  const mayOverflow = value >= 127 && Number.isInteger(Math.log2(value + 1));
  return [replace(node, `${mayOverflow ? value - 1 : value + 1}${fraction}${suffix}`)];
}

/** Flags that are passed to other code are mostly options with no visible effect, so those stay. */
export function booleans(node: SyntaxNode): Edit[] {
  const opposite = BOOLEANS.has(node.type) ? TRUTH.get(node.text) : undefined;
  if (opposite === undefined || isComparison(node.parent) || isInTable(node)) return [];
  const owner = enclosing(node, (outer) => outer.field === "arguments" || FUNCTIONS.has(outer.type));
  const isOption = owner?.field === "arguments" && owner.parent && !/^(Ok|Some)$/.test(calleeOf(owner.parent));
  return isOption ? [] : [replace(node, opposite)];
}

function isInTable(node: SyntaxNode): boolean {
  const isTable = ({ type, children }: SyntaxNode): boolean =>
    children.length > TABLE_LENGTH &&
    /^(array|list|tuple|set|object|dictionary|literal_value|array_(initializer|expression))$/.test(type);
  const holder = enclosing(node, (outer) => isTable(outer) || FUNCTIONS.has(outer.type));
  return holder !== undefined && isTable(holder);
}

/** In a comparator only the sign matters. */
function ranks(node: SyntaxNode): boolean {
  const owner = enclosing(node, (outer) => FUNCTIONS.has(outer.type));
  const call = owner?.parent?.parent;
  const name = child(owner, "name")?.text ?? (call && CALLS.has(call.type) ? calleeOf(call) : "");
  return node.text === "1" && /^(compare|cmp)|sort(ed|func)?$/i.test(name);
}
