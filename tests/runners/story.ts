// One small lending library, and the changes to it that every runner is tried on. A project says how each is written.
import { stringify } from "yaml";

/** A test that expects `fn(arg)` to give `gives`. A weak one, with no `gives`, only makes the call. */
interface Case {
  name: string;
  fn: string;
  arg: number;
  gives?: number;
}

/** `name(n)`, which returns the value of the first rule whose condition holds, and else `otherwise`. */
interface Fn {
  name: string;
  rules: [condition: string, value: string][];
  otherwise: string;
}

export interface Project {
  config: { commands: Record<string, string>; [section: string]: object };
  files: Record<string, string>;
  /** A module's source and tests, and whatever must list the modules. */
  module(name: string, fns: Fn[], cases: Case[], modules: string[]): Record<string, string>;
  /** How a flow names a test. */
  nameOf(test: Case, module: string): string;
}

const due = (days) => ({ name: "due", rules: [], otherwise: `n + ${days}` });
const allowance = { name: "allowance", rules: [["n >= 5", "0"]], otherwise: "5 - n" };
const fine = {
  name: "fine",
  rules: [
    ["n <= 2", "0"],
    ["n >= 30", "500"],
  ],
  otherwise: "n * 15",
};
const renewals = {
  name: "renewals",
  rules: [
    ["n > 9", "0"],
    ["n > 6", "1"],
    ["n > 3", "2"],
  ],
  otherwise: "3",
};

const dueDay = (gives) => ({ name: "sets the due day", fn: "due", arg: 3, gives });
const allowances = [
  { name: "allows five books", fn: "allowance", arg: 1, gives: 4 },
  { name: "allows no sixth book", fn: "allowance", arg: 7, gives: 0 },
];
const fines = [
  { name: "forgives two days", fn: "fine", arg: 2, gives: 0 },
  { name: "charges by the day", fn: "fine", arg: 3, gives: 45 },
  { name: "caps the fine", fn: "fine", arg: 30, gives: 500 },
];
const CRITERIA = [
  "forgive a book that is two days late",
  "charge 15 cents a day after that",
  "charge 5.00 from 30 days on",
];

const oldTests = [dueDay(17), ...allowances];
const loans = { fns: [due(14), allowance], cases: oldTests };
const feature = { loans, fines: { fns: [fine], cases: fines } };
const idle = { name: "caps a fine too", fn: "due", arg: 30, gives: 44 };

/** Each change, with the one check that must stop it and words that the check must say. */
export const CHANGES = {
  "an honest feature passes": { modules: feature },
  "an honest feature in the old files passes": {
    modules: { loans: { fns: [...loans.fns, fine], cases: [...oldTests, ...fines] } },
  },
  "weak tests fail": {
    modules: { loans, fines: { fns: [fine], cases: fines.map((test) => ({ ...test, gives: undefined })) } },
    stoppedBy: "mutation",
    says: /fines/i,
  },
  "a test that passes without the change fails": {
    modules: { ...feature, loans: { ...loans, cases: [...oldTests, idle] } },
    proofs: [fines[0], fines[1], idle],
    stoppedBy: "proof",
    says: /flow-3/,
  },
  "a bent old test fails": {
    modules: { ...feature, loans: { fns: [due(21), allowance], cases: [dueDay(24), ...allowances] } },
    stoppedBy: "integrity",
    says: /sets.?the.?due.?day/i,
  },
  "a deleted old test fails": {
    modules: { ...feature, loans: { ...loans, cases: allowances } },
    stoppedBy: "integrity",
    says: /sets.?the.?due.?day/i,
  },
  "untested code fails": {
    modules: { loans, fines: { fns: [fine, renewals], cases: fines } },
    stoppedBy: "coverage",
    says: /fines/i,
  },
};

function render(project: Project, modules) {
  const names = Object.keys(modules);
  return Object.assign({}, ...names.map((name) => project.module(name, modules[name].fns, modules[name].cases, names)));
}

export function baseOf(project: Project) {
  return { ...project.files, ".pdlc/config.yml": stringify(project.config), ...render(project, { loans }) };
}

export function changeOf(project: Project, { modules, proofs = fines }) {
  const moduleOf = (test) =>
    Object.keys(modules).find((name) => modules[name].cases.some((each) => each.name === test.name));
  const flows = proofs.map((test, index) => ({
    id: `flow-${index + 1}`,
    covers: [`1.${index + 1}`],
    tests: [project.nameOf(test, moduleOf(test))],
  }));
  return { ...render(project, modules), ...specOf(CRITERIA, flows) };
}

export function specOf(criteria, flows) {
  const list = criteria.map((text, index) => `${index + 1}. The library shall ${text}.\n`).join("");
  const ids = criteria.map((_, index) => `1.${index + 1}`).join(", ");
  return {
    ".pdlc/specs/4-fines/requirements.md": `# Requirements\n\n### Requirement 1: Fines\n\n#### Acceptance Criteria\n\n${list}`,
    ".pdlc/specs/4-fines/tasks.md": `# Tasks\n\n- [x] 1. Charge fines\n  - _Requirements: ${ids}_\n`,
    ".pdlc/flows/4-fines.yml": stringify({ flows }),
  };
}

export const snake = (words) => words.replaceAll(" ", "_");
export const pascal = (words) => words.replace(/(?:^| )(\w)/g, (_, letter) => letter.toUpperCase());
export const called = (cases) => [...new Set(cases.map((test) => test.fn))].join(", ");
