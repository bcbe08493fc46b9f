import { expect, test } from "vitest";
import { citationFault, relocated } from "../../src/steps/citations.ts";
import { diffParts } from "../../src/steps/diff.ts";
import { specDocuments } from "../../src/steps/pack.ts";
import { specPaths } from "../../src/steps/protected.ts";
import { codeUnderSpec } from "../../src/steps/review-code.ts";
import { checkout } from "../support/repository.ts";

const config: any = { paths: { tests: [], notSource: [], source: [] } };
const state: any = { number: 1, steps: [], origin: { kind: "issue", number: 1, title: "Tax" } };
const file = specPaths(state)[0]!;

test.each([
  ["LF", "one\n\nthree\nfour\n", "three"],
  ["no last line end", "one\n\nthree\nfour", "three"],
  ["CRLF and a byte order mark", "\uFEFFone\r\n\r\nthree\r\nfour\r\n", "three"],
  ["mixed line ends", "one\r\n\nthree\r\nfour\n", "three"],
  ["a CR within a line", "one\n\nthree\rmore\nfour\n", "three\rmore"],
  ["a doubled CR", "one\n\nthree\r\r\nfour\n", "three\r"],
])("with %s, the spec, the code, the diff and a citation number lines alike", async (_, text, third) => {
  const { commit, main, repository } = checkout({});
  const head = commit({ [file]: text });
  const shown = `<file name="${file}">\n1\tone\n2\t\n3\t${third}\n4\tfour\n</file>`;
  expect(await specDocuments({ repository, head, state } as any, { numbered: true })).toEqual([shown]);
  expect((await codeUnderSpec({ repository, head, config }, [file]))[0]).toContain(shown);
  expect((await diffParts(repository, [{ from: main, to: head }], () => true)).parts[0]).toContain("\n4\t+four");

  const stored = await repository.readFile(head, file);
  const cite = (line: number, quote: string) => ({ file, start: line, end: line, quote });
  expect(citationFault(cite(1, "one"), stored)).toBeUndefined();
  expect(citationFault(cite(3, third), stored)).toBeUndefined();
  expect(citationFault(cite(4, "four"), stored)).toBeUndefined();
  expect(citationFault(cite(3, "four"), stored)).toContain("It starts at line 4.");
  expect(relocated(cite(1, "four"), stored)).toMatchObject({ start: 4, end: 4 });
});

test("a citation may end on the empty line after the last line end, and no later", () => {
  const to = (end: number) => citationFault({ file: "a", start: 1, end, quote: "one" }, "one\n");
  expect(to(2)).toBeUndefined();
  expect(to(3)).toBe("a has no lines 1 to 3.");
});
