import { PdlcError } from "../core/errors.ts";
import type { Verb } from "../view/terminal/words.ts";
import { refusalOf, type Said } from "./run-commands.ts";
import { choose, configOn, runsOf, withOffice } from "./run-office.ts";
import { attend, checkMeans, type SessionOptions } from "./run-session.ts";

type Flag = Exclude<Verb, "resume" | "start"> | "path";

export type ResumeOptions = SessionOptions & Partial<Record<Flag, true | string | number | string[]>>;

/** In the order in which they are obeyed. */
const FLAGS: readonly Flag[] = [
  "budget",
  "path",
  "dismiss",
  "answer",
  "approve",
  "revise",
  "fix",
  "sync",
  "docs",
  "demo",
  "review",
  "gate",
];

/** `pdlc resume`. Returns the exit code. */
export function resume(number: number | undefined, options: ResumeOptions): Promise<number> {
  return withOffice(async (office) => {
    const state = choose(office, await runsOf(office), number);
    if (!state) throw new PdlcError("This repository has no run to resume.", 'Start one: pdlc run "<request>".');
    const said = FLAGS.flatMap((flag): Said[] => {
      const value = options[flag];
      if (value === undefined) return [];
      return [
        { name: flag === "path" ? "start" : flag, argument: value === true ? "" : [value].flat().join(" ").trim() },
      ];
    });
    for (const one of said) {
      const refusal = refusalOf(state, one);
      if (refusal) throw new PdlcError(refusal, "Nothing was changed. `pdlc status` says what the run needs.");
    }
    await checkMeans(await configOn(office, state.base));
    // A fault stands until someone says to try again, whatever else they say.
    const again: Said = { name: "resume", argument: "" };
    const isRetry = said.length === 0 ? !refusalOf(state, again) : state.waiting?.reason === "fault";
    return attend(office, state, isRetry ? [...said, again] : said, options);
  });
}
