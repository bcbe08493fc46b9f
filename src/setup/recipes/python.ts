import { unique } from "../../core/lists.ts";
import { shellQuote } from "../../sandbox/runner.ts";
import { dataIn, keysAt, type Project, valueAt } from "../project.ts";
import { chain, type Ecosystem, formatOnly, type Hints, plainCalls, type TestPlan, words } from "./recipe.ts";
import { uses, versionOf } from "./toolchains.ts";

interface Manager {
  name: string;
  setups: string[];
  install: string;
  python: string;
}

const FOR_TESTS = /^(tests?|testing|dev|develop|development)$/;
const REQUIREMENTS =
  /^(requirements([-_/](dev|tests?|testing|base))?|(dev|tests?)[-_]requirements|tests\/requirements)\.txt$/;
const SETTINGS = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", ".coveragerc"];
const RUN = /^(?:(?:uv|poetry) run (?:--[\w-]+ )*)?(?:python3? -m )?/;
const PYTEST = new RegExp(`${RUN.source}pytest\\b`);
const CHECKER = new RegExp(
  `${RUN.source}(ruff check|ruff format .*--check|flake8|mypy|pylint|(black|isort) .*--check)`,
);
const [JUNIT, COVERAGE] = ["junit-pytest.xml", "coverage.xml"];

export const python: Ecosystem = {
  manifest:
    /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w-]*\.txt|manage\.py|pytest\.ini|tox\.ini|conftest\.py|test_\w+\.py)$/,
  recipe(project, hints) {
    const pyproject = dataIn(project, "pyproject.toml");
    const requirements = project.files.filter((file) => REQUIREMENTS.test(file));
    const settings = [...SETTINGS, ...requirements].map((file) => project.text(file)).join("\n");
    const django = /DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)/.exec(project.text("manage.py"))?.[1];
    const manager = managerOf(project, pyproject, requirements);
    const module = (command: string): string => `${manager.python} -m ${command}`;
    const usesRuff = valueAt(pyproject, "tool", "ruff") !== undefined || project.has("ruff.toml");
    const checks = plainCalls(hints, CHECKER).map((command) => command.replace(RUN, ""));
    const formatter = valueAt(pyproject, "tool", "black")
      ? "black -q"
      : /ruff format/.test(checks.join()) && "ruff format";
    const tool = manager.name === "pip" ? [] : [`- run: python -m pip install ${manager.name}`];
    return {
      kind: `${django ? "Django" : "Python"} with ${manager.name} and pytest`,
      setups: manager.setups,
      lints: (checks.length === 0 && usesRuff ? ["ruff check ."] : checks)
        .filter((check) => !check.includes("--fix"))
        .map(module),
      tests: [
        ...pytestPlans(manager, settings, django, hints),
        ...(django ? [{ test: `${manager.python} manage.py test` }] : []),
      ],
      e2e: hints.e2e && PYTEST.test(hints.e2e) ? [module(`${hints.e2e.replace(RUN, "")} --junitxml=${JUNIT}`)] : [],
      format: formatter ? formatOnly("py", module(formatter)) : undefined,
      code: /\.py$/,
      litter: [".venv/", "__pycache__/", ".coverage"],
      toolchain: [uses("python", { "python-version": versionOf("python", project, hints.ci) ?? "3.13" }), ...tool],
    };
  },
};

function managerOf(project: Project, pyproject: unknown, requirements: readonly string[]): Manager {
  const named = (...keys: string[]): string[] => keysAt(pyproject, ...keys).filter((name) => FOR_TESTS.test(name));
  const [extras, groups] = [named("project", "optional-dependencies"), named("dependency-groups")];
  if (project.has("uv.lock") || valueAt(pyproject, "tool", "uv")) {
    const sync = words(
      "uv sync",
      project.has("uv.lock") && "--frozen",
      valueAt(pyproject, "tool", "uv", "workspace") !== undefined && "--all-packages",
      ...extras.map((extra) => `--extra ${extra}`),
      ...groups.map((group) => `--group ${group}`),
    );
    return { name: "uv", setups: [sync], install: "uv pip install", python: "uv run --no-sync python" };
  }
  if (project.has("poetry.lock") || valueAt(pyproject, "tool", "poetry")) {
    const install = words("poetry install", ...extras.map((extra) => `--extras ${extra}`));
    return {
      name: "poetry",
      setups: [install, `${install} --no-root`],
      install: "poetry run pip install",
      python: "poetry run python",
    };
  }
  const install = ".venv/bin/pip install";
  const older = /extras_require[\s\S]{0,2000}?["'\s](tests?|testing|dev)["']?\s*[:=]/.exec(
    project.text("setup.cfg") + project.text("setup.py"),
  )?.[1];
  const wanted = [...extras, ...(older ? [older] : [])];
  const isPackage = project.has("setup.py") || ["project", "build-system"].some((key) => valueAt(pyproject, key));
  const itself = isPackage && `-e ${shellQuote(wanted.length > 0 ? `.[${wanted.join(",")}]` : ".")}`;
  const listed = [...requirements.map((file) => `-r ${file}`), ...groups.map((group) => `--group ${group}`)];
  // Older pips lack --group.
  const upgrade = groups.length > 0 && `${install} --upgrade pip`;
  const setups = [
    chain("python3 -m venv .venv", upgrade, words(install, itself, ...listed, "pytest")),
    chain("python3 -m venv .venv", upgrade, words(install, ...listed, "pytest")),
    // For a machine that reaches no index, and has the packages already.
    chain("python3 -m venv --system-site-packages .venv", `${install} pytest`),
  ];
  return { name: "pip", setups: unique(setups), install, python: ".venv/bin/python" };
}

function pytestPlans(manager: Manager, settings: string, django: string | undefined, hints: Hints): TestPlan[] {
  const given = plainCalls(hints, PYTEST)[0]
    ?.replace(PYTEST, "")
    .replace(/ --(cov|junit-?xml)[\w-]*([= ](?!-)\S+)?/g, "")
    .trim();
  const isDjangoNew = django !== undefined && !settings.includes("DJANGO_SETTINGS_MODULE");
  const forDjango = isDjangoNew && `--ds=${django} -o 'python_files=tests.py test_*.py *_tests.py'`;
  const scope = /addopts[^[]{0,20}\[?[^\]]{0,500}--cov\b/.test(settings)
    ? ""
    : /\[(tool\.coverage\.|coverage:)?run\][^[]{0,500}source/.test(settings)
      ? "--cov"
      : "--cov=.";
  const plan = (coverage: string | undefined): TestPlan => {
    const flags = words(forDjango, `--junitxml=${JUNIT}`, coverage && words(scope, `--cov-report=xml:${coverage}`));
    const needed = [manager.name !== "pip" && "pytest", coverage && "pytest-cov", django && "pytest-django"];
    // tox.ini and unused extras can name a package that set-up never installs, so each is asked for anyway.
    const name = words(...needed);
    return {
      test: words(manager.python, "-m pytest", given, flags),
      testFiles: words(manager.python, "-m pytest", flags, coverage && "--cov-fail-under=0", "{files}"),
      junit: JUNIT,
      coverage,
      reporter: name ? { name: name.replaceAll(" ", ", "), setup: `${manager.install} ${name}` } : undefined,
    };
  };
  return [plan(COVERAGE), plan(undefined)];
}
