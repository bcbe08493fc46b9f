import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PdlcError } from "../../src/core/errors.ts";
import { mergeCoverage, readCoverage } from "../../src/gate/reports/coverage.ts";
import { COVERAGE_WRITERS } from "./writers.ts";

const read = (text: string) => readCoverage("out/cov", text);
const plain = (list) => list.map(({ path, lines }) => ({ path, lines }));
const lines = fc
  .array(fc.tuple(fc.integer({ min: 1, max: 30 }), fc.boolean()), { minLength: 1, maxLength: 5 })
  .map((entries) => new Map(entries));
const files = fc.uniqueArray(fc.record({ path: fc.constantFrom("a/b.go", "a b/é&.go", "C:/c/d.go"), lines }), {
  minLength: 1,
  selector: (file) => file.path,
});

// The cuts that leave a complete, shorter report, which no reader could tell from a whole one.
const WHOLE = { lcov: /end_of_record\n?$/, go: /(mode: set|\.40 1 \d)\n?$/ };

describe.each(Object.entries(COVERAGE_WRITERS))("%s", (format, write) => {
  test("reads back whatever was written, also as saved on Windows", () => {
    fc.assert(
      fc.property(files, (written) => {
        const found = read(write(written));
        expect(plain(found)).toEqual(written);
        expect(found.map(({ total, covered }) => [total, covered])).toEqual(
          written.map((file) => [file.lines.size, [...file.lines.values()].filter(Boolean).length]),
        );
        expect(read(`\uFEFF${write(written).replaceAll("\n", "\r\n")}`)).toEqual(found);
      }),
      { seed: 3 },
    );
  });

  test("refuses every cut that the format can show", () => {
    fc.assert(
      fc.property(files, (written) => {
        const text = write(written).trimEnd();
        for (let end = 0; end < text.length; end += 1) {
          const cut = text.slice(0, end);
          if (!WHOLE[format]?.test(cut)) expect(() => read(cut), cut).toThrow(PdlcError);
        }
      }),
      { seed: 4, numRuns: 10 },
    );
  });

  test("merges reports as it merges repeated records: covered in any, counted once", () => {
    fc.assert(
      fc.property(lines, lines, (first, second) => {
        const both = [first, second].map((lines) => ({ path: "a/b.go", lines }));
        const all = new Set([...first.keys(), ...second.keys()]);
        const covered = [...all].filter((line) => first.get(line) || second.get(line)).length;
        expect(mergeCoverage(both.flatMap((file) => read(write([file]))))).toMatchObject([
          { total: all.size, covered },
        ]);
        expect(read(write(both))).toMatchObject([{ total: all.size, covered }]);
      }),
      { seed: 5 },
    );
  });
});

test("lcov: odd counts, checksums, other records and joined files", () => {
  const found = read(
    "SF:a\nFN:1,f\nDA:0,1\nDA:1,1e+06\nDA:2,-1\nDA:3,2,abc\nBRDA:1,0,0,-\nend_of_recordSF:b\nend_of_record",
  );
  expect(found).toMatchObject([
    { path: "a", total: 3, covered: 2 },
    { path: "b", total: 0 },
  ]);
});

test("Go: counts statements, and marks the lines that blocks span", () => {
  const [file] = read("mode: count\nm/a.go:1.9,3.8 2 4\nm/a.go:3.8,5.3 3 0\nmode: count\nm/a.go:7.1,8.2 0 0\n");
  expect(file).toMatchObject({ total: 5, covered: 2 });
  expect(Object.fromEntries(file.lines)).toEqual({ 1: true, 2: true, 3: true, 4: false, 5: false });
});

test("Cobertura: keeps the sources, and leaves out methods' lines", () => {
  const found = read(`<coverage><sources><source> /w/src </source></sources><packages><class filename="a.py">
    <methods><method><lines><line number="1" hits="1"/></lines></method></methods>
    <lines><line number="2" hits="0"/></lines></class></packages></coverage>`);
  expect(found).toMatchObject([{ path: "a.py", roots: ["/w/src"], total: 1, covered: 0 }]);
});

test("JaCoCo: keeps the same path in two groups apart", () => {
  const group = (name: string, ci: number) =>
    `<group name="${name}"><package name="x"><sourcefile name="A.java"><line nr="1" ci="${ci}"/></sourcefile></package></group>`;
  expect(read(`<report>${group("api", 1)}${group("web", 0)}</report>`)).toMatchObject([
    { path: "x/A.java", roots: ["api"], covered: 1 },
    { path: "x/A.java", roots: ["web"], covered: 0 },
  ]);
});

test.each([
  [" \n", "is empty"],
  ['{"total":{}}', "no known format"],
  ["<testsuite/>", "its root is <testsuite>"],
  ["<coverage><project/></coverage>", "Clover"],
  ["<report><stats/></report>", "not JaCoCo"],
  ['<coverage><packages><class filename="a"><line number="1"/></class></packages></coverage>', "hits is not a number"],
  ["SF:a\nDA:1,1\nSF:b\nend_of_record", "a has no end_of_record"],
  ["SF:a\nDA:1\nend_of_record", "at line 2"],
  ["TN:\nDA:1,1\nend_of_record", "at line 2"],
  ["mode: set\na.go:1.1,900000000.2 1 1", "spans more than"],
])("refuses %j", (text, cause) => {
  expect(() => read(text)).toThrow(new RegExp(`out/cov .*${cause}`));
});
