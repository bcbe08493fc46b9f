import type { ToolUseBlock } from "@anthropic-ai/sdk/resources/messages/messages";
import { z } from "zod";
import { unique } from "../core/lists.ts";
import { clip, clipMiddle, digest } from "../core/text.ts";
import { type Agent, type AgentOutcome, gaveUp } from "./agent.ts";
import type { Answered } from "./conversation.ts";
import { FINISH } from "./definitions.ts";
import { failure, type ToolContext, type ToolResult } from "./tools/tool.ts";

type Turn<T> = AgentOutcome<T> | { kind: "reply"; results: Answered[]; notes: string[] };

type Verdict<T> = { checked: boolean } & ({ result: T } | { complaint: string; last: boolean });

const MAX_CHECKS = 3;
const WARN_AT_REPEATS = 2;
const STOP_AT_REPEATS = 4;
const REMEMBERED_CALLS = 40;

/** Carries out an agent's calls, turn by turn, and notices when they lead nowhere. */
export class Turns<T> {
  readonly #agent: Agent<T>;
  readonly #context: ToolContext;
  readonly #seen = new Set<string>();
  readonly #trail: string[] = [];
  #repeats = 0;
  #malformed = 0;
  #checks = 0;

  constructor(agent: Agent<T>, context: ToolContext) {
    this.#agent = agent;
    this.#context = context;
  }

  /** The latest calls, a line each, for a new conversation. There, making them again is no repetition. */
  handOver(): string {
    this.#seen.clear();
    return this.#trail.slice(-REMEMBERED_CALLS).join("\n");
  }

  /** `finish` is judged last wherever it stands, so that no edit comes after its check. */
  async take(calls: readonly ToolUseBlock[]): Promise<Turn<T>> {
    const finish = calls.findLast(({ name }) => name === FINISH);
    const results: Answered[] = [];
    for (const call of calls) if (call !== finish) results.push({ id: call.id, ...(await this.#run(call)) });

    const verdict = finish && !results.some(({ isError }) => isError) ? await this.#judge(finish.input) : undefined;
    const edited = unique(results.flatMap((result) => result.edited ?? []));
    const note = edited.length > 0 && !verdict?.checked ? await this.#agent.afterEdits?.(edited) : undefined;
    this.#context.signal.throwIfAborted();
    if (verdict && "result" in verdict) return { kind: "done", result: verdict.result };
    if (verdict?.last) {
      return gaveUp(`The model's result was not accepted: ${clipMiddle(this.#context.mask(verdict.complaint), 4000)}`);
    }
    if (finish) {
      const complaint = verdict?.complaint ?? "Not accepted, because another call in this turn failed.";
      results.push({ id: finish.id, ...failure(complaint) });
    }

    const notes = note ? [note] : [];
    this.#repeats = this.#remember(calls) || verdict ? 0 : this.#repeats + 1;
    if (this.#repeats >= STOP_AT_REPEATS) {
      return gaveUp(`The model made no progress: it kept repeating ${this.#describe(calls[0])}.`);
    }
    if (this.#repeats >= WARN_AT_REPEATS) notes.push("You are repeating calls. Try something else, or call finish.");
    return { kind: "reply", results, notes };
  }

  async #run(call: ToolUseBlock): Promise<ToolResult> {
    if (call.name === FINISH) return failure("Call finish only once in a turn.");
    const { tools } = this.#agent;
    const tool = tools.find(({ name }) => name === call.name);
    const names = [...tools.map(({ name }) => name), FINISH].join(", ");
    const result = tool ? await tool.run(call.input, this.#context) : failure(`No such tool. You have: ${names}.`);
    this.#trail.push(`${this.#describe(call)}${result.isError ? " (failed)" : ""}`);
    return result;
  }

  async #judge(input: unknown): Promise<Verdict<T>> {
    const { result, check, maxChecks = MAX_CHECKS } = this.#agent;
    const parsed = result.safeParse(input);
    if (!parsed.success) {
      this.#malformed += 1;
      return { checked: false, complaint: z.prettifyError(parsed.error), last: this.#malformed >= maxChecks };
    }
    if (!check) return { checked: false, result: parsed.data };
    this.#checks += 1;
    const complaint = await check(parsed.data, this.#checks);
    return complaint === undefined
      ? { checked: true, result: parsed.data }
      : { checked: true, complaint, last: this.#checks >= maxChecks };
  }

  /** Whether any call is new. Outputs are not compared, since they hold times. */
  #remember(calls: readonly ToolUseBlock[]): boolean {
    const before = this.#seen.size;
    for (const { name, input } of calls) this.#seen.add(digest(JSON.stringify([name, input])));
    return this.#seen.size > before;
  }

  #describe(call: ToolUseBlock | undefined): string {
    return clip(this.#context.mask(`${call?.name} ${JSON.stringify(call?.input)}`), 160);
  }
}
