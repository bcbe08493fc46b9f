import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/schema.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { readEntries, writeEntries } from "../../src/run/serialise.ts";
import { readBacklog } from "../../src/spec/backlog.ts";
import { guidance } from "../../src/steps/pack.ts";
import { prose } from "../../src/view/prose.ts";
import { Log } from "../support/log.ts";

const UNITS: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, "%": 0.01 };
const nested = (depth: number) => `a: ${"[".repeat(depth)}${"]".repeat(depth)}`;
const indented = (depth: number) => Array.from({ length: depth }, (_, at) => `${"  ".repeat(at)}- [ ] a\n`).join("");
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").toString();

test("docs/limits.md gives every limit, with its value", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const rows = [...page.matchAll(/^\| `(\w+)` +\| ([\d,]+) ?([^\s|]*) +\|/gm)];
  const stated = rows.map(([, name, value, unit]) => [name, Number(value!.replaceAll(",", "")) * (UNITS[unit!] ?? 1)]);
  expect(Object.fromEntries(stated)).toEqual(LIMITS);
});

test.each([
  ["config.yml is larger than", () => parseConfig(" ".repeat(LIMITS.yamlBytes + 1))],
  ["config.yml:1 has the unknown key", () => parseConfig(nested(LIMITS.yamlDepth - 1))],
  ["config.yml:1 nests more than", () => parseConfig(nested(LIMITS.yamlDepth))],
  ["config.yml nests more than", () => parseConfig(nested(20_000))],
  ["config.yml:3 has the key `gate` twice", () => parseConfig("gate: {}\nlimits: {}\ngate: {}\n")],
  ["config.yml is not UTF-8", () => parseConfig(utf16("gate: {}\n"))],
  ["AGENTS.md is not UTF-8", () => guidance("AGENTS.md", utf16("Use tabs.\n"))],
  ["TODO.md:51 nests more than", () => readBacklog(indented(LIMITS.specDepth + 1))],
  ["TODO.md has more than", () => readBacklog("- [ ] a\n".repeat(LIMITS.specTasks + 1))],
  ["TODO.md is larger than", () => readBacklog(" ".repeat(LIMITS.specFileBytes + 1))],
  ["it is larger than", () => readEntries("log", " ".repeat(LIMITS.logBytes + 1))],
  ["The run log is full", () => writeEntries(new Log({ origin: { body: " ".repeat(LIMITS.logBytes) } }).entries)],
])("input at or past a limit is answered with: %s", (cause, read) => {
  expect(read).toThrow(cause);
});

test.each([
  ["deep", "> ".repeat(LIMITS.proseDepth)],
  ["crowded", "_a*".repeat(LIMITS.proseMarks / 2 + 1)],
])("Markdown that is too %s is shown as code", (_how, text) => {
  expect(prose(`${text}a`)).toBe(`\`\`\`\n${text}a\n\`\`\``);
});

test("a configuration that was copied from a web page is read like a clean one", () => {
  const text = "commands:\n  test: npm test\n";
  expect(parseConfig(text.replaceAll(" ", "\u00a0"))).toEqual(parseConfig(text));
});
