import { clip } from "../../core/text.ts";
import {
  BINARY,
  BRANCHES,
  bare,
  CALLS,
  calleeOf,
  child,
  conditionOf,
  enclosing,
  expressionOf,
  kinds,
  LOOPS,
  NUMBERS,
  operatorOf,
  STRINGS,
  statementsOf,
} from "./tree.ts";
import type { Context, Edit, Language, SyntaxNode } from "./types.ts";

/** Both ways round. */
export function swaps(...pairs: [string, string][]): ReadonlyMap<string, string> {
  return new Map(
    pairs.flatMap(([a, b]): [string, string][] => [
      [a, b],
      [b, a],
    ]),
  );
}

const OPPOSITE = swaps(["==", "!="], ["===", "!=="], ["<", ">="], [">", "<="], ["is", "is not"], ["in", "not in"]);
const BOUNDARY = swaps(["<", "<="], [">", ">="]);
const LOGIC = swaps(["&&", "||"], ["and", "or"]);
const ARITHMETIC = new Map([...swaps(["+", "-"], ["*", "/"], ["+=", "-="], ["*=", "/="]), ["%", "*"], ["//", "*"]]);
const UPDATES = kinds(
  "augmented_assignment_expression augmented_assignment assignment_statement assignment_expression compound_assignment_expr",
);
const STEPS = kinds("update_expression inc_statement dec_statement");
const SEQUENCES = kinds("list tuple set list_comprehension reference_expression");

/** Code as a short span on one line. */
export function quote(code: string): string {
  return `\`${clip(code.slice(0, 400).replace(/\s+/g, " ").replaceAll("`", '"').trim(), 70)}\``;
}

export function replace(node: SyntaxNode, replacement: string): Edit {
  return { node, replacement, description: `${quote(node.text)} became ${quote(replacement)}` };
}

export function not(text: string, language: Language): string {
  return language === "python" ? `not (${text})` : `!(${text})`;
}

export function isComparison(node: SyntaxNode | undefined): boolean {
  if (!node || !BINARY.has(node.type)) return false;
  const operator = operatorOf(node)?.text ?? "";
  // JavaScript has "in" but no "not in".
  return OPPOSITE.has(operator) && (operator !== "in" || node.type === "comparison_operator");
}

/** The opposite comparison, and the boundary moved by one. */
export function comparisons(node: SyntaxNode): Edit[] {
  const operator = operatorOf(node);
  if (!operator || !isComparison(node)) return [];
  const changes = [OPPOSITE.get(operator.text), hasSharpEdge(node) ? BOUNDARY.get(operator.text) : undefined];
  // After a cast, Rust reads "<" as the start of type arguments.
  const afterCast = /\bas \w+$/.test(node.children[0]?.text.slice(-20) ?? "");
  return changes.flatMap((to) =>
    to === undefined || (to === "<" && afterCast) ? [] : [swapOperator(node, operator, to)],
  );
}

export function logic(node: SyntaxNode): Edit[] {
  const operator = BINARY.has(node.type) ? operatorOf(node) : undefined;
  const to = operator && LOGIC.get(operator.text);
  return operator && to && !bindsName(node) ? [swapOperator(node, operator, to)] : [];
}

export function arithmetic(node: SyntaxNode, context: Context): Edit[] {
  if (STEPS.has(node.type) && !movesLoop(node)) {
    return [
      replace(
        node,
        node.text.replace(/^(\+\+|--)|(\+\+|--)$/, (step) => (step === "++" ? "--" : "++")),
      ),
    ];
  }
  const operator = BINARY.has(node.type) || UPDATES.has(node.type) ? operatorOf(node) : undefined;
  const to = operator && ARITHMETIC.get(operator.text);
  if (!operator || !to || holdsText(node, context) || (UPDATES.has(node.type) && movesLoop(node))) return [];
  const changesNothing = /^[+-]/.test(to) ? /^0$/ : /^[01](\.0)?$/;
  return changesNothing.test(child(node, "right")?.text ?? "") ? [] : [swapOperator(node, operator, to)];
}

