import { bare, child, walk } from "./tree.ts";
import type { SyntaxNode, SyntaxTree } from "./types.ts";

interface InlineTest {
  node: SyntaxNode;
  lines: [number, number];
}

const TEST_ATTRIBUTE = /^#!?\[(cfg\(test\)|cfg\(all\(([^()]*,)?test[,)]|(\w+::)*(test|rstest|test_case|bench)[\](])/;
const VITEST_GUARD = /^import\.meta\.vitest\s*($|&&|!==?\s*(undefined|null)$)/;

/** Rust's test items with their attributes, and vitest's in-source blocks. */
export function inlineTests({ language, root }: SyntaxTree): InlineTest[] {
  const found = new Map<SyntaxNode, number>();
  walk(root, (node) => {
    if (found.has(node)) return false;
    if (language === "rust") findRustTests(node, found);
    const condition = node.type === "if_statement" ? child(node, "condition") : undefined;
    if (condition && VITEST_GUARD.test(bare(condition).text)) found.set(child(node, "consequence") ?? node, node.line);
    return !found.has(node);
  });
  return [...found]
    .map(
      ([node, first]): InlineTest => ({ node, lines: [first, node.line + node.text.trimEnd().split("\n").length - 1] }),
    )
    .sort((a, b) => a.lines[0] - b.lines[0]);
}

/** In Rust's grammar an attribute is a sibling that comes before its item. */
function findRustTests(parent: SyntaxNode, found: Map<SyntaxNode, number>): void {
  const marksTest = (attribute: SyntaxNode): boolean => TEST_ATTRIBUTE.test(attribute.text.replace(/\s/g, ""));
  let attributes: SyntaxNode[] = [];
  for (const node of parent.children) {
    if (node.type === "inner_attribute_item" && marksTest(node)) {
      found.set(parent, parent.line);
      return;
    }
    if (node.type === "attribute_item") attributes.push(node);
    else {
      if (attributes.some(marksTest)) found.set(node, attributes[0]?.line ?? node.line);
      attributes = [];
    }
  }
}
