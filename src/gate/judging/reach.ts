import { posix } from "node:path";
import { normalise } from "../../core/text.ts";
import { baseName, type Classifier, folderOf, isCode, isFixture } from "../paths.ts";
import { declaresTests } from "../tests/locate.ts";
import { recipesFor } from "./make.ts";
import { readManifest, type Settings } from "./tools.ts";

/** A file, or a piece of one, that has a say in the verdict. */
export interface Part {
  file: string;
  /** Names it for people, and is its key. */
  label: string;
  content: string;
  /** Its path says source, so it is a script only if nothing imports it. */
  doubtful?: boolean;
}

interface Tree {
  files: ReadonlySet<string>;
  /** The texts read so far. */
  texts: ReadonlyMap<string, string>;
}

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|turbo|nx|lerna|npm-run-all2?|run-[sp]|concurrently|composer|--run)$/;
const OTHER_PACKAGES = /^(-r|-w|-ws|-F|-C|--(recursive|workspaces?|filter|prefix|dir|cwd)|workspaces?|turbo|nx|lerna)$/;
const INSTALL = /^(install|ci|i|rebuild)$/;
const INSTALL_HOOKS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const SETTINGS_FLAG =
  /^(-c|-p|-f|-s|--?[\w-]*(config|rcfile|settings|project|env-file|ignore-path|options)[\w-]*|source|\.)$/;
