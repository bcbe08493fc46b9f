import { groupBy, unique } from "../../core/lists.ts";
import { baseName, folderOf, withoutExtension } from "../paths.ts";
import type { RanTest } from "../runs.ts";
import { familyOf, leafOf, tidy } from "./names.ts";

const TITLE = /(?:\(\s{0,40}|\b(?:it|test|specify|scenario) )(["'`])((?:\\.|(?!\1)[^\\\n]){1,400})\1/g;
const FUNCTION = /\b(?:def|fn|func|fun|void|function|Task) {1,4}(?:\([^()\n]{0,80}\) )?(?:`([^`\n]{1,200})`|(\w+))/g;
const EXPECTED_FAILURE = /\.(?:fails|failing|fail)\(\s{0,40}(["'`])((?:\\.|(?!\1)[^\\\n]){1,400})\1/g;

/** Finds which files hold a report's tests, from the report's own hints or else the test files' text. */
export class Locator {
  readonly texts: ReadonlyMap<string, string>;
  readonly #byStem: Map<string, string[]>;
  readonly #located = new WeakMap<RanTest, string[]>();
  #declared: Map<string, string[]> | undefined;
  #expectedFailures: Map<string, string[]> | undefined;

  /** `texts` holds every file that may have tests in it. */
  constructor(texts: ReadonlyMap<string, string>) {
    this.texts = texts;
    this.#byStem = groupBy(texts.keys(), (path) => withoutExtension(baseName(path)));
  }

  /** More than one where the evidence fits several alike; none where a name is computed. */
  filesOf(test: RanTest): string[] {
    const files = this.#located.get(test) ?? this.#locate(test);
    this.#located.set(test, files);
    return files;
  }

  /** The files that a case stands for as a whole, as when a runner reports that one cannot load. */
  wholeFilesOf({ name, classname }: RanTest): string[] {
    const files = this.#atPath(name);
    return files.length > 0 || classname !== "" ? files : this.#ofModule(name.split("."));
  }

  isWholeFile(test: RanTest): boolean {
    const isGoPackage = test.name === "TestMain" && test.status === "failed";
    return isGoPackage || test.classname === "Test suite failed to run" || this.wholeFilesOf(test).length > 0;
  }

