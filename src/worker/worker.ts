import { explain, PdlcError } from "../core/errors.ts";
import { usd } from "../core/format.ts";
import { digest } from "../core/text.ts";
import { extension } from "../director/budget.ts";
import { decide } from "../director/decide.ts";
import { obey } from "../director/obey.ts";
import { PushRefused } from "../git/remote.ts";
import { type Draft, Journal } from "../log/journal.ts";
import type { RunEvent } from "../run/events.ts";
import { running } from "../run/history.ts";
import type { News } from "../run/news.ts";
import type { RunState, StepRecord } from "../run/state.ts";
import { keyOf } from "../run/steps.ts";
import { Allowance } from "./allowance.ts";
import { noticePush, recordEnding, type Tips } from "./branch.ts";
import type { Ending, Toolkit } from "./execute.ts";
import type { Environment } from "./host.ts";
import { loadRules, type Rules } from "./policy.ts";
import { Publisher } from "./publisher.ts";

const LISTEN_MS = 10_000;
const MINUTE_MS = 60_000;
/** After `limits.jobMinutes`, steps under way get this long before they are stopped. */
const GRACE_MS = 45 * MINUTE_MS;
/** After a rate limit, fewer Actors run for this long. */
const NARROW_MS = 2 * MINUTE_MS;

/** Works on one run until it is finished, needs a person, or must be handed to a successor. */
export async function work(environment: Environment): Promise<RunState | undefined> {
  const { run, store, clock, host, secrets } = environment;
  const journal = new Journal(run, store, clock, secrets);
  if (!(await journal.reload())) {
    const origin = await host.findOrigin();
    if (!origin) return undefined;
    await journal.commit((draft) => draft.add(...(draft.state ? [] : [{ type: "run.started", origin } as const])));
  }
  const state = stateOf(journal);
  const tips = await host.tips(state);
  await new Worker(environment, journal, tips, await loadRules(environment, state, tips.trunk)).run();
  return journal.state;
}

function stateOf({ state }: { state: RunState | undefined }): RunState {
  if (!state)
    throw new PdlcError("The run's log was deleted while pdlc worked on it.", "Comment `/pdlc start` to begin again.");
  return state;
}

class Worker {
  readonly #environment: Environment;
  readonly #journal: Journal;
  readonly #publisher: Publisher;
  readonly #startedAt: number;
  readonly #underWay = new Map<string, AbortController>();
  readonly #endings: Ending[] = [];
  #tips: Tips;
  #rules: Rules;
  #toolkit: Promise<Toolkit> | undefined;
  #wake = new AbortController();
  #narrowed = { width: Number.POSITIVE_INFINITY, until: 0 };
  #leftWork = false;

  constructor(environment: Environment, journal: Journal, tips: Tips, rules: Rules) {
    const { host, clock } = environment;
    this.#environment = environment;
    this.#journal = journal;
    this.#tips = tips;
    this.#rules = rules;
    this.#startedAt = clock.now();
    this.#publisher = new Publisher(
      () => host.publish(stateOf(journal), this.#rules.config),
      clock,
      environment.report,
    );
  }

