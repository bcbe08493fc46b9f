import { randomUUID } from "node:crypto";
import { blocksOf, hash, type Json, need, unmarked } from "./wire.ts";

/** Binds each thinking block to the system prompt, tools and messages before it. */
export class History {
  readonly #key = randomUUID();
  readonly #answered = new Set<string>();
  readonly #paused = new Set<string>();

  /** Checks a request, and gives the signature for its answer. */
  check(body: Json): string {
    let signature = hash(this.#key, (body.tools ?? []).map(unmarked), blocksOf(body.system).map(unmarked));
    for (const [index, { role, content }] of body.messages.entries()) {
      const blocks = blocksOf(content);
      if (role === "assistant") {
        const thinking = blocks.filter(({ type }) => type === "thinking");
        const intact = thinking.every((block) => block.signature === signature && block.thinking === "");
        need(intact, `messages.${index}: invalid signature in thinking block: what came before it was changed`);
        need(index < body.messages.length - 1 || this.#paused.has(signature), "This model does not support prefill");
        need(thinking.length > 0 || !this.#answered.has(signature), `messages.${index}: a thinking block is missing`);
      }
      signature = hash(signature, role, blocks.map(unmarked));
    }
    return signature;
  }

  answered(signature: string, stopReason: string): void {
    this.#answered.add(signature);
    if (stopReason === "pause_turn") this.#paused.add(signature);
  }
}
