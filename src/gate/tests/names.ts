export function tidy(name: string): string {
  return name.normalize().replace(/\s+/g, " ").trim();
}

/** The name of the function that made a parametrised case: `f[1]`, `f(int)[1]`, `TestF/one`, `f::case_1`. */
export function familyOf(name: string): string {
  const family = /^([\w$.]+)[[(].*[\])]$|^((?:Test|Example|Fuzz)\w*)\/|^([\w:]+?)::case_\d+\w*$/s.exec(name);
  return family?.[1] ?? family?.[2] ?? family?.[3] ?? name;
}

/** The name less its enclosing suites or modules. */
export function leafOf(name: string): string {
  const separator = /^[\w:]+$/.test(name) ? "::" : / [>›] /;
  return name.split(separator).at(-1) ?? name;
}
