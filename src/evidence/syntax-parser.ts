import { createRequire } from "node:module";
import { extname } from "node:path";
import type { Parser, TreeCursor } from "web-tree-sitter";
import { PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Language, SyntaxNode, SyntaxTree } from "../gate/mutation/types.ts";

const require = createRequire(import.meta.url);

// The bundler copies each file named here into dist/, and rewrites its name to match.
const RUNTIME = require.resolve("web-tree-sitter/web-tree-sitter.wasm");
const GRAMMARS: readonly { extension: RegExp; language: Language; wasm: string }[] = [
  {
    extension: /^\.([cm]?js|jsx)$/,
    language: "javascript",
    wasm: require.resolve("tree-sitter-javascript/tree-sitter-javascript.wasm"),
  },
  {
    extension: /^\.[cm]?ts$/,
    language: "typescript",
    wasm: require.resolve("tree-sitter-typescript/tree-sitter-typescript.wasm"),
  },
  {
    extension: /^\.tsx$/,
    language: "typescript",
    wasm: require.resolve("tree-sitter-typescript/tree-sitter-tsx.wasm"),
  },
  { extension: /^\.pyi?$/, language: "python", wasm: require.resolve("tree-sitter-python/tree-sitter-python.wasm") },
  { extension: /^\.go$/, language: "go", wasm: require.resolve("tree-sitter-go/tree-sitter-go.wasm") },
  { extension: /^\.java$/, language: "java", wasm: require.resolve("tree-sitter-java/tree-sitter-java.wasm") },
  { extension: /^\.rs$/, language: "rust", wasm: require.resolve("tree-sitter-rust/tree-sitter-rust.wasm") },
];

const parsers = new Map<string, Promise<Parser>>();
let runtime: Promise<void> | undefined;

/** Undefined for a language with no parser. */
export async function parseSource(path: string, text: string): Promise<SyntaxTree | undefined> {
  const grammar = GRAMMARS.find(({ extension }) => extension.test(extname(path).toLowerCase()));
  if (!grammar) return undefined;
  if (Buffer.byteLength(text) > LIMITS.sourceBytes) {
    throw new PdlcError(
      `${path} is larger than ${LIMITS.sourceBytes / 2 ** 20} MiB, the most that pdlc parses.`,
      "Split it or, if it is generated, leave it out of the source globs in .pdlc/config.yml.",
    );
  }
  const parser = parsers.get(grammar.wasm) ?? loadParser(grammar.wasm);
  parsers.set(grammar.wasm, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`The parser gave no tree for ${path}.`);
  const cursor = tree.walk();
  try {
    return { language: grammar.language, root: copyTree(cursor, text) };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

async function loadParser(wasm: string): Promise<Parser> {
  const treeSitter = await import("web-tree-sitter");
  await (runtime ??= treeSitter.Parser.init({ locateFile: () => RUNTIME }));
  return new treeSitter.Parser().setLanguage(await treeSitter.Language.load(wasm));
}

/** Plain data needs no freeing, and is far quicker to look around in. No recursion: source can nest deeply. */
function copyTree(cursor: TreeCursor, text: string): SyntaxNode {
  const copy = (parent: SyntaxNode | undefined): SyntaxNode => {
    const { nodeType: type, startIndex: start } = cursor;
    const field = cursor.currentFieldName ?? undefined;
    const line = cursor.startPosition.row + 1;
    return { type, field, start, line, text: text.slice(start, cursor.endIndex), parent, children: [] };
  };
  const root = copy(undefined);
  let parent: SyntaxNode | undefined = cursor.gotoFirstChild() ? root : undefined;
  while (parent) {
    if (cursor.nodeIsNamed ? !cursor.nodeType.endsWith("comment") : cursor.currentFieldName?.startsWith("operator")) {
      const node = copy(parent);
      parent.children.push(node);
      if (cursor.nodeIsNamed && cursor.gotoFirstChild()) {
        parent = node;
        continue;
      }
    }
    while (parent && !cursor.gotoNextSibling()) {
      cursor.gotoParent();
      parent = parent.parent;
    }
  }
  return root;
}
