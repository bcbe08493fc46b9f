import { unique } from "../core/lists.ts";
import { obey } from "../director/obey.ts";
import { type Draft, type Journal, stateOf } from "../log/journal.ts";
import type { RunEvent } from "../run/events.ts";
import { isJustBegun, running } from "../run/history.ts";
import type { News } from "../run/news.ts";
import type { RunState, StepRecord } from "../run/state.ts";
import { noticePush, type Tips } from "./branch.ts";
import { type Environment, isLead } from "./host.ts";
import { loadRules, type Rules } from "./policy.ts";

/** What has happened outside this process. */
export interface Sighting {
  news: News;
  tips: Tips;
  rules: Rules;
  /** The head that the log named just before the tips were read. */
  loggedHead: string | undefined;
  deadLeases: string[];
}

const NO_NEWS: News = { commands: [], requests: [], events: [] };

/** Keeps up with people, the branches, the configuration and the other jobs. */
export class Lookout {
  tips: Tips;
  rules: Rules;
  readonly #environment: Environment;
  readonly #journal: Journal;
  /** The head that the log named when this process last wrote to it. Any other must be fetched first. */
  #knownHead: string | undefined;
  /** A log that has only just begun need not be read again for the first look. */
  #isLogFresh: boolean;

  private constructor(environment: Environment, journal: Journal, state: RunState, tips: Tips, rules: Rules) {
    this.#environment = environment;
    this.#journal = journal;
    this.#knownHead = state.head;
    this.#isLogFresh = isJustBegun(state);
    this.tips = tips;
    this.rules = rules;
  }

  static async open(environment: Environment, journal: Journal, state: RunState): Promise<Lookout> {
    const tips = await environment.host.tips(state);
    return new Lookout(environment, journal, state, tips, await loadRules(environment, state, tips.trunk));
  }

  async look(): Promise<Sighting> {
    const environment = this.#environment;
    const { host } = environment;
    if (!this.#isLogFresh) await this.#journal.reload();
    this.#isLogFresh = false;
    const state = stateOf(this.#journal);
    const leases = unique(running(state).map(({ lease }) => lease)).filter((lease) => lease !== host.lease);
    const [news, alive] = isLead(environment)
      ? await Promise.all([host.listen(state), Promise.all(leases.map((lease) => host.isAlive(lease)))])
      : [NO_NEWS, leases.map(() => true)];
    const base = news.events.findLast((event) => event.type === "pull.changed")?.base ?? state.base;
    const tips = await host.tips({ ...state, base });
    const rules = await loadRules(environment, state, tips.trunk);
    return { news, tips, rules, loggedHead: state.head, deadLeases: leases.filter((_, index) => !alive[index]) };
  }

  /** Adds to a draft what has happened to the other jobs, the pull request and its branch. */
  async recordChanges(draft: Draft, sighting: Sighting | undefined, isOurs: (id: string) => boolean): Promise<void> {
    const { host } = this.#environment;
    const { base, head } = stateOf(draft);
    let tips: Tips | undefined;
    if (sighting) {
      const isLost = ({ id, lease }: StepRecord): boolean =>
        lease === host.lease ? !isOurs(id) : sighting.deadLeases.includes(lease);
      draft.add(...running(stateOf(draft)).filter(isLost).map(lost), ...sighting.news.events);
      this.rules = sighting.rules;
      // Tips that were read before a landing would make that landing look like a person's push.
      tips = sighting.loggedHead === head ? sighting.tips : { ...sighting.tips, head };
    }
    if (draft.isRetry || head !== this.#knownHead) tips = await host.tips(stateOf(draft));
    if (!tips) return;
    this.tips = tips;
    await noticePush(draft, this.#environment, tips, stateOf(draft).base !== base);
  }

  /** Call after each commit, with the head that its draft ended on. */
  settled(head: string | undefined): void {
    this.#knownHead = head;
  }
}

/** Adds the requests and commands that the log does not hold yet. */
export function recordOrders(draft: Draft, { requests, commands }: News = NO_NEWS): void {
  for (const request of requests) {
    if (!stateOf(draft).requests.some(({ key }) => key === request.key)) draft.add({ type: "request.made", request });
  }
  for (const command of commands) {
    if (!stateOf(draft).commands.some(({ id }) => id === command.id)) draft.add(...obey(stateOf(draft), command));
  }
}

/** Nobody knows what a killed step spent, so it is charged all that it could have. */
function lost({ id, allowanceUsd }: StepRecord): RunEvent {
  const failure = {
    kind: "lost",
    cause: "The job was killed in the middle of a step.",
    fix: "The work job's log may say why.",
  } as const;
  return { type: "step.failed", id, costUsd: allowanceUsd, agents: 0, failure };
}
