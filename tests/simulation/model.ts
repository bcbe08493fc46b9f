import { explainApiError } from "../../src/agents/api-errors.ts";
import { type Model, ModelError } from "../../src/agents/model.ts";
import type { Price } from "../../src/config/models.ts";
import type { Machine } from "./machine.ts";
import type { Execution, World } from "./world.ts";

const CHUNKS = 3;
const BYTES_A_TOKEN = 4;

/** A model that bills each token as it makes it, whether or not anyone is left to hear. */
export function modelFor({ dice }: World, machine: Machine, prices: Record<string, Price>, payer: Execution): Model {
  const busy = (status: number, headers: Record<string, string>, model: string) =>
    explainApiError({ status, message: "Not now", headers: new Map(Object.entries(headers)) } as never, model);
  return {
    async stream(request, { signal, ...listener }) {
      const price = prices[request.model]!;
      await machine.sleep(dice.between(100, 500), signal);
      if (machine.strikes("model 429"))
        throw busy(429, { "retry-after": dice.pick(["1", "15", "200"]) }, request.model);
      if (machine.strikes("model 529")) throw busy(529, {}, request.model);

      const usage = { input_tokens: Math.ceil(JSON.stringify(request).length / BYTES_A_TOKEN), output_tokens: 0 };
      payer.billedUsd += (usage.input_tokens * price.input) / 1e6;
      listener.onStart({ ...usage } as never);
      const tokens = Math.floor((request.max_tokens * dice.pick([0.05, 0.2, 0.5, 0.95])) / CHUNKS);
      const cutAt = machine.strikes("stream cut") ? dice.between(1, CHUNKS) : undefined;
      for (let chunk = 1; chunk <= CHUNKS; chunk += 1) {
        usage.output_tokens += tokens;
        payer.billedUsd += (tokens * price.output) / 1e6;
        listener.onOutput(tokens * BYTES_A_TOKEN);
        await machine.sleep(dice.between(200, 2000), signal);
        if (chunk === cutAt) throw new ModelError("passing", "The answer broke off.", "Try again later.");
      }
      return { role: "assistant", usage, ...reply() } as never;
    },
  };

  function reply(): { stop_reason: string; content: object[] } {
    const finish = (input: object, reason = "tool_use") => ({
      stop_reason: reason,
      content: [{ type: "tool_use", id: "toolu_1", name: "finish", input }],
    });
    const silence = { stop_reason: "end_turn", content: [{ type: "text", text: "Done." }] };
    if (machine.strikes("model refusal")) return { stop_reason: "refusal", content: [] };
    if (!machine.strikes("malformed answer")) return finish({ summary: "Done." });
    return dice.pick([finish({ summary: 7 }), finish({}, "max_tokens"), finish({}, "end_turn"), silence]);
  }
}
