import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import { sum } from "../core/lists.ts";
import { Git, GitError, type GitOptions } from "./git.ts";
import type { History } from "./history.ts";
import { type FoundLine, searchLines } from "./search.ts";

/** New contents by path; null deletes the file. */
export type FileEdits = Record<string, string | null>;

export interface ChangedFile {
  path: string;
  status: "added" | "modified" | "deleted";
}

export type MergeResult = { tree: string; conflicts: string[] };

const IDENTITY = {
  GIT_AUTHOR_NAME: "pdlc",
  GIT_AUTHOR_EMAIL: "pdlc@users.noreply.invalid",
  GIT_COMMITTER_NAME: "pdlc",
  GIT_COMMITTER_EMAIL: "pdlc@users.noreply.invalid",
};
/** Up to this many files are asked for by name, which spares listing a large tree. */
const MOST_NAMED = 100;
const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted" };

/** Reads and writes a repository's objects. It touches no checkout, no index of the user's and no branch. */
export class Repository {
  readonly gitDir: string;
  readonly git: Git;
  /** Set where only recent commits are fetched at first. */
  history: History | undefined;
  /** Commits that were made or found here, which nobody need look for again. */
  readonly present = new Set<string>();

  constructor(gitDir: string) {
    this.gitDir = gitDir;
    this.git = new Git(gitDir, { GIT_DIR: gitDir, ...IDENTITY });
  }

  /** A new bare repository. With `borrowFrom`, it sees that one's objects, and that one sees none of its own. */
  static async create(gitDir: string, borrowFrom?: Repository): Promise<Repository> {
    await mkdir(path.join(gitDir, "objects/info"), { recursive: true });
    await mkdir(path.join(gitDir, "refs"), { recursive: true });
    await writeFile(path.join(gitDir, "HEAD"), "ref: refs/heads/main\n");
    if (borrowFrom) await writeFile(path.join(gitDir, "objects/info/alternates"), `${borrowFrom.objectsDir}\n`);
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

  /** The commit that a name stands for, if there is one. */
  async resolve(name: string): Promise<string | undefined> {
    if (this.present.has(name)) return name;
    const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
    return (await this.git.text(args, { answers: [1] })) || undefined;
  }

  treeOf(commit: string): Promise<string> {
    return this.git.text(["rev-parse", "--verify", `${commit}^{tree}`], fixedBy(commit));
  }

  async mergeBase(one: string, other: string): Promise<string> {
    await this.history?.join(one, other);
    const base = await this.git.text(["merge-base", one, other], { answers: [1], ...fixedBy(one, other) });
    if (base) return base;
    throw new PdlcError(
      "The change and its base have no commit in common.",
      "If this is a shallow clone, run `git fetch --unshallow`; otherwise rebase the change onto its base.",
    );
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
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

  /** The text of those of `files` that exist, in one git call. */
  async readFiles(treeish: string, files: readonly string[]): Promise<Map<string, string>> {
    const wanted = files.filter((file) => !file.includes("\0") && !/^\.{0,2}\//.test(file));
    const texts = new Map<string, string>();
    if (wanted.length === 0) return texts;
    const input = wanted.map((file) => `${treeish}:${file}\0`).join("");
    const { stdout } = await this.git.run(["cat-file", "--batch", "-z"], { input });
    let offset = 0;
    for (const file of wanted) {
      // The answer for a missing file repeats its name, line ends and all.
      const missing = Buffer.from(`${treeish}:${file} missing`);
      const isMissing = missing.equals(stdout.subarray(offset, offset + missing.length));
      const headerEnd = isMissing ? offset + missing.length : stdout.indexOf("\n", offset);
      const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)$/.exec(stdout.toString("utf8", offset, headerEnd)) ?? [];
      offset = headerEnd + 1;
      if (size === undefined) continue;
      if (type === "blob") texts.set(file, stdout.toString("utf8", offset, offset + Number(size)));
      offset += Number(size) + 1;
    }
    return texts;
  }

  async readFile(treeish: string, file: string): Promise<string | undefined> {
    return (await this.readFiles(treeish, [file])).get(file);
  }

  /** The lines of a commit or tree that hold one of `words`. */
  search(treeish: string, words: readonly string[]): Promise<FoundLine[]> {
    return searchLines(this.git, words, treeish);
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
    return this.git.text([...args, ...(asText ? ["--text"] : []), from, to, "--", ...files]);
  }

  /** The tree of `treeish` (or an empty one) with some files written or deleted. */
  async editTree(treeish: string | undefined, edits: FileEdits): Promise<string> {
    const listing = treeish ? await this.#entries(treeish, Object.keys(edits)) : [];
    const scripts = new Set(listing.filter((entry) => entry.startsWith("100755")).map(pathOf));
    const modeOf = (file: string): string => (scripts.has(file) ? "100755" : "100644");
    const entries = await Promise.all(
      Object.entries(edits).map(async ([file, input]) =>
        input === null
          ? removal(file)
          : `${modeOf(file)} ${await this.git.text(["hash-object", "-w", "--stdin"], { input })}\t${file}`,
      ),
    );
    return this.#treeWith(treeish, entries);
  }

  /** The tree of `treeish` with `files` as they are in `source`, absent ones included. */
  async graftTree(treeish: string, source: string, files: readonly string[]): Promise<string> {
    return this.#treeWith(treeish, [...files.map(removal), ...(await this.#entries(source, files))]);
  }

  async commit(tree: string, parents: readonly string[], message: string): Promise<string> {
    const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree];
    const commit = await this.git.text(args, { input: message });
    this.present.add(commit);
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

  async #entries(treeish: string, files: readonly string[]): Promise<string[]> {
    const wanted = new Set(files);
    const narrowed =
      files.length <= MOST_NAMED && files.every((file) => /^[^/\0]/.test(file) && !file.includes("..")) ? files : [];
    const listing = await this.git.list(
      ["ls-tree", "-r", "-z", "--full-tree", treeish, "--", ...narrowed],
      fixedBy(treeish),
    );
    return listing.filter((entry) => wanted.has(pathOf(entry)));
  }

  async #treeWith(treeish: string | undefined, entries: readonly string[]): Promise<string> {
    const env = { GIT_INDEX_FILE: path.join(this.gitDir, `pdlc-index-${randomUUID()}`) };
    try {
      if (treeish) await this.git.run(["read-tree", treeish], { env });
      const input = entries.map((entry) => `${entry}\0`).join("");
      const { stderr } = await this.git.run(["update-index", "-z", "--index-info"], { env, input });
      // Git skips a path that it cannot hold, and still succeeds.
      if (stderr.includes("Ignoring path")) throw new GitError(["update-index"], stderr);
      return await this.git.text(["write-tree"], { env });
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }
}

/** A name can move, but what is asked of ids alone always has the same answer. */
function fixedBy(...names: string[]): GitOptions {
  return { isFixed: names.every((name) => /^[0-9a-f]{40}$/.test(name)) };
}

function pathOf(entry: string): string {
  return entry.slice(entry.indexOf("\t") + 1);
}

function removal(file: string): string {
  return `0 ${"0".repeat(40)}\t${file}`;
}
