import type { SyntaxNode } from "./types.ts";

// The grammars mostly agree on names, so each set serves every language.
export const kinds = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/));

export const CALLS = kinds(
  "call_expression call method_invocation new_expression object_creation_expression macro_invocation",
);
export const BINARY = kinds("binary_expression binary_operator boolean_operator comparison_operator");
export const BRANCHES = kinds("if_statement if_expression elif_clause ternary_expression conditional_expression");
export const LOOPS = kinds("for_statement while_statement do_statement while_expression");
export const BLOCKS = kinds("block statement_block statement_list constructor_body");
export const NUMBERS = kinds(`
  number integer float int_literal float_literal integer_literal decimal_integer_literal decimal_floating_point_literal`);
export const STRINGS = kinds(`
  string template_string concatenated_string string_literal interpreted_string_literal raw_string_literal`);
export const FUNCTIONS = kinds(`
  function_declaration function_expression generator_function generator_function_declaration arrow_function
  method_definition function_definition lambda method_declaration func_literal constructor_declaration
  compact_constructor_declaration lambda_expression function_item closure_expression`);

/** How far up a question about a node's surroundings looks, which keeps long chains linear. */
const REACH = 40;

/** Visits nodes in source order. The children of a node are skipped if `visit` returns false. */
export function walk(root: SyntaxNode, visit: (node: SyntaxNode) => boolean): void {
  const waiting = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (visit(node)) for (const inner of node.children.toReversed()) waiting.push(inner);
  }
}

export function child(node: SyntaxNode | undefined, ...fields: string[]): SyntaxNode | undefined {
  return node?.children.find(({ field }) => field !== undefined && fields.includes(field));
}

export function enclosing(node: SyntaxNode, fits: (outer: SyntaxNode) => boolean): SyntaxNode | undefined {
  let outer = node.parent;
  for (let steps = 0; outer && steps < REACH; steps += 1, outer = outer.parent) if (fits(outer)) return outer;
  return undefined;
}

/** The expression inside parentheses, an await, or a list of one. */
export function bare(node: SyntaxNode): SyntaxNode {
  let inner = node;
  while (/^(parenthesized_expression|expression_list|await_expression|await)$/.test(inner.type)) {
    if (inner.children.length !== 1 || !inner.children[0]) break;
    inner = inner.children[0];
  }
  return inner;
}

export function operatorOf(node: SyntaxNode): SyntaxNode | undefined {
  return child(node, "operator", "operators");
}

export function conditionOf(node: SyntaxNode): SyntaxNode | undefined {
  if (node.type === "conditional_expression") return node.children[1];
  if (node.type !== "for_statement") return child(node, "condition");
  // Go has a clause of three parts, or a lone condition with no name. Python's loop has none.
  const first = node.children[0];
  const goCondition =
    first?.field === undefined && !first?.type.endsWith("_clause") ? first : child(first, "condition");
  return child(node, "condition") ?? (first?.field === undefined ? goCondition : undefined);
}

/** What a call calls, as written, less the middle of a long chain. */
export function calleeOf(call: SyntaxNode): string {
  const end = child(call, "arguments") ?? call.children.at(-1);
  const text = call.text.slice(0, (end?.start ?? call.start) - call.start);
  return (text.length > 160 ? `${text.slice(0, 80)}…${text.slice(-80)}` : text).replace(/\s+|!\s*$/g, "");
}

/** The statements of a block, or the one statement that stands for it. */
export function statementsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  if (!node) return [];
  return BLOCKS.has(node.type) ? node.children.flatMap(statementsOf) : [node];
}

/** The expression that a statement consists of. */
export function expressionOf(statement: SyntaxNode): SyntaxNode {
  return bare(statement.type === "expression_statement" ? (statement.children[0] ?? statement) : statement);
}
