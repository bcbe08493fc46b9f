import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { configSchema, parseConfig } from "../../src/config/schema.ts";
import { helpText } from "../../src/view/help.ts";

const root = path.resolve(import.meta.dirname, "../..");
const read = (file: string) => readFileSync(path.join(root, file), "utf8");
const rowsOf = (text: string, start: RegExp) =>
  text
    .replace(/ +/g, " ")
    .split("\n")
    .filter((line) => start.test(line));

test("docs/configuration.md has every key, with its default and its meaning, and no other", () => {
  const sections: Record<string, any> = z.toJSONSchema(configSchema, { io: "input" }).properties!;
  const defaults: Record<string, any> = parseConfig(undefined);
  const rows = Object.entries(sections).flatMap(([section, { properties }]) =>
    Object.entries<any>(properties).map(([key, { description }]) => {
      const value = defaults[section][key];
      return `| \`${section}.${key}\` | ${value === undefined || typeof value === "object" ? "none" : `\`${value}\``} | ${description} |`;
    }),
  );
  expect(rowsOf(read("docs/configuration.md"), /^\| `\w+\.\w+` \|/)).toEqual(rows);
});

test("the examples in docs/configuration.md are valid", () => {
  const examples = [...read("docs/configuration.md").matchAll(/```yaml\n# \.pdlc\/config\.yml\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(0);
  for (const [, text] of examples) expect(() => parseConfig(text)).not.toThrow();
});

test("docs/commands.md lists what /pdlc help lists", () => {
  expect(rowsOf(read("docs/commands.md"), /^\| `\/pdlc/)).toEqual(rowsOf(helpText(), /^\| `\/pdlc/));
});

test("every link between the pages leads somewhere, and the README reaches every page", () => {
  const pages = readdirSync(path.join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
  const linksOf = (page: string) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, link]) => path.join(path.dirname(page), link!));
  expect(["README.md", ...pages].flatMap(linksOf).filter((link) => !existsSync(path.join(root, link)))).toEqual([]);
  expect(linksOf("README.md")).toEqual(expect.arrayContaining(pages));
});
