import { randomBytes } from "node:crypto";
import type { App } from "./app.ts";
import type { Bare } from "./bare.ts";
import type * as Model from "./model.ts";
import { isPull } from "./model.ts";
import { found, Refusal } from "./refusal.ts";
import type { Webhooks } from "./webhooks.ts";

export interface Fault {
  /** `issues.createComment`, `POST /repos/{owner}/{repo}/pulls`, `graphql`, `git push` or `git fetch`. */
  route: string;
  status: number;
  times?: number;
  /** The request takes effect, and only its answer is lost. */
  afterWrite?: boolean;
  message?: string;
  headers?: Record<string, string>;
}

/** The server's clock, which a simulation replaces. */
export const wall = { now: () => Date.now() };

/** GitHub's times have whole seconds, so they cannot order things that happen close together. */
export function now(): string {
  return new Date(wall.now()).toISOString().replace(/\.\d+Z$/, "Z");
}

/** All that the server knows about its one repository. */
export class Hub {
  readonly owner = "acme";
  readonly repo = "shop";
  readonly fullName = "acme/shop";
  url = "";
  apiPrefix = "";
  defaultBranch = "main";
  roles: Record<string, Model.Role> = {};
  spentRequests = 0;
  app?: App;
  webhooks!: Webhooks;
  readonly bare: Bare;
  readonly settings: Model.Settings;
  readonly accounts = new Map<string, Model.Account>();
  readonly tokens = new Map<string, Model.Caller>();
  readonly issues: Model.Issue[] = [];
  readonly comments: Model.Comment[] = [];
  readonly reviews: Model.Review[] = [];
  readonly reviewComments: Model.ReviewComment[] = [];
  readonly reactions: Model.Reaction[] = [];
  readonly statuses: Model.Status[] = [];
  /** Checks that a required context may name, oldest first. */
  readonly checks: Model.Check[] = [];
  /** The commits that GitHub has signed. */
  readonly verified = new Set<string>();
  readonly queue: Model.QueueEntry[] = [];
  readonly attachments = new Map<string, { type: string; bytes: Buffer }>();
  /** What signed addresses serve, by path and query. */
  readonly downloads = new Map<string, { type: string; bytes: Buffer; expires: number }>();
  readonly listeners: ((event: Model.HubEvent) => Promise<void>)[] = [];
  readonly faults: Required<Fault>[] = [];
  readonly requests: Model.RequestRecord[] = [];
  readonly pushes: { actor: string; job?: Model.Caller["job"]; updates: Model.RefUpdate[]; at: number }[] = [];
  readonly refusals: { route: string; status: number; message: string; job?: Model.Caller["job"] }[] = [];
  /** Errors of the stand-in itself. */
  readonly crashes: unknown[] = [];
  // Real ids have outgrown 32 bits, and none looks like an issue's number.
  #lastId = 5_000_000_000;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(bare: Bare, settings: Model.Settings) {
    this.bare = bare;
    this.settings = settings;
  }

  get apiUrl(): string {
    return this.url + this.apiPrefix;
  }

  get graphqlUrl(): string {
    return `${this.url}${this.apiPrefix ? "/api" : ""}/graphql`;
  }

  get repoApiUrl(): string {
    return `${this.apiUrl}/repos/${this.fullName}`;
  }

  get htmlUrl(): string {
    return `${this.url}/${this.fullName}`;
  }

  get pulls(): Model.Pull[] {
    return this.issues.filter(isPull);
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** Runs one change at a time. `work` must not ask for a turn of its own. */
  inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  account(login: string): Model.Account {
    const type = login === this.owner ? "Organization" : /\[bot\]$|^Copilot$/.test(login) ? "Bot" : "User";
    const key = login.toLowerCase();
    if (!this.accounts.has(key)) this.accounts.set(key, { id: 1000 + this.accounts.size, login, type });
    return this.accounts.get(key)!;
  }

  authored(by: Model.Caller, body: string): Model.Authored {
    return { id: this.nextId(), user: by.account, body, createdAt: now(), updatedAt: now() };
  }

  issue(number: number): Model.Issue {
    return found(this.issues[number - 1]);
  }

  pull(number: number): Model.Pull {
    return found(this.pulls.find((pull) => pull.number === number));
  }

  /** Forks share the repository's objects, as on GitHub, and keep their branches in a hidden namespace. */
  branchRef(branch: string, fork?: string): string {
    return `${fork ? `refs/namespaces/${fork}/` : ""}refs/heads/${branch}`;
  }

  tip(branch = this.defaultBranch, fork?: string): Promise<string | undefined> {
    return this.bare.resolve(this.branchRef(branch, fork));
  }

  /** An event with no ref of its own happens on the default branch. */
  async emit(event: Omit<Model.HubEvent, "ref" | "sha"> & { ref?: string; sha?: string }): Promise<void> {
    const { ref = this.branchRef(this.defaultBranch), sha = (await this.tip())! } = event;
    for (const listener of this.listeners) await listener({ ...event, ref, sha });
  }

  signedUrl(path: string, content: { type: string; bytes: Buffer }, seconds: number): string {
    const address = `${path}?jwt=${randomBytes(24).toString("base64url")}&v=4`;
    this.downloads.set(address, { ...content, expires: Date.now() + seconds * 1000 });
    return this.url + address;
  }

  /** Does `work`, unless a fault is waiting for this route. */
  async withFaults<T>(route: string, work: () => Promise<T>): Promise<T> {
    const fault = this.faults.find((candidate) => candidate.route === route && candidate.times > 0);
    if (!fault) return work();
    fault.times--;
    if (fault.afterWrite) await work();
    throw new Refusal(fault.status, fault.message, { headers: fault.headers, blames: false });
  }
}
