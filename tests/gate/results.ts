import { finder } from "../../src/gate/tests/find.ts";
import { Locator } from "../../src/gate/tests/locate.ts";

export const ran = (name, rest = {}) => ({ name, classname: "test", suites: [], status: "passed", ...rest });

export function results(tests, files: Record<string, string> = {}) {
  const locator = new Locator(new Map(Object.entries(files)));
  return { tests, locator, find: finder(tests, locator) };
}

export const trial = (tests, unloadable = [], files = {}) => ({
  ...results(tests, files),
  unloadable: new Set(unloadable),
  output: "",
});

export const exited = (name, exitCode, output = "") => ({
  name,
  command: name,
  exitCode,
  timedOut: false,
  output,
  ms: 1,
});
