import { usd } from "../core/format.ts";
import { fails } from "../run/history.ts";
import type { StepRecord } from "../run/state.ts";
import { keyOf } from "../run/steps.ts";
import { Allowance } from "./allowance.ts";
import type { Ending, Launch } from "./execute.ts";
import type { Environment, StepExecutor } from "./host.ts";

/** After a rate limit, fewer Actors run for this long. */
const NARROW_MS = 2 * 60_000;

/** What a step is started with. */
export type Setting = Pick<Launch, "state" | "config" | "trunk" | "base">;

interface Hooks {
  /** Reserves more money for a step in the log, and says how much. */
  extend(id: string, shortUsd: number): Promise<number | undefined>;
  onEnding(ending: Ending): void;
}

interface Member {
  record: StepRecord;
  controller: AbortController;
  /** Present until the log holds the step's start. */
  settle?: (isLogged: boolean) => void;
  ending?: Ending;
}

/** The steps that this process is running. */
export class Crew {
  readonly #environment: Environment;
  readonly #hooks: Hooks;
  readonly #members = new Map<string, Member>();
  readonly #opened = new Set<StepExecutor>();
  #executor: StepExecutor | undefined;
  #opening: Promise<StepExecutor> | undefined;
  #narrowed = { width: Number.POSITIVE_INFINITY, until: 0 };

  constructor(environment: Environment, hooks: Hooks) {
    this.#environment = environment;
    this.#hooks = hooks;
  }

  get size(): number {
    return this.#members.size;
  }

  /** How many Actors the model's rate limit allows for now. */
  get width(): number {
    return this.#environment.clock.now() < this.#narrowed.until ? this.#narrowed.width : Number.POSITIVE_INFINITY;
  }

  /** Steps that have ended, and wait for the log to say so. */
  get endings(): Ending[] {
    return [...this.#members.values()].flatMap(({ ending }) => ending ?? []);
  }

  /** A review that found nothing changes no other step's course, so while Actors work it can ride with a later push. */
  get hasNews(): boolean {
    const members = [...this.#members.values()];
    const isBuilding = members.some(({ record, ending }) => record.step.kind === "build" && !ending);
    return members.some(({ record, ending }) => ending && !(isBuilding && isCleanReview(record, ending)));
  }

  has(id: string): boolean {
    return this.#members.has(id);
  }

  /** Gets all that steps need, or throws a PdlcError that says what is missing. */
  async prepare({ state, config, trunk }: Setting): Promise<void> {
    const environment = this.#environment;
    this.#opening ??=
      environment.openSteps?.(state, config, trunk) ??
      import("./execute.ts").then(({ openSteps }) => openSteps(environment, state, config, trunk));
    this.#executor = await this.#opening.catch((error: unknown) => {
      this.retool();
      throw error;
    });
    this.#opened.add(this.#executor);
  }

  /** The next `prepare` starts afresh, as it must when the configuration has gained a sandbox or commands. */
  retool(): void {
    this.#opening = undefined;
    this.#executor = undefined;
  }

  /** Starts a step. It can get ready at once, but spends nothing before `confirm`. */
  async launch(record: StepRecord, setting: Setting): Promise<Ending> {
    if (!this.#executor) throw new Error(`Step ${record.id} was started with nothing prepared.`);
    const member: Member = { record, controller: new AbortController() };
    const isLogged = new Promise<boolean>((resolve) => {
      member.settle = resolve;
    });
    this.#members.set(record.id, member);
    const ending = await this.#executor({
      ...setting,
      record,
      allowance: new Allowance(record.allowanceUsd, (shortUsd) => this.#hooks.extend(record.id, shortUsd), isLogged),
      signal: member.controller.signal,
      onRateLimit: () => this.#narrow(),
    });
    member.ending = ending;
    if (this.#members.get(record.id) === member) this.#hooks.onEnding(ending);
    return ending;
  }

  /** The log now holds the start of every step that was launched. */
  confirm(): void {
    for (const member of this.#members.values()) {
      if (!member.settle) continue;
      member.settle(true);
      member.settle = undefined;
      this.#environment.report(`${member.record.id} started: ${keyOf(member.record.step)}`);
    }
  }

  /** Drops the steps whose start did not reach the log. */
  withdraw(): void {
    for (const [id, { controller, settle }] of this.#members) {
      if (!settle) continue;
      controller.abort();
      settle(false);
      this.#members.delete(id);
    }
  }

  /** The log now holds this step's end. */
  release(ending: Ending): void {
    this.#members.delete(ending.id);
    const how = "failure" in ending ? `failed: ${ending.failure.cause}` : "finished";
    this.#environment.report(`${ending.id} ${how} (${usd(ending.costUsd)})`);
  }

  stop(): void {
    for (const { controller } of this.#members.values()) controller.abort();
  }

  async close(): Promise<void> {
    this.stop();
    for (const executor of this.#opened) await executor.close?.();
  }

  #narrow(): void {
    const actors = [...this.#members.values()].filter(({ record }) => record.step.kind === "build").length;
    this.#narrowed = { width: Math.max(1, Math.floor(actors / 2)), until: this.#environment.clock.now() + NARROW_MS };
  }
}

function isCleanReview({ step }: StepRecord, ending: Ending): boolean {
  const outcome = "result" in ending ? ending.result.outcome : undefined;
  const isFirst = step.kind === "review" && step.recheck.length === 0;
  return isFirst && outcome?.kind === "review" && !outcome.critiques.some(fails);
}
