/** Lines that change how every recipe runs. */
const GLOBAL = /^(-?include|export|SHELL|MAKEFLAGS|\.(SHELLFLAGS|IGNORE|ONESHELL|DEFAULT_GOAL))\b/;
const VARIABLE = /^(?:(?:override|export|define) +)?([\w.-]+) *(?:[:+?!]{0,2}=|$)/;
const RULE = /^([^\s:=#][^:=]*):(?!=)(.*)/;

/** The text of a Makefile or justfile that running `goals` depends on: their rules, and the variables that those use. */
export function recipesFor(text: string, goals: readonly string[]): string {
  const blocks = text
    .replaceAll("\\\n", " ")
    .split("\n")
    .filter((line) => !/^\s*(#|$)/.test(line))
    .join("\n")
    .split(/\n(?=\S)/)
    .map((block) => ({ block, names: namesOf(block) }));
  const rules = blocks.filter(({ block }) => RULE.test(block) && !VARIABLE.test(block) && !block.startsWith("."));
  const known = goals.filter((goal) => rules.some(({ names }) => names.includes(goal)));
  const wanted = new Set(known.length > 0 ? known : rules[0]?.names);
  const kept = new Set(
    blocks.filter(({ block, names }) => GLOBAL.test(block) || names.some((name) => name.includes("%"))),
  );
  for (const name of wanted) {
    for (const entry of blocks.filter(({ names }) => names.includes(name))) {
      kept.add(entry);
      for (const used of usedBy(entry.block)) wanted.add(used);
    }
  }
  return blocks.flatMap((entry) => (kept.has(entry) ? [entry.block] : [])).join("\n");
}

function namesOf(block: string): string[] {
  const names = VARIABLE.exec(block)?.[1] ?? RULE.exec(block)?.[1] ?? "";
  return names.trim().split(/\s+/);
}

function usedBy(block: string): string[] {
  const prerequisites = RULE.exec(block)?.[2] ?? "";
  const variables = [...block.matchAll(/(?:\$[({](?:call )?|\{\{ ?)([\w.-]+)/g)].map(([, name]) => name);
  const nested = [...block.matchAll(/(?:\$\(MAKE\)|\bmake|\bjust) (.*)/g)].map(([, goals]) => goals);
  return [prerequisites, ...variables, ...nested].join(" ").split(/\s+/).filter(Boolean);
}
