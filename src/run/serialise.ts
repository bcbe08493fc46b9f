import { messageOf, PdlcError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { normalise } from "../core/text.ts";
import { type Entry, entrySchema, LOG_VERSION } from "./events.ts";

/** An entry is checked once, and keeps its line: also the fields that a later release added, and this one skips. */
const lines = new WeakMap<Entry, string>();

/** Refuses to write a log that could not be read again. */
export function writeEntries(entries: readonly Entry[]): string {
  const text = entries.map(lineOf).join("");
  if (text.length <= LIMITS.logBytes) return text;
  throw new PdlcError(
    `The run log is full: it would be larger than ${LIMITS.logBytes} bytes. It was left as it is.`,
    "Finish the branch by hand, or go on in a new issue.",
  );
}

function lineOf(entry: Entry): string {
  const line = lines.get(entry) ?? `${JSON.stringify(entrySchema.parse(entry))}\n`;
  lines.set(entry, line);
  return line;
}

/** Reads a whole log or refuses it: part of a log would give a state that never was. */
export function readEntries(name: string, text: string): Entry[] {
  const damaged = (cause: string): PdlcError =>
    new PdlcError(
      `The run log ${name} is damaged: ${cause}. It was left as it is.`,
      `Move ${name} back to its last good commit, or delete it to start again.`,
    );
  if (text.length > LIMITS.logBytes) throw damaged(`it is larger than ${LIMITS.logBytes} bytes`);
  const entries = normalise(text)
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
      lines.set(parsed.data, `${line}\n`);
      return parsed.data;
    });
  if (entries[0]?.event.type !== "run.started") throw damaged("it does not begin with the run's start");
  return entries;
}
