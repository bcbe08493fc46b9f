import { Bare, NO_COMMIT } from "../fakes/github/bare.ts";
import type { Files } from "../fakes/github/model.ts";
import { Objects, patchOf } from "./objects.ts";

/** The GitHub stand-in's repository, in memory. */
export class MemoryBare extends Bare {
  readonly objects = new Objects();
  readonly refs = new Map<string, string>();
  /** Every commit that a ref has held. Like GitHub, the server still gives these out by id. */
  readonly pushed = new Set<string>();

  constructor() {
    super("");
  }

  find(name: string): string | undefined {
    return this.objects.commits.has(name) ? name : (this.refs.get(name) ?? this.refs.get(`refs/heads/${name}`));
  }

  /** Only the commands that the stand-in runs for itself. */
  override async attempt(args: string[]) {
    const { objects } = this;
    const [from = "", to = ""] = args.filter((arg) => objects.commits.has(arg));
    const answer = (lines: string[]) => ({ ok: true, stdout: lines.join(""), stderr: "" });
    if (args[0] === "for-each-ref") return answer([...this.refs].map(([ref, sha]) => `${ref} ${sha} commit\n`).sort());
    if (args[0] === "ls-tree") {
      const paths = [...objects.files(from).keys()].filter((path) => path.startsWith(args[2]!));
      return answer(paths.map((path) => `100644 blob\t${path}\n`));
    }
    if (args.includes("--name-status")) return answer(objects.changed(from, to).map(({ path }) => `M\0${path}\0`));
    if (args.includes("diff-tree"))
      return answer(objects.changed(from, to).flatMap((file) => (args.includes(file.path) ? patchOf(file) : [])));
    throw new Error(`The server's git in memory has no \`${args.join(" ")}\`.`);
  }

  override async resolve(name: string) {
    return this.find(name);
  }

  override async contains(commit: string, ancestor: string) {
    return this.objects.history(this.find(commit)!).has(this.find(ancestor)!);
  }

  override async mergeBase(one: string, other: string) {
    return this.objects.mergeBase(one, other);
  }

  override async readFile(ref: string, file: string) {
    const commit = this.find(ref);
    return commit && this.objects.files(commit).get(file);
  }

  override async log(base: string, head: string) {
    return this.objects.between(base, head).map((sha) => {
      const { parents, author, message } = this.objects.commits.get(sha)!;
      return { sha, parents: [...parents], author, message };
    });
  }

  override async setRef(ref: string, after: string | undefined, before?: string) {
    if (before && (this.refs.get(ref) ?? NO_COMMIT) !== before) throw new Error(`${ref} has moved.`);
    if (!after) return void this.refs.delete(ref);
    this.refs.set(ref, after);
    this.pushed.add(after);
  }

  override async editTree(parent: string | undefined, files: Files) {
    return this.objects.edit(parent, files as Record<string, string | null>);
  }

  override async commit(tree: string, parents: string[], message: string, author: string) {
    return this.objects.commit(tree, parents, message, author);
  }

  override async mergeTree(ours: string, theirs: string) {
    const { tree, conflicts } = this.objects.merge(ours, theirs);
    return conflicts.length > 0 ? undefined : tree;
  }
}
