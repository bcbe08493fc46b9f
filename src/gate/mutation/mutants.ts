import { counterparts, removedCalls } from "./calls.ts";
import { inlineTests } from "./inline-tests.ts";
import { booleans, numbers } from "./literals.ts";
import { arithmetic, comparisons, conditions, logic } from "./operators.ts";
import { isQuiet } from "./quiet.ts";
import { returnedValues } from "./returns.ts";
import { bare, child, STRINGS, walk } from "./tree.ts";
import type { Edit, Mutant, Operator, SyntaxNode, SyntaxTree } from "./types.ts";

const OPERATORS: readonly Operator[] = [
  comparisons,
  logic,
  arithmetic,
  conditions,
  numbers,
  booleans,
  counterparts,
  removedCalls,
  returnedValues,
];

const ON_CONTROL_FLOW: ReadonlySet<Operator> = new Set([comparisons, logic, conditions]);

export function mutantsOf(
  tree: SyntaxTree,
  file: { path: string; text: string; lines: ReadonlySet<number> },
): Mutant[] {
  const context = { language: tree.language, strings: namesOfStrings(tree.root) };
  const tests = new Set(inlineTests(tree).map((test) => test.node));
  const edits: Edit[] = [];
  walk(tree.root, (node) => {
    if (tests.has(node) || isQuiet(node, tree.language)) return false;
    for (const operator of OPERATORS) {
      const unchecked = tree.language === "typescript" && ON_CONTROL_FLOW.has(operator);
      for (const edit of operator(node, context)) edits.push({ ...edit, unchecked });
    }
    return true;
  });
  return finest(edits.filter((edit) => file.lines.has(edit.node.line))).map((edit) =>
    plant(edit, file.path, file.text),
  );
}

function plant({ node, replacement, description, unchecked }: Edit, file: string, text: string): Mutant {
  const { start, line } = node;
  const end = start + node.text.length;
  // "return(x)" has no space to spare.
  const gap = /\w/.test(text.charAt(start - 1)) && /^\w/.test(replacement) ? " " : "";
  return {
    file,
    line,
    description,
    get text(): string {
      const mutated = text.slice(0, start) + gap + replacement + text.slice(end);
      return unchecked ? mutated.replace(/^\uFEFF?(#!.*\r?\n)?/, "$&// @ts-nocheck\n") : mutated;
    },
  };
}

/** Drops each last resort that holds another edit. */
function finest(edits: readonly Edit[]): Edit[] {
  const ordered = edits.toSorted(
    (a, b) =>
      a.node.start - b.node.start ||
      b.node.text.length - a.node.text.length ||
      Number(b.lastResort ?? false) - Number(a.lastResort ?? false),
  );
  return ordered.filter(({ node, lastResort }, index) => {
    const next = ordered[index + 1]?.node;
    return !lastResort || !next || next.start >= node.start + node.text.length;
  });
}

function namesOfStrings(root: SyntaxNode): Set<string> {
  const names = new Set<string>();
  walk(root, (node) => {
    const type = child(node, "type")?.text ?? "";
    const value = child(node, "value", "right");
    const isAssigned =
      value !== undefined &&
      STRINGS.has(bare(value).type) &&
      !child(node, "key") &&
      !/^(binary|comparison|boolean)_/.test(node.type);
    if (isAssigned || /^[:&\s]*(string|str|Path|list(\[.*\])?)$/i.test(type)) {
      for (const part of node.children) {
        const name = part.type === "variable_declarator" ? child(part, "name") : bare(part);
        if (name?.type.endsWith("identifier") && part.field !== "type") names.add(name.text);
      }
    }
    return true;
  });
  return names;
}
