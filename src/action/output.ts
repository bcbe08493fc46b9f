import { randomUUID } from "node:crypto";
import { info, setFailed } from "@actions/core";

/** The runner obeys `::command::` at the start of a line and `##[command]` anywhere, unless it is told to stop. */
export function say(text: string): void {
  const token = randomUUID();
  info(/::|##\[/.test(text) ? `::stop-commands::${token}\n${text}\n::${token}::` : text);
}

export function fail(message: string): void {
  setFailed(message.replaceAll("##[", "## ["));
}
