const TOKEN =
  /#[^\r\n]*|"""(?:[^\\]|\\.)*?"""|'''(?:[^\\]|\\.)*?'''|"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*'|\w+|[\r\n][ \t]*|\S/gs;
/** What pyproject.toml says in its project table, which needs no approval there either. */
const FACT =
  /^(name|version|(long_)?description(_content_type)?|(author|maintainer)(_email)?|(download_)?url|project_urls|license(_files)?|keywords|classifiers|platforms|packages|py_modules|(include_|exclude_)?package_data|zip_safe|python_requires|install_requires|tests_require|extras_require)$/;
const PLAIN = /^(["'].+|\d+|True|False|None|[,:]|\s+)$/s;
/** This comment changes how the rest is read. */
const ENCODING = /coding[:=](?!\s*utf-?8)/i;

/** A setup.py less its comments, and the arguments that only state a fact about the package in plain values. */
export function setupCode(text: string): string {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("#") || ENCODING.test(token));
  const kept: string[] = [];
  let depth = 0;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] ?? "";
    const end = depth > 0 && FACT.test(token) && tokens[at + 1] === "=" ? endOfPlainValue(tokens, at + 2) : undefined;
    if (end !== undefined) {
      at = end;
      continue;
    }
    depth += nesting(token);
    const isLayout = /^\s/.test(token) && (depth > 0 || /^\s/.test(tokens[at + 1] ?? " "));
    if (!isLayout && token !== ",") kept.push(token);
  }
  return kept.join(" ").trim();
}

/** The last token of the argument at `start`, if it runs no code. */
function endOfPlainValue(tokens: readonly string[], start: number): number | undefined {
  let depth = 0;
  for (let at = start; at < tokens.length; at++) {
    const token = tokens[at] ?? "";
    depth += nesting(token);
    if (depth < 0 || (depth === 0 && token === ",")) return at - 1;
    if (nesting(token) === 0 && !PLAIN.test(token)) break;
  }
  return undefined;
}

function nesting(token: string): number {
  return "([{".includes(token) ? 1 : ")]}".includes(token) ? -1 : 0;
}