const TASK_FILES = new Map([
  ["make", /^(GNUm|M|m)akefile$/],
  ["just", /^\.?[jJ]ustfile$/],
  ["task", /^Taskfile\.ya?ml$/],
]);
/** In a tool's settings, a key whose value is run or obeyed. Other values may name files only to include or skip them. */
const HOOK =
  /(setup|teardown|report|plugin|extends|import|require|preset|transform|environment|runner|resolver|sequencer|processor|exec|command|opts)\w{0,30}["']?[\s:=(>]{1,40}(?=(\[[^\]]{0,2000}|.{0,500}))/gi;
const SETTINGS_FILE = /\.(jsonc?|json5|ya?ml|toml|ini|cfg|conf|xml|properties|env)$|(^|\/)(\.[^/]+|[^./]+)$/;
const SHELL_SCRIPT = /\.(sh|bash|zsh|ps1|bat|cmd|mk|pl)$|(^|\/)[^./]+$/;
const ENDINGS = ["", ".js", ".mjs", ".cjs", ".ts", ".py", "/index.js", "/__main__.py", "/main.go"];
const ENTRY_POINT = /^(index|main|app|server|cli|__main__)\./;

/**
 * Follows commands through package scripts, Makefiles and script files to all that they run, and to the settings
 * of the tools that they name. A file whose text is not yet in the tree is listed in `unread`: read it and ask again.
 */
export class Reach {
  readonly parts = new Map<string, Part>();
  readonly unread = new Set<string>();
  readonly #words = new Set<string>();
  readonly #tree: Tree;
  readonly #paths: Classifier;

  constructor(commands: readonly string[], settings: readonly Settings[], tree: Tree, paths: Classifier) {
    this.#tree = tree;
    this.#paths = paths;
    for (const command of commands) this.#follow(command, [""]);
    const words = [...this.#words];
    for (const { file: pattern, extract } of settings.filter(({ tool }) => words.some((word) => tool.test(word)))) {
      for (const file of this.#filesLike((path) => pattern.test(path))) {
        const text = this.#read(file);
        const content = extract ? extract(text) : text;
        if (content === "") continue;
        const earlier = this.parts.get(file)?.content ?? "";
        this.parts.set(file, { file, label: file, content: earlier + content });
        for (const [, key, value = ""] of content.matchAll(HOOK)) {
          for (const word of wordsOf(value)) this.#visit(word, [folderOf(file), ""], key === "extends");
        }
      }
    }
  }

  #follow(script: string, from: readonly string[]): void {
    const folders = [...from];
    for (const step of script.replaceAll("\\\n", " ").split(/\n|&&|\|\||[;|]/)) {
      if (/^\s*(#|\/\/|\*|echo [^>`$]*$)/.test(step)) continue;
      const words = wordsOf(step);
      words.forEach((word, index) => {
        const before = words[index - 1] ?? "";
        if (/^(cd|pushd|-C|--prefix|--dir|--cwd)$/.test(before)) folders.push(inside(from[0] ?? "", word));
        this.#words.add(baseName(word));
        const isModule = before === "-m";
        const written = isModule ? `./${word.replaceAll(".", "/")}` : before === "node" ? `./${word}` : word;
        this.#visit(written, folders, SETTINGS_FLAG.test(before));
        const taskFile = TASK_FILES.get(word.toLowerCase());
        if (taskFile) this.#followTasks(taskFile, words.slice(index + 1), folders);
      });
      if (words.some((word) => PACKAGE_MANAGER.test(baseName(word)))) this.#followPackageScripts(words, folders);
    }
  }

  #followPackageScripts(words: readonly string[], folders: readonly string[]): void {
    const installs = words.some((word) => INSTALL.test(word)) || /^yarn( -|$)/.test(words.join(" "));
    const names = words.map((word) => (word === "t" ? "test" : word.replace(/^(npm|pnpm|yarn):/, "")));
    const everywhere = installs || words.some((word) => OTHER_PACKAGES.test(word));
    const hooks = installs && !words.includes("--ignore-scripts") ? INSTALL_HOOKS : [];
    const called = words.includes("run") ? names : names.filter((name) => !INSTALL.test(name));
    const exact = new Set([...hooks, ...called.flatMap((name) => [name, `pre${name}`, `post${name}`])]);
    const prefixes = names.flatMap((name) => /^([\w-]+:)\*+$/.exec(name)?.[1] ?? []);
    const isRun = (script: string): boolean =>
      exact.has(script) || prefixes.some((prefix) => script.startsWith(prefix));
    const manifests = this.#filesLike((path) => /(^|\/)(package|composer)\.json$/.test(path));
    for (const file of manifests.filter((path) => everywhere || folders.includes(folderOf(path)))) {
      for (const [name, script] of Object.entries(readManifest(this.#read(file)).scripts ?? {})) {
        const label = `the \`${name}\` script in ${file}`;
        if (isRun(name) && this.#add({ file, label, content: String(script) }))
          this.#follow(String(script), [folderOf(file)]);
      }
    }
  }

  #followTasks(name: RegExp, goals: readonly string[], folders: readonly string[]): void {
    const isNear = (path: string): boolean => [...folders, ...goals].includes(folderOf(path));
    for (const file of this.#filesLike((path) => name.test(baseName(path)) && isNear(path))) {
      const text = this.#read(file);
      const content = file.includes("Taskfile") ? text : recipesFor(text, goals);
      const label = `\`${goals.join(" ") || "the default goal"}\` in ${file}`;
      if (this.#add({ file, label, content })) this.#follow(content, [folderOf(file)]);
    }
  }

  #visit(word: string, folders: readonly string[], isSettings: boolean): void {
    // A bare word is a subcommand or a folder far more often than a file.
    const endings = word.includes("/") ? ENDINGS : [""];
    const written = word.replace(/^(\$\{?\w+\}?|<rootDir>)?\//, "");
    const file = folders
      .flatMap((folder) => endings.map((ending) => inside(folder, written + ending)))
      .find((path) => this.#tree.files.has(path));
    if (!file || isFixture(file)) return;
    const role = this.#paths.roleOf(file);
    if (role === "test" || role === "manifest" || role === "generated") return;
    const looksLikeProduct = role === "source" || (role === "other" && isCode(file));
    if (looksLikeProduct && !this.#mayBeScript(file)) return;
    const isProgram = isCode(file) || SHELL_SCRIPT.test(file);
    if (!isProgram && !(isSettings && SETTINGS_FILE.test(file))) return;
    const content = this.#read(file);
    if (role === "support" && declaresTests(content)) return;
    if (!isSettings && !baseName(file).includes(".") && !content.startsWith("#!")) return;
    const isNew = this.#add({ file, label: file, content, doubtful: role === "source" });
    // What a hook among the tests imports from there is the tests' own.
    if (isNew && isProgram && !(role === "support" && isCode(file)))
      this.#follow(content, [...folders, folderOf(file)]);
  }

  #mayBeScript(file: string): boolean {
    if (ENTRY_POINT.test(baseName(file)) || (this.#paths.isStated(file) && this.#paths.isSource(file))) return false;
    const folder = folderOf(file).replace(/(^|\/)bin$/, "");
    return folder === "" || this.#tree.files.has(`${folder}/package.json`);
  }

  #add(part: Part): boolean {
    if (this.parts.has(part.label)) return false;
    this.parts.set(part.label, part);
    return true;
  }

  #filesLike(accepts: (path: string) => boolean): string[] {
    return [...this.#tree.files].filter(
      (path) => accepts(path) && !isFixture(path) && !/(^|\/)(node_modules|vendor)\//.test(path),
    );
  }

  #read(file: string): string {
    const text = this.#tree.texts.get(file);
    if (text === undefined) this.unread.add(file);
    return normalise(text ?? "");
  }
}

function wordsOf(text: string): string[] {
  return text
    .split(/[\s"'`=,()[\]&]+/)
    .flatMap((word) => (word && word.length < 300 ? [word.replace(/^[@+]/, "")] : []));
}

function inside(folder: string, path: string): string {
  return posix.join(folder, path).replace(/^\.\/?$|\/$/, "");
}
