import { withRetries } from "../core/retry.ts";
import { pullOf } from "../run/history.ts";
import { baseBranchOf } from "../run/identity.ts";
import type { News } from "../run/news.ts";
import { foundationOf, partsOf } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import type { Tracker } from "../steps/context.ts";
import { plannedFiles, progressOf } from "../view/family.ts";
import type { Site } from "./github-host.ts";
import { openParts, showToParents, startParts } from "./parts.ts";
import { type Issues, prerequisiteNews, wakeDependants } from "./prerequisites.ts";

/** All that ties a run on GitHub to other issues: its parent, its parts, its prerequisites and its dependants. */
export class Relatives implements Tracker {
  readonly #site: Site & Issues;
  #told: string | undefined;
  #shown: string | undefined;

  constructor(site: Site & Issues) {
    this.#site = site;
  }

  openParts(state: RunState): Promise<number[]> {
    return openParts(this.#site, state);
  }

  async retarget(state: RunState, base: string): Promise<void> {
    await this.#update(state, { base });
  }

  /** The run's own news, with that of its prerequisites. */
  async listen(state: RunState, own: () => Promise<News>): Promise<News> {
    const [first, events] = await Promise.all([own(), prerequisiteNews(this.#site, state)]);
    const closing = first.events.find((event) => event.type === "pull.changed" && event.state === "closed");
    const news = closing && (await this.#rescue(state)) ? await own() : first;
    return { ...news, events: [...news.events, ...events] };
  }

  /** Tells the others what has changed for them. Safe to repeat. */
  async tell(state: RunState): Promise<void> {
    if (state.origin.kind !== "issue") return;
    const progress = progressOf(state);
    const standing = JSON.stringify([progress, state.finished && state.head]);
    if (standing !== this.#told) {
      if (partsOf(state).length > 0) await startParts(this.#site, this.#site.clock, state);
      else await wakeDependants(this.#site, state);
      this.#told = standing;
    }
    const shown = JSON.stringify([progress, pullOf(state), plannedFiles(state)]);
    if (shown !== this.#shown) await showToParents(this.#site, state);
    this.#shown = shown;
  }

  /**
   * When a prerequisite's branch is deleted before pdlc has heard of the merge, GitHub closes the pull requests on
   * it, and reopens one only while that branch exists. So it is put back for a moment.
   */
  async #rescue(state: RunState): Promise<boolean> {
    const { repository, remote, clock } = this.#site;
    const commit = foundationOf(state);
    const [gone, shared] = [`refs/heads/${state.base}`, baseBranchOf(state.origin.number)];
    if (!commit || state.pullState !== "open" || state.base === shared) return false;
    if ((await withRetries(clock, () => remote.list(repository, [gone]))).size > 0) return false;
    await withRetries(clock, () => remote.fetchCommits(repository, [commit]));
    const restored = [
      { ref: gone, commit, expected: null },
      { ref: `refs/heads/${shared}`, commit },
    ];
    if (!(await remote.push(repository, restored))) return false;
    await this.#update(state, { state: "open" });
    await this.#update(state, { base: shared });
    await remote.push(repository, [{ ref: gone, commit: undefined, expected: commit }]);
    return true;
  }

  async #update(state: RunState, change: { base?: string; state?: "open" }): Promise<void> {
    const { octokit, repo } = this.#site.github;
    const number = pullOf(state);
    if (number) await octokit.pulls.update({ ...repo, pull_number: number, ...change });
  }
}
