import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { truthy } from "@actions/expressions/result";

/** The contexts that an expression may name here. Naming another is an error, as on GitHub. */
export type Contexts = Record<string, unknown>;
export type Outcome = Record<"success" | "failure" | "cancelled", boolean>;

const EMBEDDED = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;

function evaluate(source: string, contexts: Contexts, outcome?: Outcome): data.ExpressionData {
  const functions = Object.entries(outcome ? { ...outcome, always: true } : {}).map(([name, value]) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(value),
  }));
  const tree = new Parser(new Lexer(source).lex().tokens, Object.keys(contexts), functions).parse();
  const values = JSON.parse(JSON.stringify(contexts), data.reviver);
  return new Evaluator(tree, values, new Map(functions.map((entry) => [entry.name, entry]))).evaluate();
}

export function interpolate(template: string, contexts: Contexts): string {
  return template.replace(EMBEDDED, (_, source) => evaluate(source, contexts).coerceString());
}

export function interpolateEach(templates: Record<string, string>, contexts: Contexts): Record<string, string> {
  return Object.fromEntries(Object.entries(templates).map(([name, value]) => [name, interpolate(value, contexts)]));
}

/** An `if`. One that calls no status function also needs `success()`. */
export function holds(condition: string | undefined, contexts: Contexts, outcome: Outcome): boolean {
  const text = condition ?? "success()";
  const [embedded] = text.matchAll(EMBEDDED);
  // Anything around `${{ }}`, even a line end, makes the condition a string, and so true.
  if (embedded && embedded[0] !== text) return outcome.success;
  const source = embedded?.[1] ?? text;
  const asksStatus = /\b(success|failure|cancelled|always)\s*\(/i.test(source.replace(/'[^']*'/g, ""));
  return truthy(evaluate(asksStatus ? source : `success() && (${source})`, contexts, outcome));
}
