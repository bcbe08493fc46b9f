import type { Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown, gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { gfm } from "micromark-extension-gfm";
import { LIMITS } from "../core/limits.ts";
import { clip, normalise } from "../core/text.ts";
import { defuse, fenced } from "./markdown.ts";

const DEEPEST = LIMITS.proseDepth;
const DEEP_NESTING = new RegExp(`^(?:[ \\t]*(?:>|[-+*] |\\d+[.)] )){${DEEPEST}}|[*_[]{${DEEPEST * 4}}`, "m");
const BLOCK_PARENTS = ["root", "blockquote", "listItem", "footnoteDefinition"];

/** Someone else's Markdown, parsed and written anew. Its formatting stays; its HTML, images and mentions become text. */
export function prose(markdown: string, limit: number = 6000): string {
  const text = clip(normalise(markdown).trim(), limit);
  if (DEEP_NESTING.test(text) || text.split(/\n[ \t]*\n/).some(isCrowded)) return fenced(text);
  const tree = fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  disarm(tree);
  return toMarkdown(tree, { bullet: "-", extensions: [gfmToMarkdown({ tablePipeAlign: false })] }).trim();
}

/** The parser's time grows with the square of the marks in a paragraph, and of the items in a list. */
function isCrowded(block: string): boolean {
  return (block.match(/[*_~[\]\n]/g)?.length ?? 0) > LIMITS.proseMarks;
}

function disarm(node: Nodes): void {
  // GitHub would offer to commit a suggestion.
  if (node.type === "code" && node.lang === "suggestion") node.lang = null;
  if (!("children" in node)) return;
  const isBlock = BLOCK_PARENTS.includes(node.type);
  const children: RootContent[] = [];
  for (const child of node.children) {
    const value = textOf(child);
    const last = children.at(-1);
    if (value === undefined) children.push(child);
    else if (isBlock) children.push({ type: "paragraph", children: [{ type: "text", value }] });
    else if (last?.type === "text") last.value += value;
    else children.push({ type: "text", value });
  }
  for (const child of children) {
    if (child.type === "text") child.value = defuse(child.value);
    else disarm(child);
  }
  (node as { children: RootContent[] }).children = children;
}

function textOf(node: Nodes): string | undefined {
  if (node.type === "text" || node.type === "html") return node.value;
  return node.type === "image" || node.type === "imageReference" ? `(image: ${node.alt || "not shown"})` : undefined;
}
