import { constants } from "node:os";
import path from "node:path";
import { connectModel } from "../agents/anthropic.ts";
import type { Config } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { masker } from "../core/mask.ts";
import { plural } from "../core/text.ts";
import { folderStore } from "../evidence/results.ts";
import { Journal } from "../log/journal.ts";
import type { RunStore } from "../log/store.ts";
import type { Command } from "../run/commands.ts";
import type { RunEvent } from "../run/events.ts";
import { fold, type RunState } from "../run/state.ts";
import { openSandbox } from "../sandbox/bubblewrap.ts";
import {
  headlineOf,
  nextText,
  type Standing,
  standingJson,
  standingText,
  statusOf,
} from "../view/terminal/standing.ts";
import { oneLine } from "../view/terminal/words.ts";
import type { Environment } from "../worker/host.ts";
import { judgeHere } from "../worker/terminal-gate.ts";
import { terminalHost } from "../worker/terminal-host.ts";
import { work } from "../worker/worker.ts";
import { commandsFor, type Said } from "./run-commands.ts";
import { lock } from "./run-lock.ts";
import { type Office, runsOf, standingOf } from "./run-office.ts";
import { isTerminal, paint, Screen, widthOf } from "./run-screen.ts";
import { SIGNALS } from "./scratch.ts";

export interface SessionOptions {
  iterations?: number;
  verbose?: boolean;
  json?: boolean;
}

const INTERRUPTED = 128 + constants.signals.SIGINT;

/** Says what is missing before anything is written or spent. */
export async function checkMeans(config: Config): Promise<void> {
  await openSandbox(config.sandbox, process.env);
  if (!apiKey())
    throw new PdlcError("pdlc has no model key.", "Set ANTHROPIC_API_KEY to a key from the Claude Console.");
}

export function apiKey(): string {
  return process.env.ANTHROPIC_API_KEY?.trim() ?? "";
}

/** Works on a run until it is ready, or needs a person who is not there. Returns the exit code. */
export async function attend(
  office: Office,
  state: RunState,
  said: readonly Said[],
  options: SessionOptions,
): Promise<number> {
  office.signal.throwIfAborted();
  const unlock = lock(office.own, state.origin.number);
  try {
    return await new Session(office, state.origin.number, options).attend(said);
  } finally {
    unlock();
  }
}

class Session {
  readonly #office: Office;
  readonly #run: number;
  readonly #options: SessionOptions;
  readonly #screen: Screen;
  readonly #stop = new AbortController();
  readonly #commands: Command[] = [];
  #builds = 0;
  #isOutOfIterations = false;

  constructor(office: Office, run: number, options: SessionOptions) {
    this.#office = office;
    this.#run = run;
    this.#options = options;
    this.#screen = new Screen(options.json ? process.stderr : process.stdout, options.verbose ?? false);
  }

