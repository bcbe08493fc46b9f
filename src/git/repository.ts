import { mkdirSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import { sum, unique } from "../core/lists.ts";
import { Git, GitError, type GitOptions } from "./git.ts";
import type { History } from "./history.ts";
import { Objects } from "./objects.ts";
import { type FoundLine, searchLines } from "./search.ts";
import { entriesAt, readTree, type TreeEdit, treeWith } from "./trees.ts";

/** New contents by path; null deletes the file. */
export type FileEdits = Record<string, string | null>;

export interface ChangedFile {
  path: string;
  status: "added" | "modified" | "deleted";
}

type MergeResult = { tree: string; conflicts: string[] };

const [NAME, EMAIL] = ["pdlc", "pdlc@users.noreply.invalid"];
const IDENTITY = {
  GIT_AUTHOR_NAME: NAME,
  GIT_AUTHOR_EMAIL: EMAIL,
  GIT_COMMITTER_NAME: NAME,
  GIT_COMMITTER_EMAIL: EMAIL,
};
const SCRIPT = "100755";
const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted" };

/** Reads and writes a repository's objects. It touches no checkout, no index of the user's and no branch. */
export class Repository {
  readonly gitDir: string;
  readonly git: Git;
  /** Set where only recent commits are fetched at first. */
  history: History | undefined;
  /** Commits that were made or found here, which nobody need look for again. */
  readonly #present = new Set<string>();
  readonly #objects: Objects;
  /** Of the commits that were made here. */
  readonly #parents = new Map<string, string[]>();

  constructor(gitDir: string) {
    this.gitDir = gitDir;
    this.git = new Git(gitDir, { GIT_DIR: gitDir, ...IDENTITY });
    this.#objects = new Objects(this.git, this.objectsDir);
  }

  /** A new bare repository. With `borrowFrom`, it sees that one's objects, and that one sees none of its own. */
  static create(gitDir: string, borrowFrom?: Repository): Repository {
    mkdirSync(path.join(gitDir, "objects/info"), { recursive: true });
    mkdirSync(path.join(gitDir, "refs"), { recursive: true });
    writeFileSync(path.join(gitDir, "HEAD"), "ref: refs/heads/main\n");
    if (borrowFrom) writeFileSync(path.join(gitDir, "objects/info/alternates"), `${borrowFrom.objectsDir}\n`);
    return new Repository(gitDir);
  }

  get objectsDir(): string {
    return path.join(this.gitDir, "objects");
  }

  /** Its own folder of objects, and those that it borrows from. */
  async objectFolders(): Promise<string[]> {
    const folders = new Set([this.objectsDir]);
    for (const folder of folders) {
      const alternates = await readFile(path.join(folder, "info/alternates"), "utf8").catch(() => "");
      for (const line of alternates.match(/^[^#\n].*/gm) ?? []) folders.add(path.resolve(folder, line));
    }
    return [...folders];
  }

  /** Whether the object with this id is here. */
  async has(id: string): Promise<boolean> {
    if (this.#present.has(id)) return true;
    const found = await this.#objects.read(id);
    if (found?.type === "commit") this.#present.add(found.id);
    return found !== undefined;
  }

  /** The commit that a name stands for, if there is one. */
  async resolve(name: string): Promise<string | undefined> {
    if (this.#present.has(name)) return name;
    const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
    return (await this.git.text(args, { answers: [1] })) || undefined;
  }

  async treeOf(commit: string): Promise<string> {
    return (await readTree(this.#objects, commit)).id;
  }

  async mergeBase(one: string, other: string): Promise<string> {
    if (this.#wasMadeOn(other, one)) return one;
    await this.history?.join(one, other);
    const base = await this.git.text(["merge-base", one, other], { answers: [1], ...fixedBy(one, other) });
    if (base) return base;
    throw new PdlcError(
      "The change and its base have no commit in common.",
      "If this is a shallow clone, run `git fetch --unshallow`; otherwise rebase the change onto its base.",
    );
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    if (this.#wasMadeOn(commit, ancestor)) return true;
    await this.history?.join(commit, ancestor);
    return (await this.git.run(["merge-base", "--is-ancestor", ancestor, commit], { answers: [1] })).code === 0;
  }

  /** When a file last changed, in milliseconds. The oldest commit of a cut history seems to add every file. */
  async lastChanged(commit: string, file: string): Promise<number> {
    const last = (format: string): Promise<string> =>
      this.git.text(["log", "-1", `--format=${format}`, commit, "--", file]);
    await this.history?.deepenUntil(async () => !(await this.history?.isCutAt([await last("%H")])));
    return Number(await last("%ct")) * 1000;
  }

  /** Every file of a commit or tree, or those under some paths. */
  listFiles(treeish: string, under: readonly string[] = []): Promise<string[]> {
    return this.git.list(
      ["ls-tree", "-r", "-z", "--name-only", "--full-tree", treeish, "--", ...under],
      fixedBy(treeish),
    );
  }

  /** The bytes in each of `files` that is a plain file, without reading any. */
  async sizesOf(treeish: string, files: readonly string[]): Promise<Map<string, number>> {
    if (files.length === 0) return new Map();
    const rows = await this.git.list(["ls-tree", "-l", "-z", "--full-tree", treeish, "--", ...files], fixedBy(treeish));
    return new Map(
      rows.flatMap((row) => {
        const [, size, file] = /^100\d+ blob \w+ +(\d+)\t(.+)$/s.exec(row) ?? [];
        return file ? [[file, Number(size)]] : [];
      }),
    );
  }

  /** The text of those of `files` that exist. */
  async readFiles(treeish: string, files: readonly string[]): Promise<Map<string, string>> {
    const wanted = files.filter((file) => !/^\.{0,2}\//.test(file));
    const found = await Promise.all(wanted.map((file) => this.#objects.read(`${treeish}:${file}`)));
    return new Map(
      wanted.flatMap((file, index) => (found[index]?.type === "blob" ? [[file, found[index].content.toString()]] : [])),
    );
  }

  async readFile(treeish: string, file: string): Promise<string | undefined> {
    return (await this.readFiles(treeish, [file])).get(file);
  }

  /** The lines of a commit or tree that hold one of `words`. */
  search(treeish: string, words: readonly string[]): Promise<FoundLine[]> {
    return searchLines(this.git, words, treeish, fixedBy(treeish));
  }

  /** A renamed file counts as one deleted and one added. */
  async changedFiles(from: string, to: string): Promise<ChangedFile[]> {
    const fields = await this.git.list(
      ["diff-tree", "-r", "-z", "--name-status", "--no-renames", from, to],
      fixedBy(from, to),
    );
    return fields.flatMap((letter, index) =>
      index % 2 === 0 ? [{ path: fields[index + 1] ?? "", status: STATUSES[letter] ?? "modified" }] : [],
    );
  }

  /** Lines added and removed. */
  async changedLines(from: string, to: string): Promise<number> {
    const totals = await this.git.text(["diff-tree", "-r", "--shortstat", "--no-ext-diff", "--no-textconv", from, to]);
    return sum((totals.match(/\d+(?= insertion| deletion)/g) ?? []).map(Number));
  }

  /** Raw records and then a unified diff, with renames found. `asText` shows even what git takes for binary. */
  diff(
    from: string,
    to: string,
    { context = 3, files = [] as readonly string[], asText = false } = {},
  ): Promise<string> {
    const args = ["diff-tree", "-r", "-z", "-M", "--raw", "-p", "--no-ext-diff", "--no-textconv", `-U${context}`];
    return this.git.text([...args, ...(asText ? ["--text"] : []), from, to, "--", ...files], fixedBy(from, to));
  }

  /** The tree of `treeish` (or an empty one) with some files written or deleted. */
  async editTree(treeish: string | undefined, edits: FileEdits): Promise<string> {
    const before = new Map(treeish ? await entriesAt(this.#objects, treeish, Object.keys(edits)) : []);
    const entries: TreeEdit[] = [];
    for (const [file, text] of Object.entries(edits)) {
      const mode = before.get(file)?.mode === SCRIPT ? SCRIPT : "100644";
      entries.push([
        file,
        text === null ? undefined : { mode, id: await this.#objects.write("blob", Buffer.from(text)) },
      ]);
    }
    return treeWith(this.#objects, treeish, entries);
  }

  /** The tree of `treeish` with `files` as they are in `source`, absent ones included. */
  async graftTree(treeish: string, source: string, files: readonly string[]): Promise<string> {
    return treeWith(this.#objects, treeish, await entriesAt(this.#objects, source, files));
  }

  async commit(tree: string, parents: readonly string[], message: string): Promise<string> {
    const [treeId, ...found] = await Promise.all([this.treeOf(tree), ...parents.map((one) => this.#commitId(one))]);
    const ids = unique(found);
    const stamp = `${NAME} <${EMAIL}> ${Math.floor(Date.now() / 1000)} +0000`;
    const header = [`tree ${treeId}`, ...ids.map((id) => `parent ${id}`), `author ${stamp}`, `committer ${stamp}`];
    const text = `${header.join("\n")}\n\n${message.replaceAll("\0", "")}`;
    const commit = await this.#objects.write("commit", Buffer.from(text));
    this.#present.add(commit);
    this.#parents.set(commit, ids);
    return commit;
  }

  async commitEdits(parent: string, edits: FileEdits, message: string): Promise<string> {
    return this.commit(await this.editTree(parent, edits), [parent], message);
  }

  /** Merges two commits in memory. Conflicted files hold git's markers. */
  async merge(ours: string, theirs: string): Promise<MergeResult> {
    await this.history?.join(ours, theirs);
    const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
    const [tree, ...conflicts] = await this.git.list(args, { answers: [1] });
    if (!tree) throw new GitError(args, `${ours} and ${theirs} cannot be merged`);
    return { tree, conflicts };
  }

  /** Whether commits that were made here lead back to `ancestor`, which git then need not be asked. */
  #wasMadeOn(commit: string, ancestor: string): boolean {
    const known = new Set(this.#parents.get(commit));
    for (const one of known) for (const parent of this.#parents.get(one) ?? []) known.add(parent);
    return known.has(ancestor);
  }

  async #commitId(name: string): Promise<string> {
    const found = await this.#objects.read(`${name}^{commit}`);
    if (!found) throw new GitError(["cat-file"], `not a commit: ${name}`);
    return found.id;
  }
}

/** A name can move, but what is asked of ids alone always has the same answer. */
function fixedBy(...names: string[]): GitOptions {
  return { isFixed: names.every((name) => /^[0-9a-f]{40}$/.test(name)) };
}
