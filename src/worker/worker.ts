import { explain } from "../core/errors.ts";
import { extension } from "../director/budget.ts";
import { lanesToCall } from "../director/lanes.ts";
import { Journal, stateOf } from "../log/journal.ts";
import { running } from "../run/history.ts";
import type { RunState, Stamp } from "../run/state.ts";
import { Crew } from "./crew.ts";
import { type Environment, isLead } from "./host.ts";
import { Lookout, type Sighting } from "./lookout.ts";
import { Publisher } from "./publisher.ts";
import { Scribe } from "./scribe.ts";

const LISTEN_MS = 10_000;
const MINUTE_MS = 60_000;
/** After `limits.jobMinutes`, steps under way get this long before they are stopped. */
const GRACE_MS = 45 * MINUTE_MS;
/** Each report of progress costs several requests, and a crowd shares a thousand an hour. */
const CROWDED_PROGRESS_MS = 30 * MINUTE_MS;

/** Works on one run until it is finished, needs a person, or must be handed to a successor. */
export async function work(environment: Environment): Promise<RunState | undefined> {
  const { run, store, clock, host, secrets } = environment;
  const journal = new Journal(run, store, clock, secrets);
  const begun = await journal.reload();
  const counting = host.lookForCrowd?.();
  const opening = begun ? Worker.open(environment, journal, begun) : begin(environment, journal, counting);
  const [worker] = await Promise.all([opening, counting]);
  await worker?.run();
  return journal.state;
}

/** Starts the log of a run that someone has asked for. Its worker gets ready while that is pushed. */
async function begin(
  environment: Environment,
  journal: Journal,
  counting?: Promise<void>,
): Promise<Worker | undefined> {
  const origin = isLead(environment) && (await environment.host.findOrigin());
  if (!origin) return undefined;
  await counting;
  let opening: Promise<Worker> | undefined;
  try {
    await journal.commit((draft) => {
      if (!draft.state) draft.add({ type: "run.started", origin });
      // Should another job begin the run first, the worker's first look finds that out.
      opening ??= Worker.open(environment, journal, stateOf(draft));
      // Its fault is met below, once the run is on record.
      opening.catch(() => {});
    });
  } catch (error) {
    await opening?.then((worker) => worker.close()).catch(() => {});
    throw error;
  }
  return opening;
}

class Worker {
  readonly #environment: Environment;
  readonly #journal: Journal;
  readonly #lookout: Lookout;
  readonly #crew: Crew;
  readonly #scribe: Scribe;
  readonly #publisher: Publisher | undefined;
  readonly #startedAt: number;
  readonly #called = new Map<number, Stamp>();
  #wake = new AbortController();
  #gettingReady: Promise<void> | undefined;
  #looking: Promise<void> | undefined;
  #sighting: Sighting | undefined;
  #listenAt = 0;

  /** `state` is what the journal has just read, or is writing. */
  static async open(environment: Environment, journal: Journal, state: RunState): Promise<Worker> {
    const worker = new Worker(environment, journal, await Lookout.open(environment, journal, state));
    worker.#gettingReady = worker.#scribe.getReady(state);
    return worker;
  }

