import { blocksOf, CONTEXT_TOKENS, hash, type Json, MODELS, need, tokensOf, type Usage, unmarked } from "./wire.ts";

const LOOK_BACK = 20;
const MINUTES = 5 * 60_000;
const HOUR = 60 * 60_000;

/** The prompt up to the end of one block. It has a `ttl` where that block is a breakpoint. */
interface Prefix {
  key: string;
  tokens: number;
  ttl?: number;
}

export interface Lookup {
  usage: Usage;
  /** Tokens of a cacheable prefix, shared with a request of the last five minutes, that were not read from the cache. */
  missedTokens: number;
  /** Whether those would fill a cache entry of their own, or reach an earlier request's breakpoint or end. */
  missedCache: boolean;
  /** Makes what this request writes readable. To be called when its response starts. */
  publish(): void;
}

export function prefixesOf(body: Json): Prefix[] {
  const prefixes: Prefix[] = [];
  let key = hash(body.model);
  let tokens = 0;
  const add = (place: string, block: Json): void => {
    key = hash(key, place, unmarked(block));
    tokens += tokensOf(block);
    prefixes.push({ key, tokens, ttl: ttlOf(block.cache_control) });
  };
  for (const tool of body.tools ?? []) add("tools", tool);
  key = hash(key, body.output_config?.format);
  for (const block of blocksOf(body.system)) add("system", block);
  const hasImages = body.messages.some(({ content }: Json) => blocksOf(content).some(({ type }) => type === "image"));
  key = hash(key, body.output_config?.effort, body.thinking, body.tool_choice, hasImages);
  for (const { role, content } of body.messages) for (const block of blocksOf(content)) add(role, block);

  const last = prefixes.at(-1) as Prefix;
  last.ttl ??= ttlOf(body.cache_control);
  const ttls = prefixes.flatMap(({ ttl }) => ttl ?? []);
  need(ttls.length <= 4, `A maximum of 4 blocks with cache_control may be provided. Found ${ttls.length}.`);
  need(!ttls.includes(MINUTES) || ttls.lastIndexOf(HOUR) < ttls.indexOf(MINUTES), "A 1h breakpoint must come first");
  need(tokens <= CONTEXT_TOKENS, `prompt is too long: ${tokens} tokens > ${CONTEXT_TOKENS} maximum`);
  return prefixes;
}

function ttlOf(mark: Json): number | undefined {
  return mark ? (mark.ttl === "1h" ? HOUR : MINUTES) : undefined;
}

export class PromptCache {
  readonly #entries = new Map<string, { ttl: number; until: number }>();
  readonly #sent = new Map<string, number>();
  readonly #ends = new Set<string>();

  lookUp(model: string, all: Prefix[], now: number): Lookup {
    const shortest = MODELS[model]?.shortestCached ?? 0;
    const total = all.at(-1)?.tokens ?? 0;
    const prefixes = all.filter(({ tokens }) => tokens >= shortest);
    const hit = prefixes.findLast(
      ({ key }, index) =>
        (this.#entries.get(key)?.until ?? 0) > now && prefixes.slice(index, index + LOOK_BACK).some(({ ttl }) => ttl),
    );
    const read = hit?.tokens ?? 0;
    const marks = prefixes.filter(({ ttl }) => ttl);
    const written = Math.max(read, marks.at(-1)?.tokens ?? 0) - read;
    const forAnHour = Math.max(read, marks.findLast(({ ttl }) => ttl === HOUR)?.tokens ?? 0) - read;
    const missed = prefixes.filter(({ key, tokens }) => tokens > read && (this.#sent.get(key) ?? 0) > now);
    const missedTokens = (missed.at(-1)?.tokens ?? read) - read;
    const missedCache = missedTokens >= shortest || missed.some(({ key }) => this.#ends.has(key));

    for (const { key } of prefixes) this.#sent.set(key, now + MINUTES);
    for (const { key } of [...marks, ...prefixes.slice(-1)]) this.#ends.add(key);
    return {
      usage: {
        input_tokens: total - read - written,
        output_tokens: 0,
        cache_creation_input_tokens: written,
        cache_read_input_tokens: read,
        cache_creation: { ephemeral_5m_input_tokens: written - forAnHour, ephemeral_1h_input_tokens: forAnHour },
        inference_geo: "global",
      },
      missedTokens,
      missedCache,
      publish: () => {
        for (const { key, ttl: asked } of hit ? [hit, ...marks] : marks) {
          const ttl = asked ?? this.#entries.get(key)?.ttl ?? MINUTES;
          this.#entries.set(key, { ttl, until: now + ttl });
        }
      },
    };
  }
}
