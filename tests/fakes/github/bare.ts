import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import path from "node:path";
import type { Files } from "./model.ts";

export const NO_COMMIT = "0".repeat(40);

interface Options {
  input?: string | Buffer;
  env?: Record<string, string>;
}

/** The server's own git. It shares no code with the product, so that their mistakes cannot agree. */
export class Bare {
  readonly dir: string;
  readonly env: Record<string, string | undefined>;

  constructor(dir: string) {
    this.dir = dir;
    this.env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C" };
  }

  attempt(args: string[], { input, env }: Options = {}): Promise<{ ok: boolean; stdout: string; stderr: string }> {
    return new Promise((resolve) => {
      const options = { env: { ...this.env, GIT_DIR: this.dir, ...env }, maxBuffer: 2 ** 28 };
      const child = execFile("git", args, options, (error, stdout, stderr) => resolve({ ok: !error, stdout, stderr }));
      // Git may exit before it reads its input, and its exit code then says why.
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  async text(args: string[], options?: Options): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (!ok) throw new Error(`git ${args.join(" ")} failed: ${stderr}`);
    return stdout.replace(/\n$/, "");
  }

  async lines(args: string[]): Promise<string[]> {
    return (await this.text(args)).split("\n").filter(Boolean);
  }

  async resolve(name: string): Promise<string | undefined> {
    const { stdout } = await this.attempt(["rev-parse", "--verify", "-q", "--end-of-options", `${name}^{commit}`]);
    return stdout.trim() || undefined;
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (await this.attempt(["merge-base", "--is-ancestor", ancestor, commit])).ok;
  }

  async mergeBase(one: string, other: string): Promise<string | undefined> {
    return (await this.attempt(["merge-base", one, other])).stdout.trim() || undefined;
  }

  async readFile(ref: string, file: string): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(["cat-file", "blob", `${ref}:${file}`]);
    return ok ? stdout : undefined;
  }

  /** The commits that `head` has and `base` lacks, oldest first. */
  async log(
    base: string,
    head: string,
  ): Promise<{ sha: string; parents: string[]; author: string; message: string }[]> {
    const text = await this.text([
      "log",
      "-z",
      "--reverse",
      "--topo-order",
      "--format=%H%n%P%n%an%n%B",
      head,
      `^${base}`,
    ]);
    const records = text.split("\0").filter(Boolean);
    return records.map((record) => {
      const [sha, parents, author, ...message] = record.split("\n");
      return { sha: sha!, parents: parents!.split(" "), author: author!, message: message.join("\n").trimEnd() };
    });
  }

  async setRef(ref: string, after: string | undefined, before?: string): Promise<void> {
    await this.text(["update-ref", ...(after ? [ref, after] : ["-d", ref]), ...(before ? [before] : [])]);
  }

  /** A file that starts with `#!` is made executable. */
  async editTree(parent: string | undefined, files: Files): Promise<string> {
    let input = "";
    for (const [file, content] of Object.entries(files)) {
      const blob = content === null ? NO_COMMIT : await this.text(["hash-object", "-w", "--stdin"], { input: content });
      const mode = content === null ? "0" : content.toString().startsWith("#!") ? "100755" : "100644";
      input += `${mode} ${blob}\t${file}\0`;
    }
    const env = { GIT_INDEX_FILE: path.join(this.dir, `index-${randomUUID()}`) };
    if (parent) await this.text(["read-tree", parent], { env });
    await this.text(["update-index", "-z", "--index-info"], { env, input });
    const tree = await this.text(["write-tree"], { env });
    await rm(env.GIT_INDEX_FILE, { force: true });
    return tree;
  }

  commit(tree: string, parents: string[], message: string, author: string, committer = "GitHub"): Promise<string> {
    const env = {
      GIT_AUTHOR_NAME: author,
      GIT_AUTHOR_EMAIL: `${author}@users.noreply.invalid`,
      GIT_COMMITTER_NAME: committer,
      GIT_COMMITTER_EMAIL: `${committer}@users.noreply.invalid`,
    };
    return this.text(["commit-tree", ...parents.flatMap((sha) => ["-p", sha]), tree], { env, input: `${message}\n` });
  }

  /** The merged tree, or nothing if the commits conflict. */
  async mergeTree(ours: string, theirs: string): Promise<string | undefined> {
    const { ok, stdout } = await this.attempt(["merge-tree", "--write-tree", ours, theirs]);
    return ok ? stdout.trim() : undefined;
  }

  /** The tree of `onto` with the change from `from` to `to` applied, or nothing if it conflicts. */
  async replay(from: string, to: string, onto: string): Promise<string | undefined> {
    // Before git 2.40, merge-tree cannot be told its base, so both sides get `from` as their only parent.
    const child = (commit: string) => this.commit(`${commit}^{tree}`, [from], "replay", "GitHub");
    return this.mergeTree(await child(onto), await child(to));
  }
}
