import { CONFIG_PATH, type Config, parseConfig } from "../config/schema.ts";
import type { Fault } from "../gate/runs.ts";
import type { Repository } from "../git/repository.ts";
import { faultOf } from "./commands.ts";

export interface Policy {
  config: Config;
  /** Whether the base has no configuration at all, so that this change brings the first. */
  isFirst: boolean;
}

/** The base's configuration, or HEAD's where the base has none that is valid and has a test command. */
export async function readPolicy(repository: Repository, base: string, head: string): Promise<Policy | Fault> {
  const baseText = await repository.readFile(base, CONFIG_PATH);
  const own = usableConfig(baseText);
  const config = "cause" in own ? usableConfig(await repository.readFile(head, CONFIG_PATH)) : own;
  return "cause" in config ? config : { config, isFirst: baseText === undefined };
}

export function usableConfig(text: string | undefined): Config | Fault {
  const fault = (cause: string, fix: string): Fault => ({ cause, fix, file: CONFIG_PATH });
  if (text === undefined)
    return fault(`No ${CONFIG_PATH} is committed.`, "Run `pdlc init`, and commit what it writes.");
  try {
    const config = parseConfig(text);
    if (config.commands.test) return config;
    return fault(
      `${CONFIG_PATH} has no test command.`,
      "Set `commands.test` to the command that runs the tests, and commit it.",
    );
  } catch (error) {
    return faultOf(error, CONFIG_PATH);
  }
}
