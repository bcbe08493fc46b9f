import { retroText, sumUp } from "../view/terminal/retro.ts";
import { choose, runsOf, withOffice } from "./run-office.ts";
import { NO_RUNS } from "./status.ts";

/** `pdlc retro`. Returns the exit code. */
export function retro(number: number | undefined, options: { json?: boolean }): Promise<number> {
  return withOffice(async (office) => {
    const all = await runsOf(office);
    const named = number !== undefined && choose(office, all, number);
    const summary = sumUp(named ? [named] : all.toReversed());
    const text = all.length > 0 ? retroText(summary) : NO_RUNS;
    process.stdout.write(`${options.json ? JSON.stringify(summary, null, 2) : text}\n`);
    return 0;
  });
}
