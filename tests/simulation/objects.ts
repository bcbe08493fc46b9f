import { createHash } from "node:crypto";

export type Tree = ReadonlyMap<string, string>;

interface Commit {
  tree: string;
  parents: readonly string[];
  message: string;
  author: string;
  /** Higher than that of every ancestor. */
  order: number;
}

/** Git's objects, in memory. Equal content has one id, as in git. Files merge whole, never line by line. */
export class Objects {
  readonly commits = new Map<string, Commit>();
  readonly #trees = new Map<string, Tree>();
  readonly #ids = new Map<string, string>();

  /** Ids come from the order of arrival, so that a nonce in a message changes nothing else. */
  #idOf(content: unknown): string {
    const key = createHash("sha1").update(JSON.stringify(content)).digest("hex");
    if (!this.#ids.has(key)) this.#ids.set(key, createHash("sha1").update(`object ${this.#ids.size}`).digest("hex"));
    return this.#ids.get(key)!;
  }

  files(treeish: string): Tree {
    const tree = this.#trees.get(this.commits.get(treeish)?.tree ?? treeish);
    if (!tree) throw new Error(`There is no object ${treeish}.`);
    return tree;
  }

  edit(treeish: string | undefined, edits: Record<string, string | null>): string {
    const merged = new Map<string, string | null>([...(treeish ? this.files(treeish) : []), ...Object.entries(edits)]);
    const entries = [...merged].filter((entry): entry is [string, string] => entry[1] !== null);
    const id = this.#idOf(entries.sort(([one], [other]) => (one < other ? -1 : 1)));
    this.#trees.set(id, new Map(entries));
    return id;
  }

  commit(tree: string, parents: readonly string[], message: string, author: string): string {
    const id = this.#idOf({ tree, parents, message, author });
    if (!this.commits.has(id)) this.commits.set(id, { tree, parents, message, author, order: this.commits.size });
    return id;
  }

  /** The commits themselves, and all before them. */
  history(...commits: string[]): Set<string> {
    const seen = new Set(commits);
    for (const id of seen) for (const parent of this.commits.get(id)!.parents) seen.add(parent);
    return seen;
  }

  /** The commits that `head` has and `base` lacks, oldest first. */
  between(base: string, head: string): string[] {
    const old = this.history(base);
    return this.#inOrder([...this.history(head)].filter((id) => !old.has(id)));
  }

  mergeBase(one: string, other: string): string | undefined {
    const ours = this.history(one);
    return this.#inOrder([...this.history(other)].filter((id) => ours.has(id))).at(-1);
  }

  changed(from: string, to: string): { path: string; before?: string; after?: string }[] {
    const [before, after] = [this.files(from), this.files(to)];
    return [...new Set([...before.keys(), ...after.keys()])]
      .sort()
      .map((path) => ({ path, before: before.get(path), after: after.get(path) }))
      .filter((file) => file.before !== file.after);
  }

  merge(ours: string, theirs: string): { tree: string; conflicts: string[] } {
    const edits: Record<string, string | null> = {};
    const conflicts: string[] = [];
    for (const { path, before, after } of this.changed(this.mergeBase(ours, theirs)!, theirs)) {
      const own = this.files(ours).get(path);
      if (own === before) edits[path] = after ?? null;
      else if (own !== after) {
        conflicts.push(path);
        edits[path] = `<<<<<<< ${ours}\n${own ?? ""}=======\n${after ?? ""}>>>>>>> ${theirs}\n`;
      }
    }
    return { tree: this.edit(ours, edits), conflicts };
  }

  #inOrder(ids: string[]): string[] {
    return ids.sort((one, other) => this.commits.get(one)!.order - this.commits.get(other)!.order);
  }
}

/** A patch in which a changed file loses all its old lines and gains all its new ones. */
export function patchOf({ path, before, after }: ReturnType<Objects["changed"]>[number]): string {
  const lines = (sign: string, text = "") => text.split("\n").flatMap((line) => (line ? `${sign}${line}\n` : []));
  const [gone, come] = [lines("-", before), lines("+", after)];
  return `diff --git a/${path} b/${path}\n@@ -1,${gone.length} +1,${come.length} @@\n${[...gone, ...come].join("")}`;
}
