import { BLOCKS, child, expressionOf, FUNCTIONS, kinds, STRINGS, statementsOf, walk } from "./tree.ts";
import type { SyntaxNode, SyntaxTree } from "./types.ts";

const DECLARATIONS = kinds(`
  import_statement import_from_statement future_import_statement import_alias import_declaration use_declaration
  package_clause package_declaration hash_bang_line empty_statement pass_statement ellipsis
  interface_declaration type_alias_declaration type_alias_statement type_declaration ambient_declaration
  function_signature method_signature abstract_method_signature index_signature
  type_annotation type_arguments type_parameters implements_clause type
  annotation marker_annotation attribute_item inner_attribute_item`);

const PYTHON_DECLARATION =
  /^(__all__\b|[\w.]+\s*:\s*(typing\.)?TypeAlias\b|\w+\s*=\s*(typing\.)?((TypeVar|NewType|ParamSpec)\(|(Literal|Union|Optional|Callable)\[))/;

/** Whether a node, with all that it holds, only declares: types, imports, annotations and documentation. */
export function onlyDeclares(node: SyntaxNode, language: SyntaxTree["language"]): boolean {
  // Java's interfaces may have default methods.
  if (DECLARATIONS.has(node.type)) return !(language === "java" && node.type === "interface_declaration");
  if (node.type === "export_statement") {
    return (
      !child(node, "declaration") &&
      node.children.every((part) => /^(export_clause|namespace_export|string|identifier|ERROR)$/.test(part.type))
    );
  }
  const expression = expressionOf(node);
  const isStatement =
    node.type === "expression_statement" || (language === "python" && /^(block|module)$/.test(node.parent?.type ?? ""));
  if (isStatement && (STRINGS.has(expression.type) || expression.type === "ellipsis")) return true;
  if (language !== "python") return false;
  if (expression.type === "assignment") return !child(expression, "right") || PYTHON_DECLARATION.test(expression.text);
  if (node.type === "if_statement") {
    return /^(\w+\.)?TYPE_CHECKING$/.test(child(node, "condition")?.text ?? "") && !child(node, "alternative");
  }
  const definition = child(node, "definition") ?? node;
  return (
    definition.type === "function_definition" &&
    statementsOf(child(definition, "body")).every((one) => onlyDeclares(one, language))
  );
}

export function linesThatRun({ language, root }: SyntaxTree): Set<number> {
  const lines = new Set<number>();

  function collect(node: SyntaxNode): boolean {
    if (onlyDeclares(node, language) || isTypesHeader(node, language)) return false;
    const isLeaf = node.children.length === 0 && node !== root && !BLOCKS.has(node.type) && !node.type.endsWith("_end");
    const opens = node.type.endsWith("_statement") && !/^(export|expression)_/.test(node.type);
    if ((isLeaf && node.text.trim() !== "") || opens) lines.add(node.line);
    return true;
  }

  if (language === "go" || language === "java" || language === "rust") {
    // Here the top level only declares, and coverage tools do not measure constants.
    walk(root, (node) => {
      if (!runs(node, language)) return true;
      walk(node, collect);
      return false;
    });
  } else walk(root, collect);
  return lines;
}

/** The head of a Python class or a TypeScript namespace, either of which may hold nothing but types. */
function isTypesHeader({ parent, field, type }: SyntaxNode, language: SyntaxTree["language"]): boolean {
  if (parent?.type === "decorated_definition")
    return type === "decorator" && parent.children.at(-1)?.type === "class_definition";
  const holder = language === "python" ? "class_definition" : "internal_module";
  return parent?.type === holder && field !== "body";
}

function runs(node: SyntaxNode, language: SyntaxTree["language"]): boolean {
  if (node.type === "ERROR" || (node.type === "block" && language === "java")) return true;
  if (FUNCTIONS.has(node.type)) {
    const body = child(node, "body");
    return body !== undefined && statementsOf(body).length > 0;
  }
  if (language !== "java") return false;
  const value = node.type === "variable_declarator" ? child(node, "value") : undefined;
  return node.type === "enum_constant" || (value !== undefined && !/_literal$|^(true|false)$/.test(value.type));
}
