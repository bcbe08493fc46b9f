import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventSchema } from "../../src/run/events.ts";

const read = (file: string) => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
const cited = (text: string) => [...text.matchAll(/`(\S+\.test\.ts)` “(.+?)”/g)];

test.each(["field-reports", "security"])("every test that docs/%s.md names exists", (page) => {
  const tests = cited(read(`docs/${page}.md`));
  expect(tests.length).toBeGreaterThan(10);
  const namesIn = (file: string) => read(`tests/${file}`).match(/(\b(test|it|describe)|\]\))\(\s*".*/g) ?? [];
  const missing = tests.filter(([, file, words]) => !namesIn(file!).some((name) => name.includes(words!)));
  expect(missing.map(String)).toEqual([]);
});

test("each of the thirty kinds of field report names a test", () => {
  const rows = read("docs/field-reports.md").match(/^\| \d+ +\|.*/gm) ?? [];
  const kinds = rows.filter((row) => cited(row).length > 0).map((row) => Number.parseInt(row.slice(1)));
  expect(kinds).toEqual(Array.from({ length: 30 }, (_, index) => index + 1));
});

test("docs/run-log.md names every event", () => {
  const types = eventSchema.options.map(({ shape }) => shape.type.value);
  expect(types.filter((type) => !read("docs/run-log.md").includes(`\`${type}\``))).toEqual([]);
});
