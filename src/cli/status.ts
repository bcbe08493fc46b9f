import { blocks } from "../view/markdown.ts";
import {
  headlineOf,
  nextText,
  runLines,
  type Standing,
  standingJson,
  standingText,
  statusOf,
} from "../view/terminal/standing.ts";
import { indented, oneLine } from "../view/terminal/words.ts";
import { choose, runsOf, standingOf, withOffice } from "./run-office.ts";
import { paint, widthOf } from "./run-screen.ts";

export const NO_RUNS = 'This repository has no run yet. Start one: pdlc run "<request>".';

/** `pdlc status`. Returns the exit code: 1 when the run cannot go on without a person. */
export function status(number: number | undefined, options: { json?: boolean }): Promise<number> {
  return withOffice(async (office) => {
    const runs = await runsOf(office);
    const chosen = choose(office, runs, number);
    const standings: Standing[] = [];
    for (const state of chosen ? [chosen, ...runs.filter((run) => run !== chosen && number === undefined)] : [])
      standings.push(await standingOf(office, state, runs));
    const [first, ...others] = standings;
    const text = options.json
      ? JSON.stringify({ runs: standings.map(standingJson) }, null, 2)
      : first && describe(first, others);
    process.stdout.write(`${text ?? NO_RUNS}\n`);
    return first && ["waiting", "stopped"].includes(statusOf(first)) ? 1 : 0;
  });
}

function describe(standing: Standing, others: readonly Standing[]): string {
  const { number, title } = standing.state.origin;
  const headline = paint(process.stdout, "bold", headlineOf(standing));
  return blocks(
    `Run ${number}: ${oneLine(title)}`,
    `${headline}\n${standingText(standing, widthOf(process.stdout))}`,
    nextText(standing),
    others.length > 0 && `Other runs:\n${indented(runLines(others))}`,
  );
}
