import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { copyFile, cp, mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { Git } from "./git.ts";
import { Repository } from "./repository.ts";
import { type FoundLine, searchLines } from "./search.ts";

/**
 * A folder of files whose git metadata lies outside it, in a private repository with no refs and no settings.
 * Code that runs in the folder can therefore plant nothing that pdlc's own git calls would obey.
 */
export class Worktree {
  readonly repository: Repository;
  readonly dir: string;
  readonly gitDir: string;
  readonly #git: Git;

  private constructor(repository: Repository, root: string) {
    this.repository = repository;
    this.dir = path.join(root, "tree");
    this.gitDir = path.join(root, "git");
    this.#git = new Git(this.dir, {
      GIT_DIR: this.gitDir,
      GIT_WORK_TREE: this.dir,
      GIT_OBJECT_DIRECTORY: repository.objectsDir,
    });
  }

  static async create(repository: Repository, root: string, commit: string): Promise<Worktree> {
    const worktree = new Worktree(repository, root);
    await mkdir(worktree.dir, { recursive: true });
    await Repository.create(worktree.gitDir, repository);
    const shallow = path.join(repository.gitDir, "shallow");
    if (existsSync(shallow)) await copyFile(shallow, path.join(worktree.gitDir, "shallow"));
    await worktree.#link();
    await worktree.checkout(commit);
    return worktree;
  }

  /** A copy under `root`, with the files that git ignores. */
  async copyTo(root: string): Promise<Worktree> {
    const copy = new Worktree(this.repository, root);
    await mkdir(root, { recursive: true });
    await Promise.all([copyFolder(this.dir, copy.dir), copyFolder(this.gitDir, copy.gitDir)]);
    await copy.#link();
    await copy.#git.run(["update-index", "-q", "--refresh", "--ignore-submodules"], { answers: [1] });
    return copy;
  }

  /** Moves to a commit. Untracked files stay, since set-up wrote them. */
  async checkout(commit: string): Promise<void> {
    await this.show(commit);
    await writeFile(path.join(this.gitDir, "HEAD"), `${commit}\n`);
  }

  /** Makes the tracked files those of a tree, and leaves HEAD where it is. */
  async show(treeish: string): Promise<void> {
    await this.#git.run(["read-tree", "--reset", "-u", "--no-recurse-submodules", treeish]);
  }

  /** Files that are neither tracked nor ignored. Nested repositories are left out. */
  async untracked(): Promise<string[]> {
    const files = await this.#git.list(["ls-files", "-z", "--others", "--exclude-standard"]);
    return files.filter((file) => !file.endsWith("/"));
  }

  /** Every file that is not tracked, ignored or not. A nested repository is one entry, which ends in a slash. */
  strays(): Promise<string[]> {
    return this.#git.list(["ls-files", "-z", "--others"]);
  }

  /** The same, with a folder that holds nothing tracked as one entry, which ends in a slash. */
  strayFolders(): Promise<string[]> {
    return this.#git.list(["ls-files", "-z", "--others", "--directory"]);
  }

  /** The tracked files, or those among `paths`. */
  tracked(paths: readonly string[] = []): Promise<string[]> {
    return this.#git.list(["ls-files", "-z", "--cached", "--", ...paths]);
  }

  /** The lines that hold one of `words`, in the files as they are now. */
  search(words: readonly string[]): Promise<FoundLine[]> {
    return searchLines(this.#git, words, "--untracked");
  }

  /** Tracked files that were edited or deleted since the last checkout or snapshot. */
  modified(): Promise<string[]> {
    return this.#git.list(["ls-files", "-z", "--modified"]);
  }

  /** Deletes files that `strays` listed, which therefore lie behind no link. No command may be running. */
  async remove(strays: readonly string[]): Promise<void> {
    for (const file of strays) await rm(path.join(this.dir, file), { recursive: true, force: true });
  }

  /** Undoes the edits to some tracked files. */
  async restore(files: readonly string[]): Promise<void> {
    if (files.length === 0) return;
    await this.#git.run(["checkout-index", "-f", "-u", "-z", "--stdin"], { input: `${files.join("\0")}\0` });
  }

  /** Records the changed files that `keep` accepts, and returns the tree. `git add` would enter nested repositories. */
  async snapshot(keep: (file: string) => boolean = () => true): Promise<string> {
    const [modified, added] = await Promise.all([this.modified(), this.untracked()]);
    const record = async (flags: string[], files: string[]): Promise<void> => {
      if (files.length === 0) return;
      await this.#git.run(["update-index", ...flags, "-z", "--stdin"], { input: `${files.join("\0")}\0` });
    };
    await record(["--remove"], modified.filter(keep));
    await record(["--add", "--replace"], added.filter(keep));
    return this.#git.text(["write-tree"]);
  }

  #link(): Promise<void> {
    return writeFile(path.join(this.dir, ".git"), `gitdir: ${this.gitDir}\n`);
  }
}

/** Copies a folder with its links and times. GNU cp shares blocks where the file system can. */
export async function copyFolder(from: string, to: string): Promise<void> {
  if (process.platform === "linux") await promisify(execFile)("cp", ["-a", "--reflink=auto", from, to]);
  else await cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}
