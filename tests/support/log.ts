// A run's log, built event by event, for testing the Director and the views with no I/O.
import { parseConfig } from "../../src/config/schema.ts";
import { decide } from "../../src/director/decide.ts";
import type { Policy } from "../../src/director/move.ts";
import { obey } from "../../src/director/obey.ts";
import { parseCommand } from "../../src/run/commands.ts";
import {
  type Entry,
  entrySchema,
  type Failure,
  LOG_VERSION,
  type Origin,
  type RunEvent,
} from "../../src/run/events.ts";
import { running } from "../../src/run/history.ts";
import type { CheckedFinding, Critique, OutcomeOf, Plan, PlannedBatch } from "../../src/run/outcomes.ts";
import { fold, type RunState, type StepRecord } from "../../src/run/state.ts";
import { type CriticRole, keyOf, type Step, type StepKind, type StepOf } from "../../src/run/steps.ts";

/** How a kind of step ends, where that differs from a clean run. `nth` counts the earlier steps with the same key. */
export type Endings = {
  [K in StepKind]?: (step: StepOf<K>, nth: number) => Partial<OutcomeOf<K>> | { failed: Failure } | undefined;
};

export interface LogOptions {
  /** The text of `.pdlc/config.yml`, after its commands. */
  config?: string;
  origin?: Partial<Origin>;
  endings?: Endings;
  /** What each step that asks a model costs. */
  costUsd?: number;
}

export const batch = (id: string, rest: Partial<PlannedBatch> = {}): PlannedBatch => ({
  id,
  title: `Batch ${id}`,
  tasks: [id.slice(1)],
  after: [],
  files: [`src/${id}.js`],
  complexity: "standard",
  strategy: "S1",
  ...rest,
});

export const plan = (batches = [batch("b1")], criteria = 2): Plan => ({
  folder: ".pdlc/specs/1-points",
  criteria: Array.from({ length: criteria }, (_, index) => ({ id: `1.${index + 1}`, text: "It shall work." })),
  batches,
});

export const finding = (rest: Partial<CheckedFinding> = {}): CheckedFinding => ({
  severity: "blocking",
  title: "It rounds up",
  why: "Only whole euros count.",
  input: "150 cents",
  file: "src/b1.js",
  start: 1,
  end: 1,
  quote: "Math.round",
  inDiff: true,
  ...rest,
});

/** A review's ending, in which every critic passes but for what `by` gives. */
export const critiques = (step: StepOf<"review">, by: Partial<Record<CriticRole, Partial<Critique>>> = {}) => ({
  critiques: step.roles.map(
    (role): Critique => ({
      role,
      checked: "Read it.",
      findings: [],
      stillOpen: [],
      dropped: 0,
      drift: [],
      answers: [],
      ...by[role],
    }),
  ),
});

const START = Date.UTC(2030, 0, 15);
const REQUIREMENTS = { title: "Points", introduction: "Points.", requirements: [], constraints: [], outOfScope: [] };
const ORIGIN: Origin = {
  kind: "issue",
  number: 1,
  title: "Points",
  body: "",
  labels: [],
  author: "maya",
  authorCanWrite: true,
  startedBy: "maya",
  since: 0,
  base: "main",
  fork: false,
};

export class Log {
  readonly entries: Entry[] = [];
  /** A test may change these as it goes. */
  readonly policy: Policy;
  readonly endings: Endings;
  readonly #costUsd: number;

  constructor({ config = "", origin, endings, costUsd = 0.1 }: LogOptions = {}) {
    const month = { start: Date.UTC(2030, 0), elsewhereUsd: 0 };
    this.policy = { config: parseConfig(`commands:\n  test: npm test\n${config}`), month };
    this.endings = { ...endings };
    this.#costUsd = costUsd;
    this.add({ type: "run.started", origin: { ...ORIGIN, ...origin } });
  }

  get state(): RunState {
    return fold(this.entries)!;
  }

  /** Events are checked as the store checks them, and are a second apart. */
  add(...events: RunEvent[]): this {
    for (const event of events)
      this.entries.push(entrySchema.parse({ v: LOG_VERSION, at: START + this.entries.length * 1000, event }));
    return this;
  }

