import type {
  ContentBlockParam,
  ImageBlockParam,
  Message,
  TextBlockParam,
  ToolResultBlockParam,
} from "@anthropic-ai/sdk/resources/messages/messages";
import { LIMITS } from "../core/limits.ts";
import { sum, unique } from "../core/lists.ts";
import { clipMiddle } from "../core/text.ts";
import type { Agent, Part } from "./agent.ts";
import { promptTokens } from "./cost.ts";
import { definitions } from "./definitions.ts";
import type { ModelRequest, RequestPart } from "./model.ts";
import type { ToolResult } from "./tools/tool.ts";

type Block = TextBlockParam | ImageBlockParam | ToolResultBlockParam;
type Entry = { role: "user"; content: Block[] } | { role: "assistant"; content: ContentBlockParam[] };
type Opening = Pick<
  Agent<unknown>,
  "modelId" | "effort" | "system" | "pack" | "own" | "shared" | "brief" | "tools" | "result"
>;

export type Answered = ToolResult & { id: string };

const MOST_BREAKPOINTS = 4;
const NO_IMAGE = "An image stood here that you cannot be shown: it is too large or damaged.";

// No token is shorter than a byte. The API scales images down, and adds its own text about tools.
const MOST_IMAGE_TOKENS = 5000;
const MOST_HIDDEN_TOKENS = 2000;
const MOST_BLOCK_TOKENS = 50;
const USUAL_BYTES_A_TOKEN = 4;

// A conversation ends early enough for a model with a 200K window, unless its opening alone needs a larger one.
const FULL_TOKENS = 160_000;
const WORKING_TOKENS = 100_000;
const NEAR_LARGEST_WINDOW = 800_000;

/** One conversation. Nothing in it changes once added, since thinking blocks are bound to all before them. */
export class Conversation {
  readonly #mask: (text: string) => string;
  readonly #head: Omit<ModelRequest, "messages" | "max_tokens" | "system"> & { system: TextBlockParam[] };
  readonly #entries: Entry[] = [];
  readonly #sharedEnds: Block[];
  #packEnd: Block | undefined;
  readonly #fullAt: number;
  #countedTokens = 0;
  #mostUncounted: number;

  constructor(agent: Opening, mask: (text: string) => string, handover = "") {
    this.#mask = mask;
    this.#head = {
      model: agent.modelId,
      output_config: { effort: agent.effort },
      tools: definitions(agent.tools, agent.result),
      system: this.#blocks([agent.system]).flatMap((block) => (block.type === "text" ? block : [])),
    };
    this.#mostUncounted = Buffer.byteLength(JSON.stringify(this.#head)) + MOST_HIDDEN_TOKENS;
    const parts = [...agent.pack, ...(agent.own ?? []), handover, agent.brief];
    const blocks = parts.map((part) => this.#blocks([part]));
    this.#packEnd = blocks.slice(0, agent.pack.length).flat().at(-1);
    this.#sharedEnds = (agent.shared ?? []).flatMap((part) => blocks[parts.indexOf(part)] ?? []);
    this.#addUser(blocks.flat());
    const opening = this.#mostUncounted / USUAL_BYTES_A_TOKEN;
    this.#fullAt = Math.min(NEAR_LARGEST_WINDOW, Math.max(FULL_TOKENS, opening + WORKING_TOKENS));
  }

  /** The next request's prompt cannot be longer than this. */
  get mostPromptTokens(): number {
    return this.#countedTokens + this.#mostUncounted;
  }

  get hasAnswers(): boolean {
    return this.#entries.some(({ role }) => role === "assistant");
  }

  get isFull(): boolean {
    return this.hasAnswers && this.#countedTokens + this.#mostUncounted / USUAL_BYTES_A_TOKEN > this.#fullAt;
  }

