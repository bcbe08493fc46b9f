import { PdlcError } from "../core/errors.ts";
import type { Clock } from "../core/clock.ts";
import type { LocalRemote } from "../git/local.ts";
import type { Repository } from "../git/repository.ts";
import type { Command } from "../run/commands.ts";
import { landings } from "../run/history.ts";
import { branchOf } from "../run/names.ts";
import type { RunState } from "../run/state.ts";
import type { Host } from "./host.ts";

/** A person's repository, with a private copy of as much of it as has been needed. */
export interface Desk {
  /** The person's own. It holds the logs, so no sandbox sees its objects. */
  own: Repository;
  remote: LocalRemote;
  repository: Repository;
  clock: Clock;
}

interface Terminal {
  /** What the person has said so far, oldest first. */
  commands: readonly Command[];
  judge(head: string): Promise<void>;
}

/** Whoever calls this holds the run's lock, and has begun its log. */
export function terminalHost({ own, remote, repository }: Desk, terminal: Terminal): Host {
  return {
    lease: `terminal.${process.pid}`,
    isAlive: async () => false,
    findOrigin: async () => undefined,
    // The run's number stands in, since its branch is all that a terminal has of a pull request.
    openPull: async (state) => state.origin.number,
    screenshots: async () => ({ images: [], notes: [] }),
    // The screen follows the log itself.
    publish: async () => {},
    // No job's time runs out here, so the caller is its own successor.
    handOver: async () => {},
    requestGate: ({ head }) => terminal.judge(head),

    async tips(state) {
      const [trunk, head] = await Promise.all([own.resolve(baseRef(state)), remote.tipOf(branchOf(state))]);
      if (!trunk)
        throw new PdlcError(
          `The run began on the branch ${state.base}, which no longer exists.`,
          "Make a branch of that name again, then run `pdlc resume`.",
        );
      await remote.fetchCommits(repository, head ? [trunk, head] : [trunk]);
      await repository.history?.join(trunk, head ?? trunk);
      return { trunk, head };
    },

    async resolve(name) {
      const commit = await own.resolve(name);
      if (commit) await remote.fetchCommits(repository, [commit]);
      return commit ?? repository.resolve(name);
    },

    async listen(state) {
      const fate = await fateOf(own, state);
      const events = fate === state.pullState ? [] : [{ type: "pull.changed", state: fate, base: state.base } as const];
      return { commands: [...terminal.commands], requests: [], events };
    },
  };
}

/** A run that began on a detached HEAD has that commit for its base. */
export function baseRef({ base }: Pick<RunState, "base">): string {
  return /^[0-9a-f]{40}$/.test(base) ? base : `refs/heads/${base}`;
}

/** Merging the branch ends a run, and so does deleting it. */
export async function fateOf(own: Repository, state: RunState): Promise<RunState["pullState"]> {
  if (!state.head) return "open";
  const [trunk, branch, head] = await Promise.all(
    [baseRef(state), `refs/heads/${branchOf(state)}`, state.head].map((name) => own.resolve(name)),
  );
  if (trunk && head && landings(state).length > 0 && (await own.contains(trunk, head))) return "merged";
  return branch ? "open" : "closed";
}