  /** Appends the Director's next move, and gives the keys of the steps that it starts. */
  next(): string[] {
    const events = decide(this.state, this.policy, "lease");
    this.add(...events);
    return events.flatMap((event) => (event.type === "step.started" ? keyOf(event.step) : []));
  }

  /** Ends the running step with this key, or the oldest, as the endings say. */
  end(key?: string): this {
    const record = running(this.state).find(({ step }) => !key || keyOf(step) === key);
    if (!record) throw new Error(`No step ${key ?? ""} is running.`);
    const { id, step, allowanceUsd } = record;
    const nth = this.state.steps.filter((one) => one.ended && keyOf(one.step) === keyOf(step)).length;
    const given = (this.endings[step.kind] as ((step: Step, nth: number) => object | undefined) | undefined)?.(
      step,
      nth,
    );
    const agents = allowanceUsd === 0 ? 0 : step.kind === "review" ? step.roles.length : 1;
    const bill = { id, agents, costUsd: Math.min(allowanceUsd, this.#costUsd) };
    if (given && "failed" in given) return this.add({ type: "step.failed", ...bill, failure: given.failed as Failure });
    const outcome = { kind: step.kind, ...cleanOutcome(record, this.state), ...given } as OutcomeOf<StepKind>;
    const lands = ["branch", "requirements", "design", "cut", "equip", "integrate", "retro"].includes(step.kind);
    const digest = step.kind === "retro" ? this.state.digest! : `digest-${id}`;
    if (lands) this.add({ type: "branch.moved", head: `commit-${id}`, digest, byPerson: false });
    return this.add({ type: "step.finished", ...bill, outcome });
  }

  /** Goes on until the run stops, or a step with the key `until` has started. Gives the keys of the steps started. */
  play(until?: string): string[] {
    const started = this.next();
    while (running(this.state).length > 0 && !(until && started.includes(until))) {
      if (started.length > 300) throw new Error(`The run does not stop: ${started.slice(-12).join(", ")}`);
      started.push(...this.end().next());
    }
    return started;
  }

  /** A maintainer's comment. Gives pdlc's reply, if it has one. */
  command(comment: string): string | undefined {
    const parsed = parseCommand(comment);
    if (!parsed || parsed.name === "unknown") throw new Error(`Not a command: ${comment}`);
    const { last, origin } = this.state;
    this.add(
      ...obey(this.state, { ...parsed, id: last.seq, thread: origin.number, by: "maya", isAdmin: true, at: last.at }),
    );
    return this.state.commands.at(-1)?.reply;
  }

  /** A person pushes a change. */
  push(): this {
    const name = `person-${this.entries.length}`;
    return this.add({ type: "branch.moved", head: name, digest: name, byPerson: true });
  }
}

function cleanOutcome({ id, step }: StepRecord, { head = "", digest = "", steps }: RunState): object {
  const built = steps.filter((one) => one.step.kind === "build" && one.step.job.kind === "batch").length;
  const rest = plan([batch(`b${built + 1}`)]);
  const work = { base: head, commit: `work-${id}`, summary: "Done.", files: [], tasks: [], flows: [], retires: [] };
  const path = (step.kind === "triage" && step.path) || "full";
  const outcomes: Partial<Record<StepKind, object>> = {
    branch: { context: { tier: 0 }, notes: [] },
    pull: { number: 2 },
    triage: { path, reason: "It fits.", ...(path !== "full" && { plan: rest }) },
    context: { context: { tier: 0 }, questions: [{ question: "One shop?", proposed: "Yes." }] },
    adopt: { plan: rest },
    requirements: { requirements: REQUIREMENTS, holdouts: [], questions: [] },
    design: { plan: rest, design: "", tasks: "", rulings: [], tradeOffs: [] },
    product: { verdict: "APPROVE", reason: "It fits.", cut: [] },
    cut: { plan: rest, requirements: REQUIREMENTS, tasks: "" },
    equip: { commit: `commit-${id}` },
    build: { work },
    integrate: { landed: { from: head, to: `commit-${id}` } },
    review: { commit: head, digest, ...(step.kind === "review" && critiques(step)) },
    rule: { upheld: step.kind === "rule" ? step.findings : [], reason: "It does go wrong." },
    qa: { digest },
    accept: { commit: head, passed: [], faults: [], manual: [] },
  };
  return outcomes[step.kind] ?? {};
}
