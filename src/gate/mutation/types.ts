/** One small fault, planted in one file. */
export interface Mutant {
  file: string;
  line: number;
  description: string;
  /** The whole file with the fault in it. */
  text: string;
}

export type Language = "javascript" | "typescript" | "python" | "go" | "java" | "rust";

/** A node of a tree-sitter tree. Comments, keywords and punctuation are left out; operators are kept. */
export interface SyntaxNode {
  type: string;
  /** Its role in its parent. */
  field: string | undefined;
  start: number;
  /** From 1. */
  line: number;
  text: string;
  parent: SyntaxNode | undefined;
  children: SyntaxNode[];
}

export interface SyntaxTree {
  language: Language;
  root: SyntaxNode;
}

export interface Edit {
  node: SyntaxNode;
  replacement: string;
  description: string;
  /** Blunt, so used only where the node holds no finer fault. */
  lastResort?: boolean;
  /** May break TypeScript's narrowing, so the file goes unchecked. */
  unchecked?: boolean;
}

export interface Context {
  language: Language;
  /** Names that the file declares as text, on which arithmetic would not compile. */
  strings: ReadonlySet<string>;
}

/** The faults that can be planted at one node. */
export type Operator = (node: SyntaxNode, context: Context) => Edit[];
