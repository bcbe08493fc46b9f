import { posix } from "node:path";

type Case = { name: string; classname: string; suites: string[]; status: "passed" | "failed" | "skipped" };
type File = { path: string; lines: Map<number, boolean> };

const escaped = (text: string) => text.replace(/[&<>"'\t\n\r]/g, (char) => `&#${char.charCodeAt(0)};`);
const each = <T>(items: Iterable<T>, write: (item: T) => string) => [...items].map(write).join("");
const OUTCOME = { passed: "", failed: "<failure/>", skipped: "<skipped/>" };

export function writeJunit(cases: Case[]) {
  const write = ({ name, classname, suites, status }: Case) =>
    each(suites, (suite) => `<testsuite name="${escaped(suite)}">\n`) +
    `<testcase classname="${escaped(classname)}" name="${escaped(name)}" time="0.0012">${OUTCOME[status]}</testcase>\n` +
    "</testsuite>\n".repeat(suites.length);
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n${each(cases, write)}</testsuites>\n`;
}

const lcov = ({ path, lines }: File) =>
  `TN:\nSF:${path}\n${each(lines, ([line, ran]) => `DA:${line},${ran ? 12 : 0}\n`)}LF:${lines.size}\nend_of_record\n`;

const cobertura = ({ path, lines }: File) =>
  `<class name="x" filename="${escaped(path)}"><methods/><lines>\n` +
  each(lines, ([line, ran]) => `            <line number="${line}" hits="${ran ? 12 : 0}" branch="false"/>\n`) +
  "</lines></class>\n";

const jacoco = ({ path, lines }: File) =>
  `<package name="${escaped(posix.dirname(path))}"><sourcefile name="${escaped(posix.basename(path))}">` +
  each(lines, ([line, ran]) => `<line nr="${line}" mi="2" ci="${ran ? 3 : 0}" mb="0" cb="0"/>`) +
  "</sourcefile></package>";

const go = ({ path, lines }: File) => each(lines, ([line, ran]) => `${path}:${line}.2,${line}.40 1 ${ran ? 1 : 0}\n`);

export const COVERAGE_WRITERS = {
  lcov: (files: File[]) => each(files, lcov),
  cobertura: (files: File[]) =>
    `<?xml version="1.0"?>\n<!DOCTYPE coverage SYSTEM "coverage-04.dtd">\n<coverage><packages><package><classes>\n${each(files, cobertura)}</classes></package></packages></coverage>\n`,
  jacoco: (files: File[]) => `<?xml version="1.0"?><report name="shop">${each(files, jacoco)}</report>`,
  go: (files: File[]) => `mode: set\n${each(files, go)}`,
};
