import { expect, it } from "vitest";
import { setupCode } from "../../src/gate/judging/setup-py.ts";

const BASE = `from setuptools import setup

setup(
    name="shop",  # on the index
    version="1.0",
    packages=find_packages(),
)
`;

it.each([
  ['"1.0"', '"1.1"', false],
  ["import setup\n", "import setup  # type: ignore\n\n", false],
  ['"1.0",', `"1.0", package_data={"shop": ["py.typed"]},\n    classifiers=[\n "A (b)", '#c',\n],`, false],
  [/\n/g, "\r\n", false],
  ['"1.0"', 'os.system("x")', true],
  ['"1.0"', 'f"{run()}"', true],
  ['"1.0"', '["#", run()]', true],
  ['"1.0",', '"1.0", entry_points={"pytest11": ["a = b"]},', true],
  ['"1.0",', '"1.0", setup_requires=["a"],', true],
  ["\nsetup(", "\nimport other\nsetup(", true],
  ["from", "# coding: utf-7\nfrom", true],
])("in setup.py, %s to %j changes what runs: %s", (old, edit, changes) => {
  expect(setupCode(BASE.replace(old, edit)) !== setupCode(BASE)).toBe(changes);
});
