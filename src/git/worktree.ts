import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, copyFile, cp, lstat, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { foldersAbove } from "../core/paths.ts";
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

  private constructor(repository: Repository, root: string, index?: string) {
    this.repository = repository;
    this.dir = path.join(root, "tree");
    this.gitDir = path.join(root, "git");
    this.#git = new Git(this.dir, {
      GIT_DIR: this.gitDir,
      GIT_WORK_TREE: this.dir,
      GIT_OBJECT_DIRECTORY: repository.objectsDir,
      ...(index && { GIT_INDEX_FILE: index }),
    });
  }

  static async create(repository: Repository, root: string, commit: string): Promise<Worktree> {
    const worktree = new Worktree(repository, root);
    await mkdir(worktree.dir, { recursive: true });
    Repository.create(worktree.gitDir, repository);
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
    await copy.#refresh();
    return copy;
  }

  /** Moves to a commit. Untracked files stay, since set-up wrote them. */
  async checkout(commit: string): Promise<void> {
    const shallow = path.join(this.repository.gitDir, "shallow");
    if (existsSync(shallow)) await copyFile(shallow, path.join(this.gitDir, "shallow"));
    await this.show(commit);
    await writeFile(path.join(this.gitDir, "HEAD"), `${commit}\n`);
  }

  /** Takes the files as they now are, after they were made those of `original` again behind git's back. */
  async resemble(original: Worktree): Promise<void> {
    await this.#link();
    const commit = (await readFile(path.join(original.gitDir, "HEAD"), "utf8")).trim();
    // Without -u no file is touched, and git keeps what it knows of those that have not changed.
    await this.#git.run(["read-tree", "--reset", commit]);
    await this.#refresh();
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
  async modified(): Promise<string[]> {
    await this.#refresh();
    const { edited, deleted } = await this.#changes();
    return [...edited, ...deleted];
  }

  /** Deletes files that `strays` listed, which therefore lie behind no link. No command may be running. */
  async remove(strays: readonly string[]): Promise<void> {
    for (const file of strays) await rm(path.join(this.dir, file), { recursive: true, force: true });
  }

  /** Undoes the edits to some tracked files. */
  restore(files: readonly string[]): Promise<void> {
    return this.#withFiles(["checkout-index", "-f", "-u"], files);
  }

  /** Records the changed files that `keep` accepts, and returns the tree. `git add` would enter nested repositories. */
  async snapshot(keep: (file: string) => boolean = () => true): Promise<string> {
    const [{ edited, deleted }, untracked] = await Promise.all([this.#changes(), this.untracked()]);
    // A new file cannot take the place of a tracked one that stays, nor of a folder above it, nor lie below it.
    const staying = new Set(deleted.filter((file) => !keep(file)));
    const taken = new Set([...staying].flatMap(foldersAbove));
    const fits = (file: string): boolean => !taken.has(file) && !foldersAbove(file).some((above) => staying.has(above));
    await this.#withFiles(["update-index", "--force-remove"], deleted.filter(keep));
    await this.#withFiles(["update-index", "--add", "--remove"], [...edited, ...untracked.filter(fits)].filter(keep));
    return this.#git.text(["write-tree"]);
  }

  /** The tree that `snapshot` would give. Nothing is recorded, so `git diff` in the folder still shows the edits. */
  async preview(keep: (file: string) => boolean): Promise<string> {
    const root = path.dirname(this.dir);
    const index = path.join(root, "preview");
    await cp(path.join(this.gitDir, "index"), index, { preserveTimestamps: true });
    return new Worktree(this.repository, root, index).snapshot(keep);
  }

  /** Tracked files whose size or time differs. A file behind a link counts as deleted, and submodules never count. */
  async #changes(): Promise<{ edited: string[]; deleted: string[] }> {
    const fields = await this.#git.list(["diff-files", "-z", "--name-status", "--ignore-submodules=all"]);
    const files = (deleted: boolean): string[] =>
      fields.filter((_, index) => index % 2 === 1 && (fields[index - 1] === "D") === deleted);
    return { edited: files(false), deleted: files(true) };
  }

  async #withFiles(args: readonly string[], files: readonly string[]): Promise<void> {
    if (files.length > 0) await this.#git.run([...args, "-z", "--stdin"], { input: `${files.join("\0")}\0` });
  }

  async #refresh(): Promise<void> {
    await this.#git.run(["update-index", "-q", "--ignore-submodules", "--refresh"], { answers: [1] });
  }

  async #link(): Promise<void> {
    const file = path.join(this.dir, ".git");
    await rm(file, { recursive: true, force: true });
    await writeFile(file, `gitdir: ${this.gitDir}\n`);
  }
}

/** Removes a folder, though tools may have left parts of it read-only, as Go does with its modules. */
export async function removeFolder(folder: string): Promise<void> {
  // Node's own removal holds every entry of a large tree in memory at once.
  if (await ranOnLinux("rm", ["-rf", "--", folder]).catch(() => false)) return;
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  await remove().catch(() => unlock(folder).then(remove, remove));
}

/** Follows no link. */
async function unlock(folder: string): Promise<void> {
  if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) return;
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => []))
    if (entry.isDirectory()) await unlock(path.join(folder, entry.name));
}

/** Copies a folder with its links and times. GNU cp shares blocks where the file system can. */
export async function copyFolder(from: string, to: string): Promise<void> {
  if (!(await ranOnLinux("cp", ["-a", "--reflink=auto", from, to])))
    await cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}

/** False on another system, and where the program is not on the PATH. */
async function ranOnLinux(program: string, args: readonly string[]): Promise<boolean> {
  if (process.platform !== "linux") return false;
  try {
    await promisify(execFile)(program, args);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}
