import type { Passage, Runner } from "./runner.ts";
import { launch } from "./spawn.ts";

/** Runs commands as the person would. Only for `pdlc gate` in their own terminal, on their own code. */
export function unconfined(passage: Passage, hostEnv: Record<string, string | undefined>): Runner {
  return {
    confined: false,
    rootOf: (place) => place.tree,
    run: ({ argv, place, env, input, signal, timeoutMs = passage.commandMinutes * 60_000 }) =>
      launch({ argv, cwd: place.tree, env: { ...hostEnv, CI: "true", ...env }, input, signal, timeoutMs }),
  };
}
