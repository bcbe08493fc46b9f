import type { Config } from "../config/schema.ts";
import type { Clock } from "../core/clock.ts";
import { PdlcError } from "../core/errors.ts";
import { allSettled } from "../core/promises.ts";
import { withRetries } from "../core/retry.ts";
import { clip } from "../core/text.ts";
import { GitError } from "../git/git.ts";
import type { Remote } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import { accessLookup } from "../github/authority.ts";
import type { GitHub } from "../github/client.ts";
import { listen } from "../github/inbox.ts";
import { dispatch, gateStateOf, hasPassedGate, isRunning, jobsAtWork, recentRuns, setGate } from "../github/jobs.ts";
import { findOrigin } from "../github/origin.ts";
import { Noticeboard, withDescription } from "../github/publish.ts";
import { ensurePull, isStackedOn, openPulls } from "../github/pulls.ts";
import { screenshots } from "../github/screenshots.ts";
import type { Turnstile } from "../log/turnstile.ts";
import { isGreen, pullOf, verdictOf } from "../run/history.ts";
import { branchOf } from "../run/names.ts";
import { foundationOf, stackOf } from "../run/stack.ts";
import type { RunState } from "../run/state.ts";
import { description } from "../view/description.ts";
import { defuse } from "../view/markdown.ts";
import { publication } from "../view/publication.ts";
import type { Host } from "./host.ts";
import type { Issues } from "./prerequisites.ts";
import { Relatives } from "./relatives.ts";
import { turnTaker } from "./turns.ts";

/** A job that waits for a model pushes about once a minute, so this many stay near GitHub's advice of six unaided. */
const FEW_JOBS = 6;

/** A repository on GitHub, with a local copy of as much of it as has been needed. */
export interface Site {
  github: GitHub;
  repository: Repository;
  remote: Remote;
  clock: Clock;
  /** The one that the job's store pushes through. */
  turnstile?: Turnstile;
}

export function githubHost(site: Site & Issues, run: number, lease: string): Host {
  const { github, repository, remote, clock, turnstile } = site;
  const relatives = new Relatives(site);
  const access = accessLookup(github);
  const board = new Noticeboard(github);
  const fetch = (refs: string[]): Promise<Map<string, string>> =>
    withRetries(clock, () => remote.fetch(repository, refs));
  let images: ReturnType<Host["screenshots"]> | undefined;
  let pending: string | undefined;

  /** The work job only ever says "not yet". A verdict is the publish job's to give. */
  async function holdGate(state: RunState): Promise<void> {
    const { head } = state;
    const isOpen = state.origin.kind === "issue" && state.pullState === "open" && pullOf(state) !== undefined;
    const verdict = verdictOf(state);
    const isJudged = verdict !== undefined && (!verdict.green || state.finished !== undefined) && !state.gateRequest;
    if (!head || !isOpen || isJudged || pending === head) return;
    await setGate(
      github,
      head,
      { state: "pending", description: "pdlc has not finished this change" },
      `${github.url}/pull/${pullOf(state)}`,
    );
    pending = head;
  }

  async function requestGate({ head, at }: { head: string; at: number }): Promise<void> {
    const runs = await recentRuns(github, "judge", head);
    if (!runs.some(({ conclusion, createdAt }) => conclusion === null && createdAt > at))
      await dispatch(github, "judge", head);
  }

  /** A green verdict can be in the log alone: its publish job died, or a late "pending" or "error" came after it. */
  async function restoreGate(state: RunState): Promise<void> {
    const verdict = verdictOf(state);
    if (!verdict || !isGreen(state) || state.gateRequest || state.pullState !== "open") return;
    const gate = await gateStateOf(github, verdict.head);
    if (gate !== "success" && gate !== "failure") await requestGate(verdict);
  }

  return {
    lease,
    requestGate,
    hasTurn: turnTaker(github, clock, lease),
    isAlive: (other) => isRunning(github, other),
    findOrigin: () => findOrigin(github, run, access),
    listen: (state) => relatives.listen(state, () => listen(github, state, access)),
    tracker: relatives,
    // A review can do without the answer.
    hasPassedGate: (commit) => hasPassedGate(github, commit).catch(() => false),
    handOver: () => dispatch(github, "work", run),
    callLane: (lane) => dispatch(github, "work", run, lane),

    isCrowded: () => turnstile?.isCrowded ?? false,

    async lookForCrowd() {
      if (turnstile && !turnstile.isCrowded && (await jobsAtWork(github).catch(() => 0)) > FEW_JOBS) turnstile.engage();
    },

    async tips(state) {
      const [base, fallback] = [`refs/heads/${state.base}`, `refs/heads/${github.defaultBranch}`];
      const own = state.origin.kind === "pull" ? `refs/pull/${run}/head` : `refs/heads/${branchOf(state)}`;
      const tips = await fetch([base, fallback, own]);
      const foundation = foundationOf(state);
      if (foundation) await withRetries(clock, () => remote.fetchCommits(repository, [foundation]));
      // Nobody has merged what a stacked pull request is on, so that sets no policy.
      const isStacked = base !== fallback && isStackedOn(github, state.base, await openPulls(github, state.base));
      const trunk = (isStacked ? undefined : tips.get(base)) ?? tips.get(fallback);
      if (!trunk)
        throw new PdlcError(`The branch ${state.base} does not exist.`, "Push it, then comment `/pdlc resume`.");
      // Steps read any of the branch's commits, however many there are.
      await withRetries(clock, async () => repository.history?.join(trunk, tips.get(own) ?? trunk));
      return {
        trunk,
        base: isStacked && state.origin.kind === "pull" ? tips.get(base) : undefined,
        head: tips.get(own),
      };
    },

    async resolve(name) {
      if (!/^[0-9a-f]{40}$/.test(name)) {
        const found = await fetch([`refs/heads/${name}`, `refs/tags/${name}`]);
        const [tip] = found.values();
        return tip && repository.resolve(tip);
      }
      await withRetries(clock, () =>
        remote.fetchCommits(repository, [name]).catch((error: unknown) => {
          if (!(error instanceof GitError && /not our ref|unadvertised object/.test(error.message))) throw error;
        }),
      );
      return repository.resolve(name);
    },

    openPull: (state) =>
      ensurePull(
        github,
        {
          branch: branchOf(state),
          base: stackOf(state)?.branch ?? state.base,
          title: clip(defuse(state.origin.title), 250),
          body: withDescription("", description(state, github)),
        },
        state.startedAt,
      ),

    screenshots(state) {
      images ??= screenshots(github, state.origin);
      images.catch(() => {
        images = undefined;
      });
      return images;
    },

    async publish(state: RunState, config: Config) {
      await holdGate(state);
      await restoreGate(state);
      await allSettled([board.show(publication(state, config, github), pullOf(state)), relatives.tell(state)]);
    },
  };
}
