import { PdlcError } from "../core/errors.ts";
import { digest } from "../core/text.ts";
import { decideInLane, LEAD } from "../director/lanes.ts";
import { PushRefused } from "../git/rejection.ts";
import { type Draft, type Journal, stateOf } from "../log/journal.ts";
import type { RunEvent } from "../run/events.ts";
import { done, isJustBegun, running } from "../run/history.ts";
import type { RunState, StepRecord } from "../run/state.ts";
import { recordEnding } from "./branch.ts";
import type { Crew, Setting } from "./crew.ts";
import type { Ending } from "./execute.ts";
import { type Environment, isLead } from "./host.ts";
import { type Lookout, recordOrders, type Sighting } from "./lookout.ts";
import { basisOfRules, loadRules } from "./policy.ts";

/** These change nothing outside this machine, so they can get ready while their start is still being pushed. */
const EARLY = ["triage", "build", "integrate"];

/** Writes what has happened, and what the Director starts next, in one atomic append. */
export class Scribe {
  /** A step was ready, and this job had no time left to start it. */
  leftWork = false;
  readonly #environment: Environment;
  readonly #journal: Journal;
  readonly #lookout: Lookout;
  readonly #crew: Crew;
  readonly #isLate: () => boolean;

  constructor(environment: Environment, journal: Journal, lookout: Lookout, crew: Crew, isLate: () => boolean) {
    this.#environment = environment;
    this.#journal = journal;
    this.#lookout = lookout;
    this.#crew = crew;
    this.#isLate = isLate;
  }

  async advance(sighting: Sighting | undefined): Promise<void> {
    const { endings } = this.#crew;
    // A refusal is blamed on as little as can be: first on a quick step that came along, then on the steps that push.
    return this.#append(sighting, endings, true)
      .catch(onRefusal(() => this.#append(sighting, endings, false)))
      .catch(onRefusal((error) => this.#append(sighting, endings.map(refused(error)), false)));
  }

  /** A run that has only just begun is sure to need the tools, so they are got before any step is due. */
  async getReady(state: RunState): Promise<void> {
    if (!isJustBegun(state) || this.#lookout.rules.fault) return;
    // A fault is met again, and reported, when the first step is due.
    await this.#crew.prepare(this.#setting(state)).catch(() => {});
  }

  async #append(sighting: Sighting | undefined, endings: readonly Ending[], mayFinish: boolean): Promise<void> {
    const crew = this.#crew;
    let drafted = { state: stateOf(this.#journal), ended: endings };
    const events = await this.#journal
      .commit(async (draft) => {
        crew.withdraw();
        await this.#record(draft, sighting, endings);
        const ended = [...endings, ...(await this.#start(draft, mayFinish))];
        drafted = { state: stateOf(draft), ended };
      })
      .catch((error: unknown) => {
        crew.withdraw();
        throw error;
      });
    const { state, ended } = drafted;
    this.#lookout.settled(state.head);
    for (const record of startedBy(events, state)) {
      if (!crew.has(record.id)) void crew.launch(record, this.#setting(state));
    }
    crew.confirm();
    for (const ending of ended) crew.release(ending);
  }

  async #record(draft: Draft, sighting: Sighting | undefined, endings: readonly Ending[]): Promise<void> {
    const lookout = this.#lookout;
    await lookout.recordChanges(draft, sighting, (id) => this.#crew.has(id));
    for (const ending of endings) await recordEnding(draft, this.#environment.repository, lookout.tips.trunk, ending);
    if (basisOfRules(stateOf(draft)) !== lookout.rules.basis) {
      lookout.rules = await loadRules(this.#environment, stateOf(draft), lookout.tips.trunk);
      this.#crew.retool();
    }
    recordOrders(draft, sighting?.news);
  }

  /** Adds the next steps. One that only writes a commit takes a moment, so it ends in this same append. */
  async #start(draft: Draft, mayFinish: boolean): Promise<Ending[]> {
    const events = await this.#decide(draft);
    draft.add(...events);
    const state = stateOf(draft);
    let quick: Promise<Ending> | undefined;
    for (const record of startedBy(events, state)) {
      if (mayFinish && !quick && isQuick(state, record)) quick = this.#crew.launch(record, this.#setting(state));
      else if (EARLY.includes(record.step.kind)) void this.#crew.launch(record, this.#setting(state));
    }
    if (!quick) return [];
    await recordEnding(draft, this.#environment.repository, this.#lookout.tips.trunk, await quick);
    return [await quick, ...(await this.#start(draft, false))];
  }

  async #decide(draft: Draft): Promise<RunEvent[]> {
    const state = stateOf(draft);
    const { host, signal, admit, lane = LEAD } = this.#environment;
    const { rules } = this.#lookout;
    const width = Math.min(rules.config.limits.width, this.#crew.width);
    const events = decideInLane(state, rules, { lane, lease: host.lease, width });
    if (!events.some(({ type }) => type === "step.started")) return events;
    this.leftWork = this.#isLate();
    if (signal.aborted || this.leftWork) return [];
    try {
      if (rules.fault) throw rules.fault;
      await this.#crew.prepare(this.#setting(state));
      const drafted = draft.entries.map(({ event }) => event);
      return admit?.([...drafted, ...events]).slice(drafted.length) ?? events;
    } catch (error) {
      if (!(error instanceof PdlcError)) throw error;
      // The key changes with each `/pdlc resume`, so that a fault which is still there is reported again.
      const key = `setup:${digest(error.message)}:${state.commands.filter(({ name }) => name === "resume").length}`;
      const isSaid = state.waiting?.key === key || running(state).length > 0;
      return isSaid || !isLead(this.#environment)
        ? []
        : [{ type: "run.waiting", wait: { key, reason: "setup", cause: error.message, fix: error.fix } }];
    }
  }

  #setting(state: RunState): Setting {
    const { rules, tips } = this.#lookout;
    return { state, config: rules.config, trunk: tips.trunk, base: tips.base };
  }
}

function startedBy(events: readonly RunEvent[], state: RunState): StepRecord[] {
  const ids = events.flatMap((event) => (event.type === "step.started" ? event.id : []));
  return running(state).filter(({ id }) => ids.includes(id));
}

function isQuick(state: RunState, { step }: StepRecord): boolean {
  if (step.kind === "retro") return !step.reflect;
  if (step.kind !== "integrate") return ["branch", "adopt", "cut"].includes(step.kind);
  return done(state, "build").some(({ id, outcome }) => id === step.build && outcome.work?.base === state.head);
}

function onRefusal<T>(next: (error: PushRefused) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof PushRefused) return next(error);
    throw error;
  };
}

function refused({ message: cause, fix }: PushRefused): (ending: Ending) => Ending {
  return (ending) =>
    "result" in ending && (ending.result.land ?? ending.result.refs)
      ? { id: ending.id, costUsd: ending.costUsd, agents: ending.agents, failure: { kind: "fault", cause, fix } }
      : ending;
}
