import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import { Git } from "./git.ts";

/** Fetches commits, with git's options for how much of their past comes too. */
export type Fetch = (commits: readonly string[], depth: readonly string[]) => Promise<void>;

/** Few branches start further back, and beside a large tree this much history costs little. */
const FIRST_DEPTH = "--depth=50";
const GREATER_DEPTH = "--depth=1000";
const WHOLE = "--unshallow";

/** The past of a repository that begins with recent commits alone. It grows when an answer needs that, and never shrinks. */
export class History {
  /** Await it before looking at what is here: a head start's commits arrive before their cuts are known. */
  headStarted: Promise<void> | undefined;
  readonly #git: Git;
  readonly #cutsFile: string;
  /** Git cannot fetch twice at once into a shallow repository. */
  readonly #inTurn = pLimit(1);
  readonly #joined = new Set<string>();
  #tips: string[] = [];
  #depthsLeft = [GREATER_DEPTH, WHOLE];
  #fetch: Fetch | undefined;

  constructor(gitDir: string) {
    this.#git = new Git(gitDir, { GIT_DIR: gitDir });
    this.#cutsFile = path.join(gitDir, "shallow");
  }

  /** Only the first fetch has a depth. Later ones bring all that leads up to what is here, which a depth could cut off. */
  add(commits: readonly string[], fetch: Fetch, { areHere = false } = {}): Promise<void> {
    return this.#inTurn(async () => {
      if (!areHere) await fetch(commits, this.#fetch ? [] : [FIRST_DEPTH]);
      if (this.#fetch) this.#depthsLeft = this.#depthsLeft.slice(-1);
      this.#fetch = fetch;
      this.#tips.push(...commits);
    });
  }

  /** Begins on refs that the first `add` will want, so that it finds their commits here. */
  headStart(refs: readonly string[], fetch: Fetch): void {
    this.headStarted = this.#inTurn(() => fetch(refs, [FIRST_DEPTH])).catch(() => {});
  }

  /** Whether nothing has been added yet. */
  get isBlank(): boolean {
    return this.#fetch === undefined;
  }

  /** For a repository that was cut by someone else, at `cuts`. Nothing is fetched until an answer needs it. */
  adopt(cuts: readonly string[], fetch: Fetch): void {
    this.#tips = [...cuts];
    this.#depthsLeft = [FIRST_DEPTH, GREATER_DEPTH, WHOLE];
    this.#fetch = fetch;
  }

  /** Makes sure that the true merge base of two commits is here, and every commit that follows it. */
  async join(one: string, other: string): Promise<void> {
    const pair = [one, other].sort().join();
    if (one === other || !existsSync(this.#cutsFile) || this.#joined.has(pair)) return;
    await this.deepenUntil(() => this.#isJoined(one, other));
    this.#joined.add(pair);
  }

  /** With no test, fetches the whole history. */
  deepenUntil(isEnough?: () => Promise<boolean>): Promise<void> {
    return this.#inTurn(async () => {
      for (const depth of this.#depthsLeft.slice(isEnough ? 0 : -1)) {
        if (!existsSync(this.#cutsFile) || (await isEnough?.())) return;
        await this.#fetch?.(this.#tips, [depth]);
        this.#depthsLeft = this.#depthsLeft.slice(this.#depthsLeft.indexOf(depth) + 1);
      }
    });
  }

  /** Whether the past of any of these commits is missing. */
  async isCutAt(commits: readonly string[]): Promise<boolean> {
    const cuts = new Set((await readFile(this.#cutsFile, "utf8")).match(/\w+/g));
    return commits.some((commit) => cuts.has(commit));
  }

  /** A common ancestor may be in sight while a better one lies behind a cut. Not so if every cut is a common ancestor. */
  async #isJoined(one: string, other: string): Promise<boolean> {
    const [apart, bases] = await Promise.all([
      this.#git.text(["rev-list", `${one}...${other}`, "--"]),
      this.#git.text(["merge-base", "--all", one, other], { answers: [1] }),
    ]);
    // To merge two sides that have several bases, git first merges those, which reaches further back.
    return !bases.includes("\n") && !(await this.isCutAt(apart.split("\n")));
  }
}
