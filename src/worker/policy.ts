import { CONFIG_PATH, type Config, parseConfig } from "../config/schema.ts";
import { PdlcError } from "../core/errors.ts";
import { sum } from "../core/lists.ts";
import type { Policy } from "../director/move.ts";
import { committedUsd, latest } from "../run/history.ts";
import { inheritedEquipment } from "../run/stack.ts";
import { fold, type RunState } from "../run/state.ts";
import type { Environment } from "./host.ts";

export interface Rules extends Policy {
  /** Why no step may start. The configuration is then the default one. */
  fault?: PdlcError;
  basis: string | undefined;
}

/** The latest step that can have changed the rules. */
export function basisOfRules({ steps }: RunState): string | undefined {
  return steps.findLast(({ outcome }) => outcome?.kind === "equip" || outcome?.kind === "stack")?.id;
}

/** The base's configuration rules. Only where it has no test command does the one that a maintainer approved. */
export async function loadRules(environment: Environment, state: RunState, trunk: string): Promise<Rules> {
  const { repository, clock } = environment;
  const now = new Date(clock.now());
  const start = Date.UTC(now.getUTCFullYear(), now.getUTCMonth());
  const basis = basisOfRules(state);
  try {
    let config = parseConfig(await repository.readFile(trunk, CONFIG_PATH));
    const equipped = latest(state, "equip")?.outcome.commit ?? inheritedEquipment(state).at(-1);
    if (!config.commands.test && equipped) {
      const { commands, reports, sandbox } = parseConfig(await repository.readFile(equipped, CONFIG_PATH));
      config = { ...config, commands, reports, sandbox };
    }
    return {
      config,
      basis,
      month: { start, elsewhereUsd: await spentElsewhere(environment, config, start) },
    };
  } catch (error) {
    if (!(error instanceof PdlcError)) throw error;
    return { config: parseConfig(undefined), basis, month: { start, elsewhereUsd: 0 }, fault: error };
  }
}

async function spentElsewhere({ store, run }: Environment, config: Config, since: number): Promise<number> {
  if (config.limits.monthlyUsd === undefined) return 0;
  const others = [...(await store.loadAll())].flatMap(([number, { entries }]) =>
    number === run ? [] : (fold(entries) ?? []),
  );
  return sum(others.map((state) => committedUsd(state, since)));
}
