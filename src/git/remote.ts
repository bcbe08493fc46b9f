import { unique } from "../core/lists.ts";
import { GitError, type GitOptions, type GitResult } from "./git.ts";
import type { Fetch } from "./history.ts";
import { readRejection } from "./rejection.ts";
import type { Repository } from "./repository.ts";

export interface RefUpdate {
  ref: string;
  /** Undefined deletes the ref. */
  commit: string | undefined;
  /** What the ref must hold now; null if it must not exist. Without it, the update is forced. */
  expected?: string | null;
}

/** Another repository, by its address. The token travels in a header and is never written down. */
export class Remote {
  readonly #url: string;
  readonly #token: (() => Promise<string>) | undefined;
  /** Refs that this process has pushed, which it can later delete without looking for them first. */
  readonly #pushed = new Set<string>();

  constructor(url: string, token?: () => Promise<string>) {
    this.#url = url;
    this.#token = token;
  }

  /** The commit of each ref that matches a name or a pattern ending in `*`. */
  async list(repository: Repository, refs: readonly string[]): Promise<Map<string, string>> {
    const listing = (await this.#talk(repository, ["ls-remote", "--", this.#url, ...refs])).stdout.toString();
    const isWanted = (name: string): boolean =>
      refs.some((ref) => (ref.endsWith("*") ? name.startsWith(ref.slice(0, -1)) : name === ref));
    const pairs = listing.split("\n").map((line) => line.split("\t"));
    return new Map(pairs.flatMap(([commit = "", name = ""]) => (isWanted(name) ? [[name, commit] as const] : [])));
  }

  /** Brings in those of the refs that exist, and gives the commit that each held. */
  async fetch(repository: Repository, refs: readonly string[]): Promise<Map<string, string>> {
    const listed = await this.list(repository, refs);
    await this.fetchCommits(repository, [...listed.values()]);
    return listed;
  }

  async fetchCommits(repository: Repository, wanted: readonly string[], { shallow = false } = {}): Promise<void> {
    if (wanted.length === 0) return;
    await repository.history?.headStarted;
    const isFirst = !shallow && repository.history?.isBlank;
    const held = await Promise.all(wanted.map((commit) => repository.has(commit)));
    const missing = new Set(wanted.filter((_, index) => !held[index]));
    const fetch: Fetch = (some, depth) => this.#fetch(repository, some, depth);
    if (isFirst) return repository.history?.add(wanted, fetch, { areHere: missing.size === 0 });
    if (missing.size === 0) return;
    // A commit that was missing has no descendant here, so a cut at it takes nothing away.
    if (shallow) await fetch([...missing], ["--depth=1"]);
    else await (repository.history?.add([...missing], fetch) ?? fetch([...missing], []));
  }

  /** Begins to fetch a branch in the background. The next fetch must ask for it too. */
  headStart(repository: Repository, branch: string): void {
    repository.history?.headStart([`refs/heads/${branch}`], (refs, depth) => this.#fetch(repository, refs, depth));
  }

  async #fetch(repository: Repository, commits: readonly string[], depth: readonly string[]): Promise<void> {
    // A ref for each commit lets later fetches say what is already here.
    const input = unique(commits)
      .map((commit) => `+${commit}:refs/fetched/${commit}\n`)
      .join("");
    const options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", ...depth];
    await this.#talk(repository, ["fetch", ...options, "--stdin", "--", this.#url], { input });
  }

  /** All of the updates or none. False means that a ref did not hold what was expected. */
  async push(repository: Repository, wanted: readonly RefUpdate[]): Promise<boolean> {
    const updates = await this.#due(repository, wanted);
    if (updates.length === 0) return true;
    const leases = updates.flatMap(({ ref, expected }) =>
      expected === undefined ? [] : `--force-with-lease=${ref}:${expected ?? ""}`,
    );
    const specs = updates.map(
      ({ ref, commit, expected }) => `${expected === undefined && commit ? "+" : ""}${commit ?? ""}:${ref}`,
    );
    const args = ["push", "--atomic", "--porcelain", ...leases, "--", this.#url, ...specs];
    const { code, stdout, stderr } = await this.#talk(repository, args, { answers: [1] });
    const assumed = updates.filter(({ ref, commit, expected }) => !commit && this.#pushed.delete(ref) && !expected);
    if (code === 0) {
      for (const { ref, commit } of updates) if (commit) this.#pushed.add(ref);
      return true;
    }
    if (assumed.length > 0) return this.push(repository, wanted);
    const said = `${stderr}\n${stdout.toString()}`;
    const rejection = readRejection(said);
    if (rejection === "lost race") return false;
    throw rejection ?? new GitError(args, said);
  }

  /** No server promises to take the deletion of a ref that is gone, and its refusal would stop the whole push. */
  async #due(repository: Repository, updates: readonly RefUpdate[]): Promise<readonly RefUpdate[]> {
    const deleted = updates.flatMap(({ ref, commit, expected }) =>
      commit || expected || this.#pushed.has(ref) ? [] : ref,
    );
    if (deleted.length === 0) return updates;
    const present = await this.list(repository, deleted);
    return updates.filter(({ ref }) => !deleted.includes(ref) || present.has(ref));
  }

  async #talk({ git }: Repository, args: readonly string[], options?: GitOptions): Promise<GitResult> {
    return git.run(args, { ...options, env: await this.#env() });
  }

  async #env(): Promise<Record<string, string>> {
    if (!this.#token) return {};
    const credentials = Buffer.from(`x-access-token:${await this.#token()}`).toString("base64");
    return {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "http.extraHeader",
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${credentials}`,
    };
  }
}
