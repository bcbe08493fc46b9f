import { IN_SANDBOX } from "../gate.ts";
import { called, type Project, snake } from "../story.ts";

const PYTEST = "pytest --junitxml=junit.xml --cov=lending --cov-report=xml";

function project(folder, setup, pyproject): Project {
  const rule = ([condition, value]) => `    if ${condition}:\n        return ${value}\n`;
  const body = ({ fn, arg, gives }) => (gives === undefined ? `${fn}(${arg})` : `assert ${fn}(${arg}) == ${gives}`);
  return {
    config: {
      commands: { setup, test: PYTEST, testFiles: `${PYTEST} {files}` },
      reports: { junit: "junit.xml", coverage: "coverage.xml" },
      gate: { mutants: 4 },
    },
    files: {
      ".gitignore": "__pycache__/\n*.egg-info/\n.coverage\n*.xml\n",
      "pyproject.toml": `[project]\nname = "lending"\nversion = "1.0"\n\n${pyproject}`,
      [`${folder}/__init__.py`]: "",
    },
    module: (name, fns, cases) => ({
      [`${folder}/${name}.py`]: fns
        .map((fn) => `def ${fn.name}(n):\n${fn.rules.map(rule).join("")}    return ${fn.otherwise}\n`)
        .join("\n\n"),
      [`tests/test_${name}.py`]: `from lending.${name} import ${called(cases)}\n${cases.map((test) => `\n\ndef test_${snake(test.name)}():\n    ${body(test)}\n`).join("")}`,
    }),
    nameOf: (test, module) => `tests.test_${module}::test_${snake(test.name)}`,
  };
}

export const pytest = () => project("lending", IN_SANDBOX, '[tool.pytest.ini_options]\npythonpath = ["."]\n');

/** The package is found only through its install, which every copy of the worktree must see as its own. */
export const editableInstall = () =>
  project(
    "src/lending",
    `${IN_SANDBOX} && pip install --no-index --no-build-isolation -e .`,
    '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n',
  );
