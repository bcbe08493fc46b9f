import { onlyDeclares } from "./executable.ts";
import {
  BRANCHES,
  bare,
  CALLS,
  calleeOf,
  child,
  conditionOf,
  expressionOf,
  FUNCTIONS,
  kinds,
  LOOPS,
  statementsOf,
} from "./tree.ts";
import type { Language, SyntaxNode } from "./types.ts";

const NEVER_MUTATED = kinds(`
  ERROR token_tree decorator throw_statement raise_statement assert_statement defer_statement finally_clause
  literal_type array_type generic_type match_pattern switch_label case_pattern enum_assignment enum_variant`);

const LOGGING =
  /^(\w+\.){0,2}[_#]?(console|s?log|logger|logging|logrus|tracing|warnings|metrics)(\.|::|\?\.|\(\)\.)|^(log|debug|trace|info|warn|dbg|e?print(ln)?)$|^(fmt\.Print|System\.(out|err)\.|process\.stderr\.|sys\.stderr\.)|getLogger|printStackTrace$|^(debug_)?assert/i;
const ERRORS =
  /(Error|Exception|Errorf|Warning)$|^errors\.(New|Wrapf?)$|^(panic|Err|bail|anyhow|unreachable|todo|unimplemented)$/;
const TUNING =
  /^(make|parseInt|Number\.parseInt|strconv\.(Parse|Format)\w+|new\w*(List|Map|Set|Deque|Builder|Buffer)(<.*>)?)$|(sleep|timeout|interval|capacity|\breserve|\bGrow)$|^Duration\b/i;
const TUNING_NAME =
  /(timeout|delay|interval|backoff)(_?(ms|millis|s|secs?|seconds))?$|capacity_?hint|initial_?capacity|(buf|buffer|chunk|pool|cache)_?size|serialVersionUID/i;
const UNSPECIFIED_RESULT = /^(hashCode|__hash__|__repr__|size_hint)$/;
const ENTRY_GUARD = /^(__name__\s*==|require\.main\s*===?|import\.meta\.(main|hot|vitest)\b)/;

/** Whether no fair test could be asked to notice a fault anywhere in this node. */
export function isQuiet(node: SyntaxNode, language: Language): boolean {
  if (NEVER_MUTATED.has(node.type) || onlyDeclares(node, language) || onlyReports(node)) return true;
  if (FUNCTIONS.has(node.type)) return UNSPECIFIED_RESULT.test(child(node, "name")?.text ?? "");
  if (BRANCHES.has(node.type)) return guardsNothing(node);
  if (node.type === "class_definition")
    return /\b(Enum|Flag)\b/.test(child(node, "superclasses")?.text ?? "") && !node.text.includes("def ");
  return isTuning(node) || drivesLoop(node) || (language === "go" && returnsError(node));
}

/** A call that logs, or builds an error from its wording. */
export function onlyReports(node: SyntaxNode): boolean {
  const call = expressionOf(node);
  if (!CALLS.has(call.type)) return false;
  const callee = calleeOf(call);
  return LOGGING.test(callee) || ERRORS.test(callee);
}

function guardsNothing(branch: SyntaxNode): boolean {
  const condition = conditionOf(branch);
  if (condition && ENTRY_GUARD.test(bare(condition).text)) return true;
  if (!branch.type.startsWith("if_") || child(branch, "alternative")) return false;
  const logs = (call: SyntaxNode): boolean => CALLS.has(call.type) && LOGGING.test(calleeOf(call));
  return statementsOf(child(branch, "consequence")).map(expressionOf).every(logs);
}

/** Capacities, waits and radixes change how fast code runs, not what it answers. */
function isTuning(node: SyntaxNode): boolean {
  const { parent, field } = node;
  if (parent?.field === "arguments" && parent.parent && CALLS.has(parent.parent.type)) {
    return TUNING.test(calleeOf(parent.parent));
  }
  if (field !== "value" && field !== "right") return false;
  const name = child(parent, "name", "key", "left", "pattern", "field");
  // Only constants: a delay that is worked out is behaviour.
  return (
    name !== undefined &&
    /^[\d_.]+(L|\s*\*\s*[\w.]+){0,4}$/.test(node.text.slice(0, 80)) &&
    TUNING_NAME.test(name.text.slice(-80))
  );
}

/** A fault in a loop's head mostly hangs or crashes, which any test notices. The loop is skipped whole instead. */
function drivesLoop(node: SyntaxNode): boolean {
  const loop = node.parent;
  return loop !== undefined && LOOPS.has(loop.type) && node.field !== "body" && conditionOf(loop) !== undefined;
}

/** In Go's `return 0, err`, callers ignore the zero. */
function returnsError(node: SyntaxNode): boolean {
  const results = node.type === "return_statement" ? (node.children[0]?.children ?? []) : [];
  const last = results.at(-1);
  return results.length > 1 && last !== undefined && (/^(\w+\.)?err/i.test(last.text) || onlyReports(last));
}
