import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { PdlcError } from "../../src/core/errors.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { countTests, readJunit } from "../../src/gate/reports/junit.ts";
import { writeJunit } from "./writers.ts";

const read = (inner: string) => readJunit("out/junit.xml", `<testsuites>${inner}</testsuites>`);
const word = fc.string({ unit: fc.constantFrom(..."ab <>&\"'\n\t]é".split(""), "😀"), minLength: 1 });
const cases = fc.array(
  fc.record({
    name: word,
    classname: word,
    suites: fc.array(word, { maxLength: 3 }),
    status: fc.constantFrom("passed", "failed", "skipped"),
  }),
  { maxLength: 4 },
);

test("reads back whatever was written, also as saved on Windows", () => {
  fc.assert(
    fc.property(cases, (written) => {
      const text = writeJunit(written);
      expect(readJunit("r.xml", text)).toEqual(written);
      expect(readJunit("r.xml", `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(written);
    }),
    { seed: 1 },
  );
});

test("refuses a report cut at any character", () => {
  fc.assert(
    fc.property(cases, (written) => {
      const text = writeJunit(written).trimEnd();
      for (let end = 0; end < text.length; end += 1) {
        expect(() => readJunit("r.xml", text.slice(0, end))).toThrow(/r\.xml is (cut short|empty)/);
      }
    }),
    { seed: 2, numRuns: 10 },
  );
});

test.each([
  ["passed", '<testcase name="failure"><system-err>error</system-err></testcase>'],
  ["passed", '<testcase status=" "><flakyFailure message="once"/></testcase>'],
  ["failed", "<testcase><error/></testcase>"],
  ["failed", '<testcase status="FAILED"/>'],
  ["failed", "<testcase><failure/><skipped/></testcase>"],
  ["failed", "<testcase><skipped/><error/></testcase>"],
  ["failed", '<testsuite name="s"><error message="no database"/></testsuite>'],
  ["failed", '<testcase><properties><property name="fail"/></properties><failure/></testcase>'],
  ["skipped", '<testcase status="notrun"/>'],
  ["skipped", '<testcase><skipped type="pytest.xfail"/></testcase>'],
  ["skipped", '<testcase><skipped type="todo"/><failure/></testcase>'],
  ["skipped", '<testcase><failure message="no"/><skipped type="todo"/></testcase>'],
  ["skipped", '<testcase><properties><property name="fail"/></properties></testcase>'],
])("%s: %s", (status, xml) => {
  expect(read(xml).map((one) => one.status)).toEqual([status]);
});

test("counts cases, not the header's totals", () => {
  const cases = read('<testsuite tests="9" failures="0"><testcase/><testcase><failure/></testcase></testsuite>');
  expect(countTests(cases)).toEqual({ passed: 1, failed: 1, skipped: 0 });
});

test("takes the file from the case or its suite", () => {
  const cases = read('<testsuite file="a.js"><testcase/><testcase file="b.js"/></testsuite>');
  expect(cases.map((one) => one.file)).toEqual(["a.js", "b.js"]);
});

test("keeps the start of a failure's text, without colours or other output", () => {
  const [short, long] = read(
    `<testcase><failure message="&#27;[31mno&#x0;">\u001b[1mno</failure><system-out>noise</system-out></testcase>
     <testcase><failure message="Failed"><![CDATA[${"x".repeat(5000)}]]></failure></testcase>`,
  );
  expect(short.message).toBe("no");
  expect(long.message).toMatch(/^Failed\nx{992}…$/);
});

test.each([
  ["<coverage/>", "its root is <coverage>"],
  ["ok 1 - adds", "is not XML"],
  ["<testsuite/><testsuite/>", "only one root"],
  ["<testsuite><testcase></testsuite>", "not well-formed"],
  ['<!DOCTYPE x [<!ENTITY a "b">]><testsuite name="&a;"/>', "undefined entity"],
  [Buffer.from("\uFEFF<testsuite/>", "utf16le").toString(), "not UTF-8"],
  ["<testsuite>".repeat(1000), "nests more than"],
])("refuses bad input %#, naming the file and the cause", (text, cause) => {
  expect(() => readJunit("r.xml", text)).toThrow(PdlcError);
  expect(() => readJunit("r.xml", text)).toThrow(new RegExp(`r\\.xml .*${cause}`));
});

test("refuses a report past the size limit", () => {
  expect(() => readJunit("r.xml", "<".repeat(LIMITS.reportBytes + 1))).toThrow("larger than 256 MiB");
});

test("reads what node:test writes", () => {
  const folder = mkdtempSync(join(tmpdir(), "pdlc-junit-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(
    join(folder, "a.test.mjs"),
    `import { describe, test } from "node:test";
     describe('the "cart"', () => test('says "hi" & <b>', () => {}));
     test("breaks", () => { throw new Error("a[b[0]]>1 \\x1b[31m"); });
     test.todo("later", () => { throw new Error("no"); });
     test.skip("never", () => {});`,
  );
  const run = spawnSync(process.execPath, ["--test", "--test-reporter=junit"], {
    cwd: folder,
    env: {},
    encoding: "utf8",
  });
  expect(readJunit("r.xml", run.stdout)).toMatchObject([
    { name: 'says "hi" & <b>', suites: ['the "cart"'], status: "passed" },
    { name: "breaks", status: "failed" },
    { name: "later", status: "skipped" },
    { name: "never", status: "skipped" },
  ]);
});
