import { unique } from "../../core/lists.ts";
import { baseName, folderOf } from "../../gate/paths.ts";
import type { Ci } from "../ci.ts";
import type { Imported } from "../imports.ts";
import { inFolder, type Project } from "../project.ts";
import { go } from "./go.ts";
import { gradle, maven } from "./jvm.ts";
import { node } from "./node.ts";
import { python } from "./python.ts";
import type { Ecosystem, Recipe } from "./recipe.ts";
import { rust } from "./rust.ts";

const BESIDE_THE_PRODUCT =
  /(^|\/)(\.[^/]+|docs?|website|examples?|samples?|demos?|tests?|e2e|fixtures?|testdata|bench\w*|fuzz|scripts?|tools|vendor|third[-_]party|templates?)(\/|$)/;
const DEEPEST = 2;

/** A recipe for each part of the repository that has tests. Where none has, for each that there is. */
export function findRecipes(project: Project, ci: Ci, imported: Imported): Recipe[] {
  const ecosystems = [node, python, go, rust, maven, ...(project.has("pom.xml") ? [] : [gradle])];
  const found = ecosystems.flatMap((ecosystem) =>
    foldersOf(project, ecosystem).flatMap((folder) => {
      const part = inFolder(project, folder);
      const hints = folder === "" ? { ci, unit: imported.unit, e2e: imported.e2e } : { ci: { ...ci, commands: [] } };
      const recipe = { ...ecosystem.recipe(part, hints), folder };
      const code = part.files.filter((file) => recipe.code.test(file));
      const hasTests = recipe.tests.length > 0 && code.some((file) => /test|spec|\.rs$/i.test(file));
      return [{ recipe, hasTests }];
    }),
  );
  const tested = found.filter(({ hasTests }) => hasTests);
  const recipes = (tested.length > 0 ? tested : found).map(({ recipe }) => recipe);
  const written = imported.unit ?? (/^test *:/m.test(project.text("Makefile")) ? "make test" : undefined);
  if (recipes.length === 0 && written) {
    recipes.push({
      kind: "A project with its own test command",
      folder: "",
      setups: [],
      lints: [],
      tests: [],
      code: /./,
      litter: [],
      toolchain: [],
    });
  }
  return recipes.map((recipe, index) => {
    if (index > 0 || recipe.folder !== "") return recipe;
    const isNew = written !== undefined && !recipe.tests.some(({ test }) => test === written);
    return {
      ...recipe,
      tests: [...recipe.tests, ...(isNew ? [{ test: written }] : [])],
      lints: imported.lint ? [imported.lint] : recipe.lints,
      e2e: unique([...(recipe.e2e ?? []), ...(imported.e2e ? [imported.e2e] : [])]),
    };
  });
}

/** The folders that hold the ecosystem's manifest, less those inside another: a workspace's top speaks for them. */
function foldersOf(project: Project, { manifest }: Ecosystem): string[] {
  const folders = unique(project.files.filter((file) => manifest.test(baseName(file))).map(folderOf));
  if (folders.includes("")) return [""];
  const near = folders.filter((folder) => folder.split("/").length <= DEEPEST && !BESIDE_THE_PRODUCT.test(folder));
  if (near.length === 0 && folders.some((folder) => /^tests?$/.test(folder)) && manifest.test("conftest.py"))
    return [""];
  const isNear = new Set(near);
  return near.filter((folder) => !isNear.has(folderOf(folder)));
}
