import { portsTurn } from "./ports.ts";
import type { CommandResult, Environment, Invocation, Passage, Runner } from "./runner.ts";
import { withoutSecrets } from "./secrets.ts";
import { launch } from "./spawn.ts";

/** Set by a git hook or a test runner that started pdlc. They would turn a command on the person's own checkout. */
const OF_THE_CALLER = /^(GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX)|NODE_TEST_CONTEXT)$/;

/** Runs commands as the person would. Only for `pdlc gate` in their own terminal, on their own code. */
export function unconfined(passage: Passage, hostEnv: Environment): Runner {
  const inherited = { ...withoutSecrets(hostEnv, (name) => !OF_THE_CALLER.test(name)), CI: "true" };
  return {
    confined: false,
    rootOf: (place) => place.tree,
    run({ argv, place, env, input, ports, signal, timeoutMs }: Invocation): Promise<CommandResult> {
      const start = (): Promise<CommandResult> =>
        launch({
          argv,
          cwd: place.tree,
          env: { ...inherited, ...env },
          input,
          signal,
          timeoutMs: timeoutMs ?? passage.commandMinutes * 60_000,
        });
      return ports && passage.ports.length > 0 ? portsTurn(start, signal) : start();
    },
  };
}
