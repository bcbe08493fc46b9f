import { type Project, textsAt } from "../project.ts";
import { chain, unlessPresent } from "./recipe.ts";

export interface Manager {
  name: string;
  setups: string[];
  /** Starts a program of the project's dependencies. */
  exec: string;
  node: string;
  /** Adds a development dependency to the top package. */
  add: string;
  /** Runs a script, with more arguments. */
  run(script: string, extra?: string): string;
  /** Runs a script in each package of a workspace that has it, where the manager can. */
  runInAll?(script: string, extra?: string): string;
}

export function managerOf(project: Project, manifest: unknown, isWorkspace: boolean): Manager {
  const [, named, version] = /^(\w+)@(\d[\w.-]*)/.exec(textsAt(manifest, "packageManager")[0] ?? "") ?? [];
  const byFiles =
    project.has("pnpm-lock.yaml") || project.has("pnpm-workspace.yaml") ? "pnpm" : project.has("yarn.lock") && "yarn";
  const name = named ?? byFiles;
  if (name === "pnpm") return pnpm(project, version ?? "10", isWorkspace);
  return name === "yarn" ? yarn(project, version, isWorkspace) : npm(project);
}

function npm(project: Project): Manager {
  const isLocked = project.has("package-lock.json") || project.has("npm-shrinkwrap.json");
  const passing = (extra: string | undefined): string => (extra ? ` -- ${extra}` : "");
  return {
    name: "npm",
    setups: [...(isLocked ? ["npm ci"] : []), "npm install --no-package-lock"],
    exec: "npx",
    node: "node",
    add: "npm install --save-dev",
    run: (script, extra) => `npm ${script === "test" ? "test" : `run ${script}`}${passing(extra)}`,
    runInAll: (script, extra) => `npm run ${script} --workspaces --if-present${passing(extra)}`,
  };
}

function pnpm(project: Project, version: string, isWorkspace: boolean): Manager {
  const tool = unlessPresent("pnpm", `npm install -g pnpm@${version}`);
  const installs = [...(project.has("pnpm-lock.yaml") ? ["--frozen-lockfile"] : []), "--no-lockfile"];
  return {
    name: "pnpm",
    setups: installs.map((flag) => chain(tool, `pnpm install ${flag}`)),
    exec: "pnpm exec",
    node: "node",
    add: `pnpm add -D${isWorkspace ? " -w" : ""}`,
    run: direct("pnpm run"),
    runInAll: direct("pnpm -r --no-bail run"),
  };
}

function yarn(project: Project, version: string | undefined, isWorkspace: boolean): Manager {
  const isClassic = version ? version.startsWith("1.") : !project.has(".yarnrc.yml");
  const tool = isClassic || !version ? unlessPresent("yarn", "npm install -g yarn@1") : "corepack enable";
  return {
    name: "yarn",
    setups: [chain(tool, `yarn install ${isClassic ? "--frozen-lockfile" : "--immutable"}`)],
    exec: "yarn",
    node: isClassic ? "node" : "yarn node",
    add: `yarn add -D${isClassic && isWorkspace ? " -W" : ""}`,
    run: direct("yarn run"),
  };
}

function direct(start: string): Manager["run"] {
  return (script, extra) => `${start} ${script}${extra ? ` ${extra}` : ""}`;
}
