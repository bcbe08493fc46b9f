import { IN_SANDBOX } from "../gate.ts";
import { pascal, type Project } from "../story.ts";

const rule = ([condition, value]) => `\tif ${condition} {\n\t\treturn ${value}\n\t}\n`;
const body = ({ fn, arg, gives }) =>
  gives === undefined
    ? `${fn}(${arg})`
    : `if got := ${fn}(${arg}); got != ${gives} {\n\t\tt.Errorf("got %d", got)\n\t}`;

/** All in one package, so that one test file that does not compile stops every test. */
export const go = (): Project => ({
  config: {
    commands: { setup: IN_SANDBOX, test: "gotestsum --junitfile junit.xml -- -coverprofile=cover.out ./..." },
    reports: { junit: "junit.xml", coverage: "cover.out" },
    gate: { mutants: 6 },
  },
  files: { ".gitignore": "junit.xml\ncover.out\n", "go.mod": "module example.test/library\n\ngo 1.19\n" },
  module: (name, fns, cases) => ({
    [`lending/${name}.go`]: `package lending\n${fns.map((fn) => `\nfunc ${fn.name}(n int) int {\n${fn.rules.map(rule).join("")}\treturn ${fn.otherwise}\n}\n`).join("")}`,
    [`lending/${name}_test.go`]: `package lending\n\nimport "testing"\n${cases.map((test) => `\nfunc Test${pascal(test.name)}(t *testing.T) {\n\t${body(test)}\n}\n`).join("")}`,
  }),
  nameOf: (test) => `Test${pascal(test.name)}`,
});
