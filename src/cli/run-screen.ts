import { styleText } from "node:util";
import { createLogUpdate } from "log-update";
import wrap from "wrap-ansi";
import { duration, usd } from "../core/format.ts";
import { clip } from "../core/text.ts";
import type { RunEvent } from "../run/events.ts";
import type { RunState } from "../run/state.ts";
import { type Line, labelOf, liveLines, type Moment, newsLines, tally } from "../view/terminal/progress.ts";
import { oneLine } from "../view/terminal/words.ts";

type Style = Parameters<typeof styleText>[0];

const FRAME_MS = 200;
const FRAMES = ["◒", "◐", "◓", "◑"];
const MARKS: Record<Line["tone"], [mark: string, style: Style, word: string]> = {
  good: ["✓", "green", "done"],
  bad: ["✗", "red", "fault"],
  note: ["·", "dim", "note"],
  detail: [" ", "dim", ""],
};

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

export function paint(stream: NodeJS.WriteStream, style: Style, text: string): string {
  return isTerminal(stream) && !process.env.NO_COLOR ? styleText(style, text, { validateStream: false }) : text;
}

export function widthOf(stream: NodeJS.WriteStream): number {
  return stream.columns || 100;
}

/** A line for all that has happened and, in a terminal, what is under way below them. */
export class Screen {
  readonly stream: NodeJS.WriteStream;
  readonly #verbose: boolean;
  readonly #region: ReturnType<typeof createLogUpdate> | undefined;
  readonly #spending = new Map<string, number>();
  readonly #startedAt = Date.now();
  #state: RunState | undefined;
  #budgetUsd = 0;
  #doing: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(stream: NodeJS.WriteStream, verbose: boolean) {
    this.stream = stream;
    this.#verbose = verbose;
    this.#region = isTerminal(stream) ? createLogUpdate(stream) : undefined;
  }

  start(state: RunState, budgetUsd: number): void {
    this.#state = state;
    this.#budgetUsd = budgetUsd;
    if (this.#region) this.#timer ??= setInterval(() => this.#draw(), FRAME_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#region?.clear();
    this.#region?.done();
  }

  follow(state: RunState, events: readonly RunEvent[]): void {
    this.#state = state;
    this.#doing = undefined;
    for (const event of events) {
      const started = event.type === "step.started" && state.steps.find(({ id }) => id === event.id);
      // A pipe has no live part, and would otherwise be silent for as long as a step takes.
      if (started && !this.#region && started.allowanceUsd > 0) this.write(`start ${labelOf(state, started)}`);
      for (const line of newsLines(state, event, this.#moment())) this.say(line);
    }
  }

  /** Work that is no step of the log's. */
  doing(text: string): void {
    this.#doing = oneLine(text);
    if (!this.#region) this.write(`start ${this.#doing}`);
  }

  spend(id: string, amountUsd: number): void {
    this.#spending.set(id, (this.#spending.get(id) ?? 0) + amountUsd);
  }

  detail(text: string): void {
    if (this.#verbose)
      this.say({ tone: "detail", text: clip(oneLine(text), this.#region ? widthOf(this.stream) - 2 : 200) });
  }

  say({ tone, text }: Line): void {
    const [mark, style, word] = MARKS[tone];
    if (!this.#region) return this.write(`${word.padEnd(5)} ${text}`);
    const body = wrap(text, Math.max(20, widthOf(this.stream) - 2), { hard: true }).replaceAll("\n", "\n  ");
    this.write(`${paint(this.stream, style, mark)} ${tone === "detail" ? paint(this.stream, style, body) : body}`);
  }

  write(text: string): void {
    this.#region?.clear();
    this.stream.write(`${text}\n`);
    if (this.#timer) this.#draw();
  }

  #moment(): Moment {
    return { now: Date.now(), spending: this.#spending };
  }

  #draw(): void {
    const state = this.#state;
    if (!state) return;
    const moment = this.#moment();
    const width = widthOf(this.stream);
    const frame = FRAMES[Math.floor(moment.now / FRAME_MS) % FRAMES.length] ?? "";
    const cost = `${usd(tally(state.steps, moment).costUsd)} of ${usd(state.budgetUsd ?? this.#budgetUsd)}`;
    const lines = this.#doing
      ? [this.#doing]
      : liveLines(state, moment, width, Math.max(3, (this.stream.rows || 24) - 8));
    const footer = `${duration(moment.now - this.#startedAt)} · ${cost} · Ctrl-C stops`;
    this.#region?.(
      [
        ...lines.map(
          (line, index) => `${index === 0 ? paint(this.stream, "magenta", frame) : " "} ${clip(line, width - 3)}`,
        ),
        `  ${paint(this.stream, "dim", clip(footer, width - 3))}`,
      ].join("\n"),
    );
  }
}