  async run(): Promise<void> {
    const { host, signal } = this.#environment;
    signal.addEventListener("abort", () => this.#stopSteps());
    try {
      await this.#loop();
    } finally {
      this.#stopSteps();
      await this.#publisher.close();
    }
    const state = stateOf(this.#journal);
    if (signal.aborted) return;
    if (this.#leftWork) await host.handOver();
    else if (state.gateRequest && state.pullState === "open") await host.requestGate(state.gateRequest);
  }

  async #loop(): Promise<void> {
    const { clock, signal, report } = this.#environment;
    let listenAt = 0;
    for (;;) {
      const isIdle = this.#underWay.size === 0;
      let news: News | undefined;
      if (!signal.aborted && (isIdle || clock.now() >= listenAt)) {
        // While steps run, a bad moment at GitHub must not cost their work.
        news = await this.#listen().catch((error: unknown) => {
          if (isIdle) throw error;
          report(`Could not look for commands, and will try again: ${explain(error)}`);
          return undefined;
        });
        listenAt = clock.now() + LISTEN_MS;
      }
      this.#wake = new AbortController();
      await this.#advance(news);
      const state = stateOf(this.#journal);
      const isOverdue = clock.now() > this.#deadline() + GRACE_MS;
      if (state.held?.how === "cancelled" || state.pullState === "closed" || isOverdue) this.#stopSteps();
      if (this.#underWay.size === 0) {
        if (isIdle) return;
      } else if (this.#endings.length === 0) {
        await clock
          .sleep(signal.aborted ? LISTEN_MS : Math.max(0, listenAt - clock.now()), this.#wake.signal)
          .catch(() => {});
      }
    }
  }

  async #listen(): Promise<News> {
    const { host } = this.#environment;
    await this.#journal.reload();
    const state = stateOf(this.#journal);
    const others = running(state).filter(({ id }) => !this.#underWay.has(id));
    const [news, alive] = await Promise.all([
      host.listen(state),
      Promise.all(others.map(({ lease }) => lease !== host.lease && host.isAlive(lease))),
    ]);
    const base = news.events.findLast((event) => event.type === "pull.changed")?.base ?? state.base;
    this.#tips = await host.tips({ ...state, base });
    this.#rules = await loadRules(this.#environment, state, this.#tips.trunk);
    return { ...news, events: [...others.filter((_, index) => !alive[index]).map(lost), ...news.events] };
  }

  /** One atomic append: what has happened, and what the Director starts next. */
  async #advance(news: News | undefined): Promise<void> {
    const endings = this.#endings.splice(0);
    const commit = (ended: readonly Ending[]): Promise<RunEvent[]> =>
      this.#journal.commit((draft) => this.#draft(draft, news, ended));
    const events = await commit(endings).catch((error: unknown) => {
      if (!(error instanceof PushRefused)) throw error;
      const failure = { kind: "fault", cause: error.message, fix: error.fix } as const;
      return commit(
        endings.map((ending) =>
          "result" in ending && (ending.result.land ?? ending.result.refs)
            ? { id: ending.id, costUsd: ending.costUsd, agents: ending.agents, failure }
            : ending,
        ),
      );
    });
    for (const ending of endings) {
      this.#underWay.delete(ending.id);
      this.#environment.report(
        `${ending.id} ${"failure" in ending ? `failed: ${ending.failure.cause}` : "finished"} (${usd(ending.costUsd)})`,
      );
    }
    const state = stateOf(this.#journal);
    for (const event of events) {
      const record = event.type === "step.started" && state.steps.find(({ id }) => id === event.id);
      if (record) this.#launch(record, state);
    }
    if (events.length > 0 && this.#underWay.size > 0) this.#publisher.poke();
  }

  async #draft(draft: Draft, news: News | undefined, endings: readonly Ending[]): Promise<void> {
    const { host, repository } = this.#environment;
    const { base } = stateOf(draft);
    draft.add(...(news?.events ?? []));
    if (draft.isRetry) this.#tips = await host.tips(stateOf(draft));
    if (news || draft.isRetry) await noticePush(draft, repository, this.#tips, stateOf(draft).base !== base);
    for (const ending of endings) await recordEnding(draft, repository, this.#tips.trunk, ending);
    if (endings.some((ending) => "result" in ending && ["equip", "stack"].includes(ending.result.outcome.kind))) {
      this.#rules = await loadRules(this.#environment, stateOf(draft), this.#tips.trunk);
      this.#toolkit = undefined;
    }
    for (const request of news?.requests ?? []) {
      if (!stateOf(draft).requests.some(({ key }) => key === request.key)) draft.add({ type: "request.made", request });
    }
    for (const command of news?.commands ?? []) {
      if (!stateOf(draft).commands.some(({ id }) => id === command.id)) draft.add(...obey(stateOf(draft), command));
    }
    draft.add(...(await this.#decide(stateOf(draft))));
  }

  async #decide(state: RunState): Promise<RunEvent[]> {
    const { host, clock, signal } = this.#environment;
    const { config, fault } = this.#rules;
    const width = Math.min(
      config.limits.width,
      clock.now() < this.#narrowed.until ? this.#narrowed.width : Number.POSITIVE_INFINITY,
    );
    const events = decide(
      state,
      { ...this.#rules, config: { ...config, limits: { ...config.limits, width } } },
      host.lease,
    );
    if (!events.some(({ type }) => type === "step.started")) return events;
    this.#leftWork = clock.now() > this.#deadline();
    if (signal.aborted || this.#leftWork) return [];
    try {
      if (fault) throw fault;
      this.#toolkit ??= import("./execute.ts").then(({ openToolkit }) =>
        openToolkit(this.#environment, state, config, this.#tips.trunk),
      );
      await this.#toolkit;
      return this.#environment.admit?.(events) ?? events;
    } catch (error) {
      if (!(error instanceof PdlcError)) throw error;
      // The key changes with each `/pdlc resume`, so that a fault which is still there is reported again.
      const key = `setup:${digest(error.message)}:${state.commands.filter(({ name }) => name === "resume").length}`;
      const isSaid = state.waiting?.key === key || running(state).length > 0;
      return isSaid
        ? []
        : [{ type: "run.waiting", wait: { key, reason: "setup", cause: error.message, fix: error.fix } }];
    }
  }

  #launch(record: StepRecord, state: RunState): void {
    const controller = new AbortController();
    this.#underWay.set(record.id, controller);
    this.#environment.report(`${record.id} started: ${keyOf(record.step)}`);
    const launch = {
      record,
      state,
      config: this.#rules.config,
      trunk: this.#tips.trunk,
      base: this.#tips.base,
      allowance: new Allowance(record.allowanceUsd, (shortUsd) => this.#extend(record.id, shortUsd)),
      signal: controller.signal,
      onRateLimit: () => this.#narrow(),
    };
    void Promise.all([import("./execute.ts"), this.#toolkit]).then(async ([{ execute }, toolkit]) => {
      if (toolkit) this.#endings.push(await execute(this.#environment, toolkit, launch));
      this.#wake.abort();
    });
  }

  async #extend(id: string, shortUsd: number): Promise<number | undefined> {
    const [event] = await this.#journal.commit((draft) => {
      const more = extension(stateOf(draft), this.#rules, shortUsd);
      if (more !== undefined) draft.add({ type: "step.extended", id, usd: more });
    });
    return event?.type === "step.extended" ? event.usd : undefined;
  }

  #narrow(): void {
    const actors = running(stateOf(this.#journal)).filter(({ step }) => step.kind === "build").length;
    this.#narrowed = { width: Math.max(1, Math.floor(actors / 2)), until: this.#environment.clock.now() + NARROW_MS };
  }

  #deadline(): number {
    return this.#startedAt + this.#rules.config.limits.jobMinutes * MINUTE_MS;
  }

  #stopSteps(): void {
    for (const controller of this.#underWay.values()) controller.abort();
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
