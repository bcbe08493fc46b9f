// A job's clone and its remote, in memory. The real GitStore runs on top of them.
import { Git, GitError, type GitOptions } from "../../src/git/git.ts";
import { type RefUpdate, Remote } from "../../src/git/remote.ts";
import { type ChangedFile, type FileEdits, Repository } from "../../src/git/repository.ts";
import { authenticate, may } from "../fakes/github/access.ts";
import { type Hub, wall } from "../fakes/github/hub.ts";
import { change } from "../fakes/github/queue.ts";
import { followRef } from "../fakes/github/refs.ts";
import type { MemoryBare } from "./bare.ts";
import { type Objects, patchOf } from "./objects.ts";
import type { Wire } from "./wire.ts";

/** It holds only the commits that it has made or fetched. */
export class MemoryRepository extends Repository {
  readonly #objects: Objects;
  readonly #wire: Wire;
  readonly #held = new Set<string>();
  readonly #blobs: string[] = [];

  constructor(objects: Objects, wire: Wire) {
    super("");
    this.#objects = objects;
    this.#wire = wire;
    const run = async (args: readonly string[], { input = "" }: GitOptions = {}) => ({
      code: 0,
      stdout: Buffer.from(this.#command(args, String(input))),
      stderr: "",
    });
    Object.assign(this, { git: Object.assign(Object.create(Git.prototype), { run }) });
  }

  holds(commit: string): boolean {
    return this.#held.has(commit);
  }

  receive(commits: readonly string[]): void {
    this.#wire.writeToDisk();
    for (const commit of this.#objects.history(...commits)) this.#held.add(commit);
  }

  #need(...names: string[]): Objects {
    const missing = names.find((name) => this.#objects.commits.has(name) && !this.holds(name));
    if (missing) throw new GitError(["cat-file"], `bad object ${missing}`);
    return this.#objects;
  }

  /** The commands that pdlc runs without a method of Repository. */
  #command(args: readonly string[], input: string): string {
    const commits = args.filter((arg) => this.#objects.commits.has(arg));
    const objects = this.#need(...commits);
    if (args[0] === "hash-object") {
      this.#wire.writeToDisk();
      return String(this.#blobs.push(input) - 1);
    }
    if (args[0] === "mktree") {
      const entries = [...input.matchAll(/(\d+)\t(.*)/g)].map(([, blob, path]) => [path, this.#blobs[Number(blob)]]);
      return objects.edit(undefined, Object.fromEntries(entries));
    }
    if (args[0] === "diff-tree" && args.includes("-p")) {
      const files = objects.changed(commits[0]!, commits[1]!);
      return files
        .flatMap((file) => (args.includes(`:(top,literal,exclude)${file.path}`) ? [] : patchOf(file)))
        .join("");
    }
    // No commit here says that it reverts another.
    if (args[0] === "log") return "";
    throw new Error(`Git in memory has no \`${args.join(" ")}\`.`);
  }

  override async resolve(name: string) {
    return this.holds(name) ? name : undefined;
  }

  override async treeOf(commit: string) {
    return this.#need(commit).commits.get(commit)?.tree ?? commit;
  }

  /** Only an integration searches, for tests to run, and here none is really run. */
  override async search() {
    return [];
  }

  override async lastChanged() {
    return 0;
  }

  override async mergeBase(one: string, other: string) {
    return this.#need(one, other).mergeBase(one, other)!;
  }

  override async contains(commit: string, ancestor: string) {
    return this.#need(commit, ancestor).history(commit).has(ancestor);
  }

  override async listFiles(treeish: string, under: readonly string[] = []) {
    const all = [...this.#need(treeish).files(treeish).keys()];
    return all.filter((file) => under.length === 0 || under.some((folder) => `${file}/`.startsWith(`${folder}/`)));
  }

  /** As in git, a commit that is not here has no files. */
  override async readFiles(treeish: string, files: readonly string[]) {
    if (this.#objects.commits.has(treeish) && !this.holds(treeish)) return new Map<string, string>();
    const tree = this.#objects.files(treeish);
    return new Map(files.flatMap((file) => (tree.has(file) ? [[file, tree.get(file)!] as const] : [])));
  }

  override async changedFiles(from: string, to: string): Promise<ChangedFile[]> {
    return this.#need(from, to)
      .changed(from, to)
      .map(({ path, before, after }) => ({
        path,
        status: before === undefined ? "added" : after === undefined ? "deleted" : "modified",
      }));
  }

  override async editTree(treeish: string | undefined, edits: FileEdits) {
    this.#wire.writeToDisk();
    return this.#need(treeish ?? "").edit(treeish, edits);
  }

  override async commit(tree: string, parents: readonly string[], message: string) {
    this.#wire.writeToDisk();
    const commit = this.#need(...parents).commit(tree, parents, message, "pdlc");
    this.#held.add(commit);
    return commit;
  }

  override async merge(ours: string, theirs: string) {
    this.#wire.writeToDisk();
    return this.#need(ours, theirs).merge(ours, theirs);
  }
}

export class MemoryRemote extends Remote {
  readonly #hub: Hub;
  readonly #bare: MemoryBare;
  readonly #token: string;
  readonly #wire: Wire;

  constructor(hub: Hub, token: string, wire: Wire) {
    super("");
    this.#hub = hub;
    this.#bare = hub.bare as MemoryBare;
    this.#token = token;
    this.#wire = wire;
  }

  #ask<T>(command: string, write: string | undefined, serve: (by: ReturnType<typeof authenticate>) => Promise<T>) {
    const hub = this.#hub;
    const request = async () => {
      const by = authenticate(hub, `token ${this.#token}`);
      if (!may(hub, by, "contents", write ? "write" : "read")) throw new Error("Permission denied");
      return hub.withFaults(write ? "git push" : "git fetch", () => change(hub, () => serve(by)));
    };
    return this.#wire.cross({ write, isGit: true }, request).catch((error: Error) => {
      throw new GitError([command], error.message);
    });
  }

  override list(_repository: Repository, refs: readonly string[]) {
    const isWanted = ([name]: [string, string]) =>
      refs.some((ref) => (ref.endsWith("*") ? name.startsWith(ref.slice(0, -1)) : name === ref));
    return this.#ask("ls-remote", undefined, async () => new Map([...this.#bare.refs].filter(isWanted)));
  }

  override async fetchCommits(repository: MemoryRepository, commits: readonly string[]) {
    const missing = commits.filter((commit) => !repository.holds(commit));
    if (missing.length === 0) return;
    await this.#ask("fetch", undefined, async () => {
      const { objects, pushed } = this.#bare;
      if (missing.some((commit) => !pushed.has(commit) && !objects.history(...pushed).has(commit)))
        throw new Error("not our ref");
    });
    repository.receive(missing);
  }

  override async push(repository: MemoryRepository, updates: readonly RefUpdate[]) {
    const absent = updates.find(({ commit }) => commit && !repository.holds(commit));
    if (absent) throw new GitError(["push"], `bad object ${absent.commit}`);
    const [hub, { refs }] = [this.#hub, this.#bare];
    return this.#ask("push", "git push", async (by) => {
      // Git does not look at the lease of a ref that already holds the commit.
      const moves = updates.filter(({ ref, commit }) => refs.get(ref) !== commit);
      if (moves.some(({ ref, expected }) => expected !== undefined && expected !== (refs.get(ref) ?? null)))
        return false;
      const moved = moves.map(({ ref, commit }) => ({ ref, before: refs.get(ref), after: commit }));
      for (const { ref, after } of moved) await hub.bare.setRef(ref, after);
      hub.pushes.push({ actor: by.account.login, job: by.job, updates: moved, at: wall.now() });
      for (const update of moved) await followRef(hub, by, update);
      return true;
    });
  }
}