  /** The title as its file spells it. jest-junit and RSpec put the suites' titles before it, with only a space. */
  titleOf(test: RanTest): string | undefined {
    const name = tidy(test.name);
    const words = leafOf(familyOf(name)).split(" ");
    const isJoined = tidy(test.classname) === name || test.file?.endsWith(".rb");
    const endings = isJoined ? words.map((_, start) => words.slice(start).join(" ")) : [words.join(" ")];
    return [name, ...endings].find((title) => this.#declarations().has(title));
  }

  /** The files that seem to hold the test that a flow names, before any run. */
  filesNaming(name: string): string[] {
    const parts = tidy(name).split("::");
    const [first = ""] = parts;
    const named = parts.length > 1 ? [...this.#atPath(first), ...this.#ofClass(first)] : [];
    const last = parts.at(-1) ?? "";
    return named.length > 0 ? named : this.filesOf({ name: last, classname: last, suites: [], status: "passed" });
  }

  declaresTests(path: string): boolean {
    return declaresTests(this.texts.get(path) ?? "");
  }

  /** Vitest, Jest and Playwright report a test that is marked to fail, and does, as passed. */
  expectsFailure(test: RanTest): boolean {
    this.#expectedFailures ??= this.#index((text) => [...text.matchAll(EXPECTED_FAILURE)].map(titleIn));
    if (this.#expectedFailures.size === 0) return false;
    const files = this.#expectedFailures.get(this.titleOf(test) ?? "") ?? [];
    return this.filesOf(test).some((file) => files.includes(file));
  }

  #locate(test: RanTest): string[] {
    const hints = [
      () => this.#atPath(test.file ?? ""),
      () => this.#atPath(test.classname),
      () => this.wholeFilesOf(test),
      () => test.suites.flatMap((suite) => this.#atPath(suite)),
      // node:test gives every case the classname "test".
      () => (test.classname === "test" ? [] : this.#ofClass(test.classname)),
    ];
    const declaring = (): string[] => this.#declarations().get(this.titleOf(test) ?? "") ?? [];
    for (const hint of hints) {
      const files = hint();
      if (files.length === 1) return files;
      if (files.length > 1) return best(files, (file) => Number(declaring().includes(file)));
    }
    const words = new Set([...test.classname.split(/[/:]+/), ...test.name.split("::").slice(0, -1)]);
    const suites = test.suites.map((suite) => this.#declarations().get(tidy(suite)) ?? []);
    return best(declaring(), (file) => {
      const steps = (file.endsWith(".go") ? folderOf(file) : withoutExtension(file)).split("/").filter(Boolean);
      const fit = steps.filter((step) => words.has(step)).length;
      if (file.endsWith(".go")) return fit === steps.length ? fit : -1;
      return (test.classname === "test" ? 0 : fit) + suites.filter((files) => files.includes(file)).length;
    });
  }

  #atPath(reported: string): string[] {
    const path = reported.replaceAll("\\", "/").replace(/^\.\//, "");
    if (this.texts.has(path)) return [path];
    const candidates = this.#byStem.get(withoutExtension(baseName(path))) ?? [];
    return candidates.filter((file) => overlap(file, path));
  }

  /** A dotted class name may go on past its module, into classes within it. */
  #ofClass(classname: string): string[] {
    if (!/^[\w.$\\+-]+$/.test(classname)) return [];
    const steps = classname.split(/[.$\\+]/);
    for (let length = steps.length; length > 0; length--) {
      const files = this.#ofModule(steps.slice(0, length)).filter((file) => !/\.(rs|go)$/.test(file));
      if (files.length > 0) return files;
    }
    return [];
  }

  #ofModule(steps: readonly string[]): string[] {
    const candidates = this.#byStem.get(steps.at(-1) ?? "") ?? [];
    const fitting = candidates.filter((file) => overlap(withoutExtension(file), steps.join("/")));
    return best(fitting, (file) => Number(withoutExtension(file) === steps.join("/")));
  }

  #declarations(): Map<string, string[]> {
    this.#declared ??= this.#index((text) => [
      ...[...text.matchAll(TITLE)].map(titleIn),
      ...[...text.matchAll(FUNCTION)].map(([, quoted, plain]) => quoted ?? plain ?? ""),
    ]);
    return this.#declared;
  }

  #index(namesIn: (text: string) => string[]): Map<string, string[]> {
    const pairs = [...this.texts].flatMap(([path, text]) => unique(namesIn(text)).map((name) => ({ name, path })));
    const groups = groupBy(pairs, ({ name }) => name);
    return new Map([...groups].map(([name, group]) => [name, group.map(({ path }) => path)]));
  }
}

export function declaresTests(text: string): boolean {
  return /(?<![.\w])(?:test|it|describe|suite)(?:\.\w+)?[( ]\s{0,40}["'`[]|\bdef test|\bfunc Test|@\w*Test\b|#\[[\w:]*test\b/.test(
    text,
  );
}

export function hasInlineTests(text: string): boolean {
  return /#\[(?:cfg\((?:all\()?test|[\w:]*test\b)|import\.meta\.vitest/.test(text);
}

function titleIn([, , title = ""]: RegExpMatchArray): string {
  return tidy(title.replace(/\\(.)/g, "$1"));
}

/** Whether one path is the end of the other: reports give them from a package's folder, or from the disk's root. */
function overlap(one: string, other: string): boolean {
  return `/${one}`.endsWith(`/${other}`) || other.endsWith(`/${one}`);
}

function best(files: readonly string[], score: (file: string) => number): string[] {
  if (files.length < 2) return [...files];
  const groups = groupBy(files, score);
  return groups.get(Math.max(...groups.keys())) ?? [];
}
