// A small node:test project, a lending library, and changes to it.
import { stringify } from "yaml";
import { judge } from "../../src/evidence/judge.ts";
import { unconfined } from "../../src/sandbox/unconfined.ts";
import { checkout, cleanEnv, scratchFolder } from "../support/repository.ts";

export const NODE_TEST =
  "node --test --experimental-test-coverage --test-reporter=junit --test-reporter-destination=out.xml --test-reporter=lcov --test-reporter-destination=out.info";

export const settings = (commands = {}, gate = {}) =>
  stringify({
    commands: { test: NODE_TEST, testFiles: `${NODE_TEST} {files}`, ...commands },
    reports: { junit: "out.xml", coverage: "out.info" },
    gate: { mutants: 3, ...gate },
  });

export const testFile = (imports: Record<string, string>, tests: Record<string, string>) =>
  [
    'import { deepEqual as same } from "node:assert/strict";',
    'import { it } from "node:test";',
    ...Object.entries(imports).map(([from, names]) => `import { ${names} } from "${from}";`),
    ...Object.entries(tests).map(([name, body]) => `it(${JSON.stringify(name)}, () => { ${body}; });`),
    "",
  ].join("\n");

export const loans = "export function dueDay(lent) {\n  return lent + 21;\n}\n";
export const loanTests = (tests = {}) =>
  testFile({ "../src/loans.mjs": "dueDay" }, { "lends for three weeks": "same(dueDay(1), 22)", ...tests });

export const library = {
  ".pdlc/config.yml": settings(),
  "src/loans.mjs": loans,
  "test/loans.test.mjs": loanTests(),
};

export const FLOWS = ".pdlc/flows/4-fines.yml";
export const spec = (flows, rest = {}) => ({
  ".pdlc/specs/4-fines/requirements.md":
    "### Requirement 1\n\n#### Acceptance Criteria\n\n1. The library shall fine late returns.\n",
  ".pdlc/specs/4-fines/tasks.md": "- [x] 1. Add fines\n",
  [FLOWS]: stringify({ flows, ...rest }),
});

export const fineFlow = { id: "fine", covers: ["1.1"], tests: ["fines each late day"], existing: false };
export const fines = "export function fine(daysLate) {\n  return daysLate * 15 + 100;\n}\n";
export const finesCode = {
  "src/fines.mjs": fines,
  "test/fines.test.mjs": testFile({ "../src/fines.mjs": "fine" }, { "fines each late day": "same(fine(3), 145)" }),
};
export const finesFeature = { ...spec([fineFlow]), ...finesCode };

/** A runner with no sandbox that notes each command. */
export function watchedRunner(ran: { command: string; network: boolean }[] = []) {
  const runner = unconfined({ env: [], paths: [], ports: [], commandMinutes: 1 }, cleanEnv());
  return {
    ...runner,
    run(invocation) {
      ran.push({ command: invocation.argv.at(-1), network: invocation.network ?? false });
      return runner.run(invocation);
    },
  };
}

export function memoryStore(entries = new Map<string, string>()) {
  return { entries, get: async (key) => entries.get(key), put: async (key, value) => void entries.set(key, value) };
}

export async function judgeCommits(repo, base, head, request = {}) {
  const ran = [];
  const report = await judge({
    repository: repo.repository,
    base,
    head,
    scratch: scratchFolder(),
    openRunner: async () => watchedRunner(ran),
    isApproved: () => false,
    results: memoryStore(),
    ...request,
  });
  const check = Object.fromEntries(report.checks.map((one) => [one.id, one]));
  const red = report.checks.filter(({ status }) => status === "fail" || status === "unknown");
  return { ...report, check, ran, red: Object.fromEntries(red.map(({ id, summary }) => [id, summary])) };
}

export function judgeChange(change, { base = {}, ...request } = {}) {
  const repo = checkout({ ...library, ...base });
  return judgeCommits(repo, repo.main, repo.commit(change), request);
}
