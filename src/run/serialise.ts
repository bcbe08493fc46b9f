import { messageOf, PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { type Entry, entrySchema, LOG_VERSION } from "./events.ts";

export function writeEntries(entries: readonly Entry[]): string {
  return entries.map((entry) => `${JSON.stringify(entrySchema.parse(entry))}\n`).join("");
}

/** Reads a whole log or refuses it: part of a log would give a state that never was. */
export function readEntries(name: string, text: string): Entry[] {
  const damaged = (cause: string): PdlcError =>
    new PdlcError(
      `The run log ${name} is damaged: ${cause}. It was left as it is.`,
      `Move ${name} back to its last good commit, or delete it to start again.`,
    );
  if (text.length > LIMITS.logBytes) throw damaged(`it is larger than ${LIMITS.logBytes} bytes`);
  const entries = text
    .trimEnd()
    .split("\n")
    .map((line, index) => {
      let value: { v?: unknown } | null;
      try {
        value = JSON.parse(line);
      } catch (error) {
        throw damaged(`line ${index + 1} is not JSON (${messageOf(error)})`);
      }
      if (typeof value?.v === "number" && value.v > LOG_VERSION) {
        throw new PdlcError(
          `The run log ${name} has format version ${value.v}, and this pdlc reads up to ${LOG_VERSION}. It was left as it is.`,
          "Upgrade pdlc.",
        );
      }
      const parsed = entrySchema.safeParse(value);
      if (!parsed.success)
        throw damaged(`line ${index + 1} is no event (at ${parsed.error.issues[0]?.path.join(".")})`);
      return parsed.data;
    });
  if (entries[0]?.event.type !== "run.started") throw damaged("it does not begin with the run's start");
  return entries;
}
