import { flowsPath } from "../spec/flows.ts";
import type { Flow, Retirement } from "../spec/types.ts";
import type { Registry } from "./claims.ts";
import { globMatcher } from "./paths.ts";
import type { Problem } from "./report.ts";
import { hasPassed, type RanTest } from "./runs.ts";
import type { Finder } from "./tests/find.ts";
import type { Locator } from "./tests/locate.ts";
import { tidy } from "./tests/names.ts";

/** A commit's test results, and the means to look things up in them. */
export interface Results {
  tests: readonly RanTest[];
  find: Finder;
  locator: Locator;
}

export type Listed<T> = T & { listedIn: string };

export function allFlows({ flows }: Registry): Listed<Flow>[] {
  return [...flows.values()].flatMap(({ file, flows: own }) => own.map((flow) => ({ ...flow, listedIn: file })));
}

/** HEAD's entries under `retires`: those that the change adds, and those that the base had. */
export function splitRetirements(
  base: Registry,
  head: Registry,
): { added: Listed<Retirement>[]; old: Listed<Retirement>[] } {
  const entriesOf = ({ flows }: Registry): Listed<Retirement>[] =>
    [...flows.values()].flatMap(({ file, retires }) => retires.map((entry) => ({ ...entry, listedIn: file })));
  const keyOf = ({ listedIn, test, file, flow }: Listed<Retirement>): string =>
    JSON.stringify([listedIn, test, file, flow]);
  const known = new Set(entriesOf(base).map(keyOf));
  const entries = entriesOf(head);
  return {
    added: entries.filter((entry) => !known.has(keyOf(entry))),
    old: entries.filter((entry) => known.has(keyOf(entry))),
  };
}

/** Whether an entry names a flow, by its id alone or after its file's name: `checkout/totals`. */
function namesFlow(entry: Retirement, flow: Listed<Flow>): boolean {
  const [, name, id] = /^(.+?)(?:\/|::)(.+)$/.exec(entry.flow ?? "") ?? [];
  return entry.flow === flow.id || (name !== undefined && id === flow.id && flowsPath(name) === flow.listedIn);
}

/** The cases on the base that some entries retire. A flow takes its tests with it. */
export function retiredTests(
  entries: readonly Retirement[],
  baseFlows: readonly Listed<Flow>[],
  base: Results,
): Set<RanTest> {
  const flows = baseFlows.filter((flow) => entries.some((entry) => namesFlow(entry, flow)));
  const names = [...entries.flatMap(({ test }) => test ?? []), ...flows.flatMap(({ tests }) => tests)];
  const globs = entries.flatMap(({ file }) => file ?? []);
  const isRetiredFile = globMatcher(globs);
  const inFiles = globs.length === 0 ? [] : base.tests.filter((test) => base.locator.filesOf(test).some(isRetiredFile));
  return new Set([...names.flatMap((name) => base.find(name)), ...inFiles]);
}

/** Whether a test that a flow of the base names need no longer pass for that flow. */
export function excuses(
  { added, old }: { added: readonly Retirement[]; old: readonly Retirement[] },
  base: Results | undefined,
): (flow: Listed<Flow>, name: string) => boolean {
  const retired = base ? retiredTests(added, [], base) : new Set<RanTest>();
  return (flow, name) => {
    const isNamedBy = (entry: Retirement): boolean => namesFlow(entry, flow) || sameName(entry.test, name);
    const cases = base?.find(name) ?? [];
    if (added.some(isNamedBy) || cases.some((test) => retired.has(test))) return true;
    // A test that passed on the base has been written since any old entry, which is therefore not about it.
    const wasLive = cases.length > 0 && cases.every(hasPassed);
    return !wasLive && old.some((entry) => isNamedBy(entry) || (entry.file !== undefined && cases.length === 0));
  };
}

/** Whether some old entry may be about one of these flows, so that `excuses` needs the base's results. */
export function mayExcuse(old: readonly Retirement[], flows: readonly Listed<Flow>[]): boolean {
  return flows.some((flow) =>
    old.some(
      (entry) =>
        entry.file !== undefined || namesFlow(entry, flow) || flow.tests.some((name) => sameName(entry.test, name)),
    ),
  );
}

/** Entries that the change adds for something that the base does not have. */
export function emptyRetirements(
  added: readonly Listed<Retirement>[],
  baseFlows: readonly Listed<Flow>[],
  baseFiles: readonly string[],
  base: Results | undefined,
): Problem[] {
  const holds = (entry: Retirement): boolean => {
    const { test, file } = entry;
    if (file !== undefined) return baseFiles.some(globMatcher([file]));
    if (test === undefined) return baseFlows.some((flow) => namesFlow(entry, flow));
    return (
      !base || base.find(test).length > 0 || baseFlows.some(({ tests }) => tests.some((name) => sameName(test, name)))
    );
  };
  return added
    .filter((entry) => !holds(entry))
    .map(({ test, file, flow, listedIn }) => ({
      text: `"${test ?? file ?? flow}" is retired, but the base has no such ${test ? "test" : file ? "file" : "flow"}.`,
      file: listedIn,
    }));
}

/** The base's flows that HEAD neither has nor retires. One that moves to another file keeps its id and its tests. */
export function lostFlows(base: Registry, head: Registry, entries: readonly Retirement[]): Listed<Flow>[] {
  const idsOf = (flows: readonly Listed<Flow>[]): Set<string> =>
    new Set(flows.map(({ listedIn, id }) => `${listedIn}\0${id}`));
  const [before, after] = [allFlows(base), allFlows(head)];
  const [old, kept] = [idsOf(before), idsOf(after)];
  const arrived = after.filter(({ listedIn, id }) => !old.has(`${listedIn}\0${id}`));
  return before.filter(
    (flow) =>
      !kept.has(`${flow.listedIn}\0${flow.id}`) &&
      !arrived.some(({ id, tests }) => id === flow.id && flow.tests.every((name) => tests.includes(name))) &&
      !entries.some((entry) => namesFlow(entry, flow)),
  );
}

/** One name may be written with its class or file and the other without. */
function sameName(one: string | undefined, other: string): boolean {
  if (one === undefined) return false;
  const [short = "", long = ""] = [tidy(one), tidy(other)].sort((a, b) => a.length - b.length);
  return short === long || long.endsWith(`::${short}`) || long.endsWith(` > ${short}`);
}
