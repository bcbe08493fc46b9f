import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { messageOf, PdlcError } from "../core/errors.ts";
import { normalise } from "../core/text.ts";
import { baseName } from "../gate/paths.ts";

/** What init knows of a repository, or of one folder in it. */
export interface Project {
  /** The folder, or "" at the top. Every other path is relative to it. */
  folder: string;
  files: readonly string[];
  has(file: string): boolean;
  /** Empty for a file that is absent, or that `isTelling` did not ask for. */
  text(file: string): string;
}

const TELLING_NAME =
  /^(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|(tox|pytest)\.ini|\.coveragerc|manage\.py|.*requirements.*\.txt|go\.(mod|work)|Cargo\.toml|nextest\.toml|rust-toolchain(\.toml)?|pom\.xml|build\.gradle(\.kts)?|Makefile|\.nvmrc|\.(node|python|java)-version|\.gitignore|test-commands\.ya?ml|e2e-flow-map\.ya?ml)$/;

/** Whether init reads the file's text. */
export function isTelling(file: string): boolean {
  return isWorkflow(file) || TELLING_NAME.test(baseName(file)) || /(^|\/)requirements\/[^/]+\.txt$/.test(file);
}

export function isWorkflow(file: string): boolean {
  return /^\.github\/workflows\/[^/]+\.ya?ml$/.test(file);
}

export function projectOf(files: readonly string[], texts: ReadonlyMap<string, string>): Project {
  const present = new Set(files);
  return { folder: "", files, has: (file) => present.has(file), text: (file) => normalise(texts.get(file) ?? "") };
}

export function inFolder(project: Project, folder: string): Project {
  if (folder === "") return project;
  const prefix = `${folder}/`;
  return {
    folder: pathIn(project, folder),
    files: project.files.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length)),
    has: (file) => project.has(prefix + file),
    text: (file) => project.text(prefix + file),
  };
}

/** A file's path from the repository's top. */
export function pathIn({ folder }: { folder: string }, file: string): string {
  return folder ? `${folder}/${file}` : file;
}

/** A JSON, TOML or YAML file's contents, unchecked. An absent file is an empty object. */
export function dataIn(project: Project, file: string): unknown {
  const text = project.text(file);
  if (text.trim() === "") return {};
  try {
    if (file.endsWith(".json")) return JSON.parse(text);
    return file.endsWith(".toml") ? parseToml(text) : parseYaml(text, { logLevel: "error" });
  } catch (error) {
    const [said] = messageOf(error).split("\n");
    throw new PdlcError(`${pathIn(project, file)} cannot be read: ${said}`, "Correct it, and run this again.");
  }
}

/** The value at some keys in unchecked data. */
export function valueAt(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => Object.getOwnPropertyDescriptor(value ?? {}, key)?.value, data);
}

export function entriesAt(data: unknown, ...keys: string[]): [string, unknown][] {
  const value = valueAt(data, ...keys);
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

export function keysAt(data: unknown, ...keys: string[]): string[] {
  return entriesAt(data, ...keys).map(([key]) => key);
}

/** One text or a list of them, as a list. */
export function textsAt(data: unknown, ...keys: string[]): string[] {
  return [valueAt(data, ...keys)].flat().filter((value) => typeof value === "string");
}