  /** With the cache breakpoints that matter most: the last two tails, the pack, what is shared, the system prompt. */
  request(maxTokens: number): ModelRequest {
    const tails = this.#entries.flatMap((entry) => (entry.role === "user" ? entry.content.slice(-1) : [])).slice(-2);
    const { system } = this.#head;
    const wanted = [...tails, this.#packEnd, ...(this.hasAnswers ? [] : this.#sharedEnds), ...system];
    const ends = new Set(unique(wanted.filter((block) => block !== undefined)).slice(0, MOST_BREAKPOINTS));
    const mark = <B extends Block>(block: B): B => (ends.has(block) ? marked(block) : block);
    const messages = this.#entries.map((entry) =>
      entry.role === "user" ? { ...entry, content: entry.content.map(mark) } : entry,
    );
    return { ...this.#head, system: system.map(mark), max_tokens: maxTokens, messages };
  }

  /** Only before the first answer, when no thinking is bound to it yet. Says whether the part was there. */
  leaveOut(part: RequestPart): boolean {
    const [opening] = this.#entries;
    if (this.hasAnswers || opening?.role !== "user" || part === "thinking") return false;
    if (part === "strictness") {
      const finish = this.#head.tools?.at(-1);
      return finish !== undefined && "strict" in finish && delete finish.strict;
    }
    const image = opening.content[part.image];
    if (image?.type !== "image") return false;
    const note: Block = { type: "text", text: NO_IMAGE };
    opening.content[part.image] = note;
    if (this.#packEnd === image) this.#packEnd = note;
    return true;
  }

  addAnswer({ content, usage }: Message): void {
    const blocks = content.flatMap((block): ContentBlockParam[] => {
      if (block.type === "text") return block.text.trim() ? [{ type: "text", text: block.text }] : [];
      return block.type === "tool_use" || block.type === "thinking" || block.type === "redacted_thinking"
        ? [block]
        : [];
    });
    // The API refuses a message that is empty or holds nothing but thinking.
    if (!blocks.some(({ type }) => type === "text" || type === "tool_use")) return;
    this.#entries.push({ role: "assistant", content: blocks });
    const counted = promptTokens(usage) + usage.output_tokens;
    // Behind a gateway that reports no counts, the answer's bytes stand in for them.
    if (Number.isFinite(counted)) {
      this.#countedTokens = counted;
      this.#mostUncounted = blocks.length * MOST_BLOCK_TOKENS;
    } else this.#mostUncounted += Buffer.byteLength(JSON.stringify(blocks));
  }

  addReply(results: readonly Answered[], notes: readonly string[]): void {
    const cut = (text: string): string => clipMiddle(this.#clean(text), LIMITS.toolResultCharacters);
    const answers = results.map(
      ({ id, text, isError }): Block => ({
        type: "tool_result",
        tool_use_id: id,
        content: text.trim() ? cut(text) : "(no output)",
        ...(isError ? { is_error: true } : {}),
      }),
    );
    this.#addUser([...answers, ...this.#blocks(notes.map(cut))]);
  }

  #addUser(content: Block[]): void {
    this.#entries.push({ role: "user", content });
    const sizes = content.map((block) =>
      block.type === "image" ? MOST_IMAGE_TOKENS : Buffer.byteLength(JSON.stringify(block)) + MOST_BLOCK_TOKENS,
    );
    this.#mostUncounted += sum(sizes);
  }

  #blocks(parts: readonly Part[]): Block[] {
    return parts.flatMap((part): Block[] => {
      if (typeof part === "string") return part.trim() ? [{ type: "text", text: this.#clean(part) }] : [];
      const data = part.image.toString("base64");
      return [{ type: "image", source: { type: "base64", media_type: part.mediaType, data } }];
    });
  }

  /** The API refuses half of a surrogate pair, which the trip through UTF-8 replaces. */
  #clean(text: string): string {
    return Buffer.from(this.#mask(text)).toString();
  }
}

function marked<B extends Block>(block: B): B {
  return { ...block, cache_control: { type: "ephemeral" } };
}
