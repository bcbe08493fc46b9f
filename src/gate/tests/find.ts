import { indexBy } from "../../core/lists.ts";
import { withoutExtension } from "../paths.ts";
import type { RanTest } from "../runs.ts";
import type { Locator } from "./locate.ts";
import { familyOf, leafOf, tidy } from "./names.ts";

/** The cases of a run that a flow or a retirement means by a name. */
export type Finder = (name: string) => RanTest[];

const PLACEHOLDER = /%[sdifjop#]|\$\{[^}]{0,80}\}|\$[a-zA-Z_][\w.]*/;

export function finder(tests: readonly RanTest[], locator: Locator): Finder {
  let exact: Map<string, RanTest[]> | undefined;
  let loose: Map<string, RanTest[]> | undefined;
  const byName = (name: string, accepts: (test: RanTest) => boolean): RanTest[] => {
    exact ??= indexBy(tests, exactNames);
    const found = exact.get(name)?.filter(accepts) ?? [];
    if (found.length > 0) return found;
    loose ??= indexBy(tests, (test) => looseNames(test, locator));
    return loose.get(name)?.filter(accepts) ?? [];
  };
  const find: Finder = (name) => {
    const whole = byName(name, () => true);
    if (whole.length > 0) return whole;
    const parts = name.split("::");
    for (let cut = 1; cut < parts.length; cut++) {
      const qualifier = parts.slice(0, cut).join("::").trim();
      const found = byName(parts.slice(cut).join("::").trim(), (test) => qualifies(qualifier, test, locator));
      if (found.length > 0) return found;
    }
    const title = parts.at(-1) ?? name;
    if (!PLACEHOLDER.test(title)) return [];
    const qualifier = parts.slice(0, -1).join("::");
    const fitting = tests.filter((test) => fitsTemplate(title, test));
    return qualifier ? fitting.filter((test) => qualifies(qualifier, test, locator)) : fitting;
  };
  const known = new Map<string, RanTest[]>();
  return (written) => {
    const name = tidy(written);
    const found = known.get(name) ?? find(name);
    known.set(name, found);
    return found;
  };
}

function exactNames(test: RanTest): string[] {
  const name = tidy(test.name);
  const family = familyOf(name);
  if (!name.startsWith(`${family}/`)) return [name, family];
  const steps = name.split("/");
  return steps.map((_, index) => steps.slice(0, index + 1).join("/"));
}

/** The names that people know a test by, when its runner writes another. */
function looseNames(test: RanTest, locator: Locator): string[] {
  const name = tidy(test.name);
  const names = [leafOf(familyOf(name)), locator.titleOf(test) ?? name];
  const modules = familyOf(name).split("::");
  names.push(...modules.map((_, start) => modules.slice(start).join("::")));
  const steps = name.split(/ [>›] /);
  // node:test writes this one classname, and a test that has subtests as a suite.
  const path = test.classname === "test" ? [...test.suites.map(tidy), name] : steps;
  if (test.classname === "test") names.push(...path);
  for (let start = 0; start < path.length - 1; start++) {
    names.push(path.slice(start).join(" > "), path.slice(start).join(" "));
  }
  return names;
}

function qualifies(qualifier: string, test: RanTest, locator: Locator): boolean {
  const classname = tidy(test.classname);
  const owners = [classname, classname.replace(/\$.*/, "")];
  const isOwner = (owner: string): boolean =>
    [".", "/", "::", "$"].some((joint) => (joint + owner).endsWith(joint + qualifier));
  if (owners.some(isOwner)) return true;
  const [written = "", ...classes] = qualifier.split("::");
  const file = written.replaceAll("\\", "/").replace(/^\.\//, "");
  const inClasses = classes.length === 0 || classname.endsWith(`.${classes.join(".")}`);
  if (inClasses && locator.filesOf(test).some((path) => `/${path}`.endsWith(`/${file}`))) return true;
  const dotted = [withoutExtension(file).replaceAll("/", "."), ...classes].join(".");
  return file.endsWith(".py") && `.${classname}`.endsWith(`.${dotted}`);
}

/** Whether `test.each` could have made the test's name from a title such as "adds %i and %i". */
function fitsTemplate(template: string, test: RanTest): boolean {
  const pieces = template.split(PLACEHOLDER);
  if (pieces.join("").trim().length < 3) return false;
  const name = tidy(test.name);
  let offset = 0;
  for (const piece of pieces) {
    const at = name.indexOf(piece, offset);
    if (at < 0) return false;
    offset = at + piece.length;
  }
  return name.endsWith(pieces.at(-1) ?? "");
}
