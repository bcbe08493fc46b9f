import { mkdir, mkdtemp } from "node:fs/promises";
import path from "node:path";
import type { Repository } from "../git/repository.ts";
import { copyFolder, removeFolder, Worktree } from "../git/worktree.ts";
import { type CommandResult, type Invocation, type Place, type Runner, shellQuote } from "../sandbox/runner.ts";
import { putBack, takeInventory } from "./inventory.ts";

const WRITABLE = ["tree", "home"];

export type RunOptions = Omit<Invocation, "argv" | "place">;

/** A worktree with a private HOME, and the means to run commands there. */
export class Workspace {
  readonly worktree: Worktree;
  readonly runner: Runner;
  readonly #root: string;
  readonly #place: Place;
  #original: Workspace | undefined;

  private constructor(root: string, worktree: Worktree, runner: Runner, objects: readonly string[]) {
    this.worktree = worktree;
    this.runner = runner;
    this.#root = root;
    this.#place = {
      tree: worktree.dir,
      home: path.join(root, "home"),
      readable: [worktree.gitDir, ...objects],
    };
  }

  /** A new workspace at `commit`, in a folder of its own under `scratch`. */
  static async create(repository: Repository, commit: string, runner: Runner, scratch: string): Promise<Workspace> {
    const root = await mkdtemp(path.join(scratch, "workspace-"));
    await mkdir(path.join(root, "home"));
    return new Workspace(
      root,
      await Worktree.create(repository, root, commit),
      runner,
      await repository.objectFolders(),
    );
  }

  /** Where commands see the tree. */
  get root(): string {
    return this.runner.rootOf(this.#place);
  }

  /** A copy with all that set-up installed, moved to `commit`. Only a `reusable` one can be renewed. */
  async copy(commit: string, { reusable = false } = {}): Promise<Workspace> {
    const root = await mkdtemp(path.join(path.dirname(this.#root), "workspace-"));
    const [worktree] = await Promise.all([
      this.worktree.copyTo(root),
      copyFolder(this.#place.home, path.join(root, "home")),
    ]);
    const copy = new Workspace(root, worktree, this.runner, await worktree.repository.objectFolders());
    if (reusable) {
      // With no GNU find, as on macOS, a copy cannot be renewed and serves once.
      copy.#original = await takeInventory(root, WRITABLE).then(
        () => this,
        () => undefined,
      );
    }
    await worktree.checkout(commit);
    return copy;
  }

  /** Makes a used copy the same as a new one, by copying only what has changed. No command may be running. */
  async renew(): Promise<void> {
    const original = this.#original;
    if (!original) throw new Error("Only a reusable copy can be renewed.");
    await putBack(this.#root, original.#root, WRITABLE);
    await this.worktree.resemble(original.worktree);
  }

  exec(argv: readonly string[], options: RunOptions = {}): Promise<CommandResult> {
    return this.runner.run({ ...options, argv, place: this.#place });
  }

  shell(command: string, options: RunOptions = {}): Promise<CommandResult> {
    return this.exec(["sh", "-c", command], { ports: true, ...options });
  }

  dispose(): Promise<void> {
    return removeFolder(this.#root);
  }
}

/** Fills `{files}` in a configured command. A name that starts with a dash must not be read as an option. */
export function withFiles(command: string, files: readonly string[]): string {
  const words = files.map((file) => shellQuote(file.startsWith("-") ? `./${file}` : file)).join(" ");
  return command.replaceAll("{files}", () => words);
}