  private constructor(environment: Environment, journal: Journal, lookout: Lookout) {
    const { clock, report } = environment;
    this.#environment = environment;
    this.#journal = journal;
    this.#lookout = lookout;
    this.#startedAt = clock.now();
    this.#crew = new Crew(environment, {
      extend: (id, shortUsd) => this.#extend(id, shortUsd),
      onEnding: () => this.#crew.hasNews && this.#wake.abort(),
    });
    this.#scribe = new Scribe(environment, journal, lookout, this.#crew, () => this.#isLate());
    if (isLead(environment))
      this.#publisher = new Publisher(
        () => this.#publish(),
        clock,
        report,
        () => (environment.host.isCrowded?.() ? CROWDED_PROGRESS_MS : 0),
      );
  }

  async run(): Promise<void> {
    const { host, signal } = this.#environment;
    signal.addEventListener("abort", () => {
      this.#crew.stop();
      this.#wake.abort();
    });
    try {
      await this.#loop();
    } finally {
      await this.close();
      await this.#looking;
      await this.#publisher?.close();
    }
    const state = stateOf(this.#journal);
    if (signal.aborted) return;
    if (!isLead(this.#environment)) {
      // The lead may have left a moment before this lane's work was written, and only the lead takes the run on.
      if (this.#hasWorked()) await host.handOver();
    } else if (this.#scribe.leftWork || (this.#isLate() && this.#awaitsLanes())) await host.handOver();
    else if (state.gateRequest && state.pullState === "open") await host.requestGate(state.gateRequest);
  }

  async close(): Promise<void> {
    await this.#gettingReady;
    await this.#crew.close();
  }

  async #loop(): Promise<void> {
    const { clock, signal } = this.#environment;
    const crew = this.#crew;
    const isBusy = (): boolean => crew.size > 0 || (this.#awaitsLanes() && !signal.aborted && !this.#isLate());
    let shown = stateOf(this.#journal).last.seq;
    for (;;) {
      const wasIdle = !isBusy();
      const sighting = await this.#listen(wasIdle);
      await this.#scribe.advance(sighting);
      const state = stateOf(this.#journal);
      if (state.held?.how === "cancelled" || state.pullState === "closed" || this.#isLate(GRACE_MS)) crew.stop();
      if (!isBusy()) {
        if (wasIdle) return;
        continue;
      }
      if (state.last.seq > shown) this.#publisher?.poke();
      shown = state.last.seq;
      await this.#callLanes(state);
      this.#wake = new AbortController();
      if (crew.hasNews || this.#sighting) continue;
      const pause = signal.aborted || this.#looking ? LISTEN_MS : Math.max(0, this.#listenAt - clock.now());
      await clock.sleep(pause, this.#wake.signal).catch(() => {});
    }
  }

  /** An idle worker must know all before it leaves. A busy one looks in the background, so that no step waits for that. */
  async #listen(isIdle: boolean): Promise<Sighting | undefined> {
    const { clock, signal, report } = this.#environment;
    const look = async (): Promise<void> => {
      this.#listenAt = clock.now() + LISTEN_MS;
      this.#sighting = await this.#lookout.look();
    };
    if (isIdle) await this.#looking;
    if (isIdle && !signal.aborted) await look();
    const sighting = this.#sighting;
    this.#sighting = undefined;
    if (!sighting && !signal.aborted && clock.now() >= this.#listenAt) {
      this.#looking ??= look()
        .catch((error: unknown) => report(`Could not look for commands, and will try again: ${explain(error)}`))
        .finally(() => {
          this.#looking = undefined;
          this.#wake.abort();
        });
    }
    return sighting;
  }

  async #publish(): Promise<void> {
    const { host } = this.#environment;
    for (let state = stateOf(this.#journal); ; state = stateOf({ state: await this.#journal.reload() })) {
      if (!host.hasTurn || (await host.hasTurn(state))) return host.publish(state, this.#lookout.rules.config);
    }
  }

  /** The lead stays while other lanes work, to hear commands, publish, and take back the work of a job that dies. */
  #awaitsLanes(): boolean {
    return isLead(this.#environment) && running(stateOf(this.#journal)).some(({ lane }) => lane !== undefined);
  }

  async #callLanes(state: RunState): Promise<void> {
    const { host, clock, signal, report } = this.#environment;
    const isNarrowed = Number.isFinite(this.#crew.width);
    if (!host.callLane || !isLead(this.#environment) || isNarrowed || signal.aborted || this.#isLate()) return;
    for (const lane of lanesToCall(state, this.#lookout.rules, this.#called, clock.now())) {
      this.#called.set(lane, { seq: state.last.seq, at: clock.now() });
      await host.callLane(lane).then(
        () => report(`Started lane ${lane}.`),
        (error: unknown) => report(`Could not start lane ${lane}, so this job does its work: ${explain(error)}`),
      );
    }
  }

  async #extend(id: string, shortUsd: number): Promise<number | undefined> {
    const [event] = await this.#journal.commit((draft) => {
      // A step that another job has given up for lost is charged no further, so it may spend no further.
      if (!running(stateOf(draft)).some((record) => record.id === id)) return;
      const more = extension(stateOf(draft), this.#lookout.rules, shortUsd);
      if (more !== undefined) draft.add({ type: "step.extended", id, usd: more });
    });
    return event?.type === "step.extended" ? event.usd : undefined;
  }

  #hasWorked(): boolean {
    return stateOf(this.#journal).steps.some(({ lease }) => lease === this.#environment.host.lease);
  }

  /** A job starts at least one step, or successors with too little time would follow each other for ever. */
  #isLate(byMs: number = 0): boolean {
    if (!this.#hasWorked()) return false;
    const deadline = this.#startedAt + this.#lookout.rules.config.limits.jobMinutes * MINUTE_MS;
    return this.#environment.clock.now() > deadline + byMs;
  }
}