/** A branch taken the other way, a loop never entered, or a negation dropped. */
export function conditions(node: SyntaxNode, { language }: Context): Edit[] {
  if (isNegation(node) && node.children.at(-1) && !bindsName(node)) {
    const prefix = language === "python" ? "not " : "!";
    // Negating twice keeps the type, where the operand is merely truthy.
    return [{ node, replacement: prefix + node.text, description: `${quote(node.text)} was negated` }];
  }
  const written = BRANCHES.has(node.type) || LOOPS.has(node.type) ? conditionOf(node) : undefined;
  if (!written || bindsName(written)) return [];
  const condition = written.type === "parenthesized_expression" ? (written.children[0] ?? written) : written;
  if (LOOPS.has(node.type)) {
    if (/^(true|1|;|)$/i.test(condition.text) || condition.type.endsWith("_statement")) return [];
    const replacement = `${language === "python" ? "False and" : "false &&"} (${condition.text})`;
    return [{ node: condition, replacement, description: `the loop on ${quote(condition.text)} never ran` }];
  }
  if (isComparison(bare(condition)) || isNegation(bare(condition))) return [];
  return [
    {
      node: condition,
      replacement: not(condition.text, language),
      description: `${quote(condition.text)} was negated`,
    },
  ];
}

function isNegation(node: SyntaxNode): boolean {
  return node.type === "not_operator" || (node.type === "unary_expression" && node.text.startsWith("!"));
}

function swapOperator(node: SyntaxNode, operator: SyntaxNode, to: string): Edit {
  const at = operator.start - node.start;
  // "a+-b" must not become "a--b".
  const gap = /[-+*/]/.test(node.text.charAt(at + operator.text.length)) ? " " : "";
  const around = node.text.slice(Math.max(0, at - 30), at + 34);
  return {
    node: operator,
    replacement: to + gap,
    description: `${quote(operator.text)} became ${quote(to)} in ${quote(around)}`,
  };
}

/** Rust's `if let` and Java's `instanceof Type name`: the code that follows needs the name. */
function bindsName(node: SyntaxNode): boolean {
  return node.type.startsWith("let_") || /\binstanceof\s+(final\s+)?[\w.<>?]+(\s+\w|\()/.test(node.text.slice(0, 400));
}

/** In `a > b ? a : b` and `if (a > max) a = max`, both sides of the boundary give the same answer. */
function hasSharpEdge(comparison: SyntaxNode): boolean {
  const operands = comparison.children.filter((part) => !part.field?.startsWith("operator"));
  if (operands.some((operand) => NUMBERS.has(operand.type) && operand.text.includes("."))) return false;
  const branch = comparison.parent?.type === "parenthesized_expression" ? comparison.parent.parent : comparison.parent;
  if (!branch || !BRANCHES.has(branch.type)) return true;
  const outcomes = branch.children
    .flatMap(statementsOf)
    .map(expressionOf)
    .map((outcome) => {
      const value = outcome.type.startsWith("return_")
        ? outcome.children[0]
        : outcome.type.includes("assignment")
          ? child(outcome, "right")
          : outcome;
      return value?.text.replace(/^-/, "");
    });
  // A literal outcome proves nothing in "n > 0 ? 5 : 0", but does beside the other operand.
  const names = operands.filter((operand) => !NUMBERS.has(operand.type));
  const clamps = operands.every((operand) =>
    branch.text.slice(comparison.start - branch.start + comparison.text.length, 400).includes(operand.text),
  );
  return !(
    names.some((name) => outcomes.includes(name.text)) ||
    (clamps && operands.some((operand) => outcomes.includes(operand.text)))
  );
}

/** Whether a sum joins text or lists, as far as one file can tell. */
function holdsText(node: SyntaxNode, { strings }: Context): boolean {
  const isText = (part: SyntaxNode, depth: number): boolean => {
    const inner = bare(part);
    if (STRINGS.has(inner.type) || SEQUENCES.has(inner.type)) return true;
    if (CALLS.has(inner.type))
      return /(str|string|join|format|sprintf|trim\w*|strip|upper\w*|lower\w*|itoa|repeat)$/i.test(calleeOf(inner));
    if (BINARY.has(inner.type))
      return depth > 20 || (operatorOf(inner)?.text === "+" && inner.children.some((one) => isText(one, depth + 1)));
    return strings.has(/\w*$/.exec(inner.text.slice(-60))?.[0] ?? "");
  };
  return node.children.some((part) => isText(part, 0));
}

/** Turning a loop's counter round makes it endless. */
function movesLoop(update: SyntaxNode): boolean {
  const target = (child(update, "left", "argument") ?? update.children[0])?.text;
  const counts = (loop: SyntaxNode): boolean =>
    conditionOf(loop)
      ?.text.split(/[^\w.$]+/)
      .includes(target ?? "") ?? false;
  return enclosing(update, (outer) => LOOPS.has(outer.type) && counts(outer)) !== undefined;
}
