import { expect, test } from "vitest";
import { parseCriteria } from "../../src/spec/criteria.ts";
import { numberRequirements } from "../../src/spec/revision.ts";
import { renderRequirements } from "../../src/spec/write.ts";

const criteria = ["When a * b < 3, it shall give [] and _none_.", "It shall match \\* in C:\\temp."].map(
  (text, index) => ({ id: `1.${index + 1}`, text }),
);
const page = renderRequirements({
  title: "Sums",
  introduction: "Sums are right.",
  requirements: [{ number: 1, title: "Sums", story: "", criteria }],
  constraints: [],
  outOfScope: [],
});
const shown = [...page.matchAll(/^\d\. (.*)/gm)].map(([, text]) => text!);
const plain = criteria.map(({ text }) => text);
const revised = (texts) => numberRequirements([{ number: 1, criteria: texts }], criteria, [])[0]?.criteria;

test("a criterion keeps its id and its text, whether it is copied with its escapes or without", () => {
  expect(shown).not.toEqual(plain);
  for (const texts of [shown, plain, [...shown, ...plain]]) expect(revised(texts)).toEqual(criteria);
});

test("a criterion whose words change gets a new id", () => {
  expect(revised([shown[0]!.replace("3", "4"), shown[1]])?.map(({ id }) => id)).toEqual(["1.2", "1.3"]);
});

test("a small spec has no user story, and reads back", () => {
  expect(page).not.toContain("User Story");
  expect(parseCriteria("requirements.md", page)).toEqual(criteria);
});
