import { IN_SANDBOX } from "../gate.ts";
import { type Project, snake } from "../story.ts";

const NEXTEST =
  "LLVM_COV=llvm-cov LLVM_PROFDATA=llvm-profdata cargo llvm-cov nextest --no-fail-fast --lcov --output-path lcov.info";

const rule = ([condition, value]) => `    if ${condition} {\n        return ${value};\n    }\n`;
const source = (fns) =>
  fns
    .map((fn) => `pub fn ${fn.name}(n: i64) -> i64 {\n${fn.rules.map(rule).join("")}    ${fn.otherwise}\n}\n`)
    .join("\n");
const body = ({ fn, arg, gives }) => (gives === undefined ? `${fn}(${arg});` : `assert_eq!(${fn}(${arg}), ${gives});`);
const tests = (cases) => cases.map((test) => `\n#[test]\nfn ${snake(test.name)}() {\n    ${body(test)}\n}\n`).join("");

function project(filesOf, nameOf): Project {
  return {
    config: {
      commands: { setup: `${IN_SANDBOX} && cargo fetch`, test: NEXTEST },
      reports: { junit: "target/nextest/default/junit.xml", coverage: "lcov.info" },
      gate: { mutants: 6 },
    },
    files: {
      ".gitignore": "target/\nlcov.info\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "lending"\nversion = "1.0.0"\nedition = "2021"\n',
      ".config/nextest.toml": '[profile.default.junit]\npath = "junit.xml"\n',
    },
    module: (name, fns, cases, modules) => ({
      "src/lib.rs": modules.map((module) => `pub mod ${module};\n`).join(""),
      ...filesOf(name, fns, cases),
    }),
    nameOf,
  };
}

export const testsApart = () =>
  project(
    (name, fns, cases) => ({
      [`src/${name}.rs`]: source(fns),
      [`tests/${name}.rs`]: `use lending::${name}::*;\n${tests(cases)}`,
    }),
    (test) => snake(test.name),
  );

/** As most Rust is written: the tests lie in the source file. */
export const testsInline = () =>
  project(
    (name, fns, cases) => ({
      [`src/${name}.rs`]: `${source(fns)}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests(cases).replace(/^(?=.)/gm, "    ")}}\n`,
    }),
    (test, module) => `${module}::tests::${snake(test.name)}`,
  );