  async attend(first: readonly Said[]): Promise<number> {
    const { signal } = this.#stop;
    const screen = this.#screen;
    // These stay after the first signal, since log-update ends a process in which nobody else listens.
    for (const name of SIGNALS) process.on(name, () => this.#interrupt(name));
    const environment = this.#environment();
    let standing = await this.#standing();
    screen.write(paint(screen.stream, "bold", `Run ${this.#run}: ${oneLine(standing.state.origin.title)}`));
    for (let said = first; ; ) {
      this.#commands.push(...commandsFor(standing.state, said));
      screen.start(standing.state, standing.budgetUsd);
      await this.#work(environment).finally(() => screen.stop());
      standing = await this.#standing();
      if (this.#isOutOfIterations)
        screen.say({ tone: "note", text: `That was the limit of ${plural(this.#builds, "iteration")}.` });
      const headline = paint(
        screen.stream,
        statusOf(standing) === "ready" ? ["bold", "green"] : "bold",
        headlineOf(standing),
      );
      screen.write(`\n${headline}\n${standingText(standing, widthOf(screen.stream))}`);
      const answer = await this.#ask(standing);
      if (!answer) break;
      said = [answer];
    }
    if (nextText(standing)) screen.write(`\n${nextText(standing)}`);
    if (this.#options.json) process.stdout.write(`${JSON.stringify(standingJson(standing), null, 2)}\n`);
    if (signal.aborted) return Number(signal.reason);
    return ["ready", "merged"].includes(statusOf(standing)) ? 0 : 1;
  }

  /** A worker ends at each verdict, and a red one gives the next its work. */
  async #work(environment: Environment): Promise<void> {
    const { signal } = this.#stop;
    try {
      for (let before: number | undefined; !signal.aborted; ) {
        const state = await work(environment);
        const isJudged = state?.gateRequest !== undefined && state.pullState === "open";
        if (!isJudged && (state?.waiting || state?.last.seq === before || this.#isOutOfIterations)) return;
        before = state?.last.seq;
      }
    } catch (error) {
      // Ctrl-C reaches git too.
      if (!signal.aborted) throw error;
    }
  }

  async #ask(standing: Standing): Promise<Said | undefined> {
    const { state } = standing;
    const { signal } = this.#stop;
    const canAsk = process.stdin.isTTY && isTerminal(process.stdout) && !this.#options.json && !signal.aborted;
    if (!canAsk || !state.waiting || statusOf(standing) !== "waiting") return undefined;
    const answer = await (await import("./run-prompt.ts")).prompt(state, state.waiting, signal);
    if (typeof answer !== "string") this.#screen.write("");
    if (answer === "interrupted") this.#stop.abort(INTERRUPTED);
    return typeof answer === "string" ? undefined : answer;
  }

  #interrupt(name: (typeof SIGNALS)[number]): void {
    const code = 128 + constants.signals[name];
    if (this.#stop.signal.aborted) process.exit(code);
    this.#stop.abort(code);
    if (name === "SIGINT") this.#screen.say({ tone: "note", text: "Stopping. All finished work is kept." });
  }

  async #standing(): Promise<Standing> {
    const runs = await runsOf(this.#office);
    const state = runs.find(({ origin }) => origin.number === this.#run);
    if (!state)
      throw new PdlcError("The run's log was deleted while pdlc worked on it.", "Begin again with `pdlc run`.");
    return standingOf(this.#office, state, runs);
  }

  #environment(): Environment {
    const { own, repository, scratch, clock } = this.#office;
    const screen = this.#screen;
    const secrets = [apiKey()];
    const mask = masker(secrets);
    const store = this.#watchedStore();
    const results = folderStore(path.join(own.gitDir, "pdlc/results"));
    const judge = (head: string): Promise<void> =>
      judgeHere(environment, new Journal(this.#run, store, clock, secrets), head, results, (text) =>
        screen.doing(`The gate: ${mask(text)}`),
      );
    const environment: Environment = {
      run: this.#run,
      host: terminalHost(this.#office, { commands: this.#commands, judge }),
      store,
      clock,
      repository,
      scratch,
      secrets,
      signal: this.#stop.signal,
      openModel: async () => connectModel({ apiKey: apiKey(), baseUrl: process.env.ANTHROPIC_BASE_URL }),
      openSandbox: (config) => openSandbox(config.sandbox, process.env),
      report: (line) => screen.detail(mask(line)),
      admit: (events) => this.#admit(events),
      onAnswer(id, { content }, costUsd) {
        screen.spend(id, costUsd);
        for (const block of content)
          if (block.type === "tool_use") screen.detail(mask(`${id} ${block.name} ${JSON.stringify(block.input)}`));
      },
    };
    return environment;
  }

  #watchedStore(): RunStore {
    const { store } = this.#office;
    return {
      load: (run) => store.load(run),
      loadAll: () => store.loadAll(),
      append: async (run, to, entries, refs) => {
        const log = await store.append(run, to, entries, refs);
        const state = log && fold(log.entries);
        if (!state) return log;
        const events = entries.map(({ event }) => event);
        this.#builds += events.filter(isBuild).length;
        this.#screen.follow(state, events);
        return log;
      },
    };
  }

  /** Holds back the first Actor that `--iterations` does not allow, and all that was to start after it. */
  #admit(events: RunEvent[]): RunEvent[] {
    const left = (this.#options.iterations ?? Number.POSITIVE_INFINITY) - this.#builds;
    const refused = events.filter(isBuild)[left];
    this.#isOutOfIterations ||= refused !== undefined;
    return refused ? events.slice(0, events.indexOf(refused)) : events;
  }
}

function isBuild(event: RunEvent): boolean {
  return event.type === "step.started" && event.step.kind === "build";
}
