import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { Config } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { clipMiddle } from "../core/text.ts";
import { classifier } from "../gate/paths.ts";
import type { Repository } from "../git/repository.ts";
import { done, latest } from "../run/history.ts";
import { foundationOf, inheritedEquipment } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import type { Runner } from "../sandbox/runner.ts";
import { Load } from "../workspace/load.ts";
import { type Open, onDemand } from "../workspace/on-demand.ts";
import { downloadsLate, setUp, warmUp } from "../workspace/prepare.ts";
import { Shelf } from "../workspace/shelf.ts";
import { Workspace } from "../workspace/workspace.ts";

interface Site {
  state: RunState;
  config: Config;
  trunk: string;
  head: string;
}

/** Lends out workspaces. The project is set up once, and then copied. */
export class Workshop {
  readonly #repository: Repository;
  readonly #runner: Runner;
  readonly #scratch: string;
  readonly #templates = new Map<string, Promise<Shelf>>();
  readonly #readers: Shelf;
  readonly #idleCores = pLimit(Math.ceil(availableParallelism() / 2));
  readonly #load: Load;
  readonly #closing = new AbortController();
  #background: Promise<unknown> | undefined;

  constructor(repository: Repository, runner: Runner, scratch: string) {
    this.#repository = repository;
    this.#load = new Load(runner);
    this.#runner = this.#load.runner;
    this.#scratch = scratch;
    this.#readers = new Shelf((commit) => Workspace.create(repository, commit, this.#runner, scratch));
  }

  /** A commit's files alone, for tools that cannot write. They are checked out only if one is called. */
  bare<T>(commit: string, use: (open: Open) => Promise<T>): Promise<T> {
    return onDemand((hold) => this.#readers.share(commit, hold), use);
  }

  /** A commit's files for commands that write, in a workspace that nobody gets afterwards. */
  async throwaway<T>(commit: string, use: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = await Workspace.create(this.#repository, commit, this.#runner, this.#scratch);
    return use(workspace).finally(() => workspace.dispose());
  }

  /** A commit with the project's dependencies installed. */
  async ready<T>(site: Site, commit: string, use: (workspace: Workspace) => Promise<T>): Promise<T> {
    return (await this.#template(site)).lend(commit, use);
  }

  /** Begins the project's set-up before a step needs it. That step tries again after a fault, and reports it. */
  setUpAhead(site: Site): void {
    if (!this.#closing.signal.aborted) this.#inBackground(this.#template(site));
  }

  /** Stops a set-up that nobody came to need, and waits until no background work is left. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#background;
  }

  /** As `ready`, but `use` begins once the project is set up, while its own copy is still being made. */
  async soonReady<T>(site: Site, commit: string, use: (workspace: Promise<Workspace>) => Promise<T>): Promise<T> {
    const shelf = await this.#template(site);
    return onDemand(
      (hold) => shelf.lend(commit, hold),
      (open) => use(open()),
    );
  }

  /** The same as `ready` for work that nobody waits for, which begins only while half of the cores are free. Its faults are dropped. */
  aside(site: Site, commit: string, signal: AbortSignal, use: (workspace: Workspace) => Promise<void>): void {
    const whenIdle = async (): Promise<void> => {
      await this.#load.below(this.#idleCores.concurrency, signal);
      await this.ready(site, commit, use);
    };
    this.#inBackground(this.#idleCores(whenIdle));
  }

  /**
   * What may be set up with the network on: the trunk where the branch left it, the dependencies that a maintainer
   * approved, and manifests that people changed. It holds nothing that an Actor wrote.
   */
  async trustedCommit({ state, config, trunk, head }: Site): Promise<string> {
    const repository = this.#repository;
    const left = await repository.mergeBase(trunk, head);
    if (state.origin.kind === "pull" || state.pullState === "merged") return left;
    const fork = await this.#withEquipment(left, inheritedEquipment(state));
    const equipped = latest(state, "equip")?.outcome.commit;
    const merged = equipped ? await repository.merge(fork, equipped) : undefined;
    const start = merged?.conflicts.length === 0 ? merged.tree : (equipped ?? fork);
    const byActors = new Set(done(state, "build").flatMap(({ outcome }) => outcome.work?.files ?? []));
    const foundation = foundationOf(state);
    for (const { path } of foundation ? await repository.changedFiles(fork, foundation) : []) byActors.add(path);
    const paths = classifier(config);
    const changed = state.personPushedSeq === undefined ? [] : await repository.changedFiles(start, head);
    const byPeople = changed.map(({ path }) => path).filter((file) => paths.isManifest(file) && !byActors.has(file));
    if (!equipped && byPeople.length === 0) return fork;
    const tree = await repository.graftTree(start, head, byPeople);
    return repository.commit(tree, equipped ? [equipped, fork] : [fork], "Bring the approved set-up up to date");
  }

  /** A stacked run needs what was approved for its prerequisites, though not their Actors' work. */
  async #withEquipment(start: string, approved: readonly string[]): Promise<string> {
    let commit = start;
    for (const equipped of approved) {
      const { tree, conflicts } = await this.#repository.merge(commit, equipped);
      commit =
        conflicts.length > 0
          ? equipped
          : await this.#repository.commit(tree, [commit, equipped], "Add what was approved for a prerequisite");
    }
    return commit;
  }

  #inBackground(work: Promise<unknown>): void {
    this.#background = Promise.allSettled([this.#background, work]).then(() => {});
  }

  async #template(site: Site): Promise<Shelf> {
    const trusted = await this.trustedCommit(site);
    const key = `${await this.#repository.treeOf(trusted)} ${JSON.stringify(site.config.commands)}`;
    const template = this.#templates.get(key) ?? this.#setUp(trusted, site.config);
    this.#templates.set(key, template);
    template.catch(() => this.#templates.delete(key));
    return template;
  }

  async #setUp(commit: string, config: Config): Promise<Shelf> {
    const { signal } = this.#closing;
    const workspace = await Workspace.create(this.#repository, commit, this.#runner, this.#scratch);
    const result = await setUp(workspace, config, signal);
    if (result && result.exitCode !== 0) {
      throw new PdlcError(
        `The setup command ${result.timedOut ? "ran out of time" : `exited with ${result.exitCode}`}:\n\n~~~~\n${clipMiddle(result.output, 2000)}\n~~~~`,
        "Mend `commands.setup` in `.pdlc/config.yml`, or install its toolchain in the workflow's work job.",
      );
    }
    if (downloadsLate(config, await this.#repository.listFiles(commit))) await warmUp(workspace, config, signal);
    return new Shelf(
      (at) => workspace.copy(at, { reusable: true }),
      (used) => used.renew(),
    );
  }
}
