import type { Message } from "@anthropic-ai/sdk/resources/messages/messages";
import { masker } from "../core/mask.ts";
import { plural } from "../core/text.ts";
import { type Agent, type AgentOutcome, type Failure, gaveUp, type Services } from "./agent.ts";
import { type Answer, ask } from "./ask.ts";
import { Conversation } from "./conversation.ts";
import { type ModelError, PartRefused, tooLong } from "./model.ts";
import { Turns } from "./turns.ts";

const MAX_TURNS = 80;
const WARN_AT_TURNS_LEFT = 2;
const MAX_TOKENS = 32_000;
/** For each way of not answering. Twice doubled, `MAX_TOKENS` is all that a model can write. */
const SECOND_CHANCES = 2;
const MAX_HANDOVERS = 4;

const REMINDER = "Nobody reads your text. Go on with your tools, or call finish with your result.";
const CUT_OFF = "Your answer was too long, so none of it took effect. Do the same in smaller steps.";
const SUM_UP =
  "This conversation is full. Call no tool. Write notes from which you can go on in a new one, which starts " +
  "with the same first message: what is done, what you learnt, what failed, and what is left.";

/** Runs an agent until it hands in an accepted result or meets a limit. Rejects when the signal aborts. */
export async function runAgent<T>(agent: Agent<T>, services: Services): Promise<AgentOutcome<T>> {
  let onFirstEvent = agent.onFirstEvent;
  const onStart = (): void => {
    const listener = onFirstEvent;
    onFirstEvent = undefined;
    listener?.();
  };
  const mask = masker(services.secrets ?? []);
  try {
    const outcome = await new Loop(agent, services, mask, onStart).run();
    return outcome.kind === "failed" ? { ...outcome, cause: mask(outcome.cause) } : outcome;
  } finally {
    onStart();
  }
}

/** Each step gives an outcome, or nothing when the conversation goes on. */
type Step<T> = AgentOutcome<T> | undefined;

class Loop<T> {
  readonly #agent: Agent<T>;
  readonly #turns: Turns<T>;
  readonly #open: (handover?: string) => Conversation;
  readonly #ask: () => Promise<Answer>;
  readonly #lapses = { silent: 0, cutOff: 0, malformed: 0 };
  #conversation: Conversation;
  #maxTokens = MAX_TOKENS;
  #handovers = 0;

  constructor(agent: Agent<T>, services: Services, mask: (text: string) => string, onStart: () => void) {
    this.#agent = agent;
    this.#turns = new Turns(agent, { signal: services.signal, mask });
    this.#open = (handover) => new Conversation(agent, mask, handover);
    this.#conversation = this.#open();
    this.#ask = async () => {
      const conversation = this.#conversation;
      const answer = await ask({ conversation, maxTokens: this.#maxTokens, price: agent.price, onStart }, services);
      const part = answer.kind === "error" && answer.error instanceof PartRefused && answer.error.part;
      return part && conversation.leaveOut(part) ? this.#ask() : answer;
    };
  }

  async run(): Promise<AgentOutcome<T>> {
    const { maxTurns = MAX_TURNS } = this.#agent;
    for (let left = maxTurns - 1; left >= 0; left -= 1) {
      const outcome = (this.#conversation.isFull ? await this.#sumUp() : undefined) ?? (await this.#step(left));
      if (outcome) return outcome;
    }
    return gaveUp(`The model did not finish in ${plural(maxTurns, "turn")}.`);
  }

  async #step(turnsLeft: number): Promise<Step<T>> {
    const answer = await this.#ask();
    if (answer.kind !== "message") return this.#unanswered(answer);
    const { message } = answer;
    const calls = message.content.filter((block) => block.type === "tool_use");
    switch (message.stop_reason) {
      case "tool_use":
      case "end_turn":
      case "stop_sequence":
      case "pause_turn":
        if (calls.length === 0) return this.#remind(message);
        // Under any other reason, a call may be incomplete.
        if (message.stop_reason !== "tool_use") return this.#askAgain();
        break;
      case "max_tokens":
        if (++this.#lapses.cutOff > SECOND_CHANCES) return gaveUp("The model's answer was cut off each time.");
        this.#maxTokens *= 2;
        this.#conversation.addReply([], [CUT_OFF]);
        return undefined;
      case "schema_enforcement_failed":
        return this.#askAgain();
      case "model_context_window_exceeded":
        return this.#startAfresh();
      case "refusal":
        return refused(message);
      default:
        return gaveUp(`The model stopped for a reason that pdlc does not know: ${String(message.stop_reason)}.`);
    }

    this.#lapses.silent = 0;
    this.#conversation.addAnswer(message);
    const turn = await this.#turns.take(calls);
    if (turn.kind !== "reply") return turn;
    const warning = turnsLeft <= WARN_AT_TURNS_LEFT ? [`You have ${plural(turnsLeft, "turn")} left to finish.`] : [];
    this.#conversation.addReply(turn.results, [...turn.notes, ...warning]);
    return undefined;
  }

  #unanswered(answer: Exclude<Answer, { kind: "message" }>): Step<T> {
    if (answer.kind === "out-of-budget") return answer;
    const { error } = answer;
    if (error instanceof PartRefused) return this.#startAfresh("", error);
    return error.trouble === "too-long" ? this.#startAfresh() : failed(error);
  }

  #remind(message: Message): Step<T> {
    this.#conversation.addAnswer(message);
    if (message.stop_reason === "pause_turn") return undefined;
    if (++this.#lapses.silent > SECOND_CHANCES) return gaveUp("The model ended without handing in a result.");
    this.#conversation.addReply([], [REMINDER]);
    return undefined;
  }

  #askAgain(): Step<T> {
    return ++this.#lapses.malformed > SECOND_CHANCES
      ? gaveUp("The model's answer was malformed each time.")
      : undefined;
  }

  async #sumUp(): Promise<Step<T>> {
    this.#conversation.addReply([], [SUM_UP]);
    const answer = await this.#ask();
    if (answer.kind !== "message") return this.#unanswered(answer);
    const { content, stop_reason: reason } = answer.message;
    if (reason === "refusal") return refused(answer.message);
    return this.#startAfresh(content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n"));
  }

  /** Without the model's notes, its latest calls are all that the new conversation gets. */
  #startAfresh(notes = "", otherwise: ModelError = tooLong(this.#agent.modelId)): Step<T> {
    if (!this.#conversation.hasAnswers || ++this.#handovers > MAX_HANDOVERS) return failed(otherwise);
    const handover = [
      "You began this work in a conversation that grew too long. The files are as you left them.",
      notes && `Your notes:\n${notes}`,
      `Your latest calls:\n${this.#turns.handOver()}`,
    ];
    this.#conversation = this.#open(handover.filter(Boolean).join("\n\n"));
    return undefined;
  }
}

function failed({ message, fix, trouble }: ModelError): Failure {
  return { kind: "failed", cause: message, fix, retry: trouble === "busy" || trouble === "passing" };
}

function refused({ stop_details: details }: Message): Failure {
  return {
    kind: "failed",
    cause: `The model refused to answer${details?.category ? ` (${details.category})` : ""}.`,
    fix: "Try again, or name another model under `models` in .pdlc/config.yml.",
    retry: true,
  };
}
