import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import { GitError } from "./git.ts";
import { PushRefused } from "./rejection.ts";
import { type RefUpdate, Remote } from "./remote.ts";
import type { Repository } from "./repository.ts";

const HEADS = "refs/heads/";
const FETCH = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules"];
/** Older versions of the protocol hand over only what a ref names. */
const ANY_COMMIT = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "protocol.version", GIT_CONFIG_VALUE_0: "2" };

/** Where new commits wait while their branch is checked out. */
export function aheadRef(branch: string): string {
  return `refs/pdlc/ahead/${branch}`;
}

/**
 * A person's own repository. Only its objects and refs are written, and none of its hooks runs, as one would for a
 * real push. A branch that is checked out never moves, since its files would then look like edits that undo the work.
 */
export class LocalRemote extends Remote {
  readonly #own: Repository;

  constructor(own: Repository) {
    super(own.gitDir);
    this.#own = own;
  }

  override async push(repository: Repository, updates: readonly RefUpdate[]): Promise<boolean> {
    const commits = updates.flatMap(({ commit }) => commit ?? []);
    await this.#own.git.run(["fetch", ...FETCH, "--", repository.gitDir, ...commits], { env: ANY_COMMIT });
    const held = updates.some(({ ref }) => ref.startsWith(HEADS)) ? await this.#checkedOut() : new Set();
    const placed: RefUpdate[] = [];
    for (const update of updates) {
      const ahead = update.ref.startsWith(HEADS) && aheadRef(update.ref.slice(HEADS.length));
      if (ahead && (await this.#own.resolve(ahead))) placed.push({ ...update, ref: ahead });
      else if (!ahead || !held.has(update.ref)) placed.push(update);
      else if (update.expected && update.expected !== (await this.#own.resolve(update.ref))) return false;
      else placed.push({ ref: ahead, commit: update.commit });
    }
    return this.#update(placed);
  }

  /** A branch's tip, with the commits that wait for it. They join the branch once nobody has it checked out. */
  async tipOf(branch: string): Promise<string | undefined> {
    const own = this.#own;
    const [ref, ahead] = [`${HEADS}${branch}`, aheadRef(branch)];
    const [tip, waiting] = await Promise.all([own.resolve(ref), own.resolve(ahead)]);
    if (!tip || !waiting) return tip;
    const isTaken = await own.contains(tip, waiting);
    const head = isTaken ? tip : (await own.contains(waiting, tip)) ? waiting : await this.#join(branch, tip, waiting);
    const mustWait = !isTaken && (await this.#checkedOut()).has(ref);
    if (mustWait && head === waiting) return head;
    const updates: RefUpdate[] = [{ ref: ahead, commit: mustWait ? head : undefined, expected: waiting }];
    if (!isTaken && !mustWait) updates.push({ ref, commit: head, expected: tip });
    if (await this.#update(updates)) return head;
    throw new PdlcError(`Something else is changing ${branch}.`, "Let it finish, then run `pdlc resume`.");
  }

  async #join(branch: string, tip: string, waiting: string): Promise<string> {
    const { tree, conflicts } = await this.#own.merge(tip, waiting);
    if (conflicts.length === 0) return this.#own.commit(tree, [tip, waiting], "Merge pdlc's work into the branch");
    throw new PdlcError(
      `Your commits on ${branch} and pdlc's conflict in ${conflicts.join(", ")}.`,
      `On that branch, run \`git merge ${aheadRef(branch)}\` and settle them. Then run \`pdlc resume\`.`,
    );
  }

  async #update(updates: readonly RefUpdate[]): Promise<boolean> {
    const lines = updates.map(({ ref, commit, expected }) => {
      if (!commit) return `delete ${ref}${expected ? ` ${expected}` : ""}\n`;
      return expected === null
        ? `create ${ref} ${commit}\n`
        : `update ${ref} ${commit}${expected ? ` ${expected}` : ""}\n`;
    });
    const args = ["update-ref", "-m", "pdlc", "--stdin"];
    const { code, stderr } = await this.#own.git.run(args, { input: lines.join(""), answers: [128] });
    if (code === 0) return true;
    const [, obstacle] = /'refs\/heads\/([^']+)' exists; cannot create/.exec(stderr) ?? [];
    if (obstacle)
      throw new PushRefused(
        `The branch ${obstacle} is in the way of pdlc's own branches.`,
        `Rename it with \`git branch -m ${obstacle} <new name>\`.`,
      );
    if (stderr.includes("cannot lock ref")) return false;
    throw new GitError(args, stderr);
  }

  /** The branches of all worktrees. One that is being rebased counts, although its HEAD is detached meanwhile. */
  async #checkedOut(): Promise<Set<string>> {
    const { git, gitDir } = this.#own;
    const linked = await readdir(path.join(gitDir, "worktrees")).catch(() => []);
    const files = [".", ...linked.map((name) => `worktrees/${name}`)].flatMap((folder) =>
      ["rebase-merge", "rebase-apply"].map((kind) => path.join(gitDir, folder, kind, "head-name")),
    );
    const rebased = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
    const fields = await git.list(["worktree", "list", "--porcelain", "-z"]);
    const branches = fields.flatMap((field) => /^branch (.+)/.exec(field)?.[1] ?? []);
    return new Set([...branches, ...rebased.map((name) => name.trim())]);
  }
}
