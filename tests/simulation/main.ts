import { availableParallelism } from "node:os";
import { Command, InvalidArgumentError } from "commander";
import { sum } from "../../src/core/lists.ts";
import { FAULTS, type Fault } from "./faults.ts";
import { SAFEGUARDS } from "./safeguards.ts";
import { firstCatch, replayOf, soak, upTo } from "./soak.ts";

const matching = (pattern: RegExp, advice: string) => (text: string) => {
  if (pattern.test(text)) return text;
  throw new InvalidArgumentError(advice);
};
const count = (text: string) => Number(matching(/^[1-9]\d{0,6}$/, "Give a whole number above 0.")(text));

const options = new Command("soak")
  .description("Runs pdlc under seeded faults, and checks its promises after each schedule.")
  .option("--seed <word>", "chooses the schedules", matching(/^\w[\w.-]*$/, "Use letters and digits."), "1")
  .option("--schedules <count>", "how many to run", count, 1000)
  .option("--only <number>", "replays one schedule, and prints its trace", count)
  .option("--threads <count>", "how many run at once", count, availableParallelism())
  .option("--safeguards", "takes out each safeguard in turn, and expects a violation")
  .option("--json", "prints one JSON value")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse()
  .opts();
const { seed, threads, only } = options;
const numbers = only ? [only] : upTo(options.schedules);

function finish(isGood: boolean, json: object, lines: string[]): void {
  console.log(options.json ? JSON.stringify(json, undefined, 2) : lines.join("\n"));
  process.exitCode = isGood ? 0 : 1;
}

if (options.safeguards) {
  const safeguards = [];
  for (const without of SAFEGUARDS) {
    const caught = await firstCatch({ seed, numbers, threads, without });
    safeguards.push({ name: without.name, promise: without.promise, caught: caught ?? null });
  }
  const lines = safeguards.map(
    ({ name, promise, caught }) =>
      `Without "${name}": ${caught ? `schedule ${caught.schedule} breaks promise ${promise}: ${caught.what}` : "NOT CAUGHT"}`,
  );
  finish(
    safeguards.every(({ caught }) => caught),
    { seed, safeguards },
    lines,
  );
} else {
  const startedAt = performance.now();
  const outcomes = await soak({ seed, numbers, threads });
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  const failures = outcomes.flatMap(({ number, violations }) =>
    violations.map((one) => ({
      schedule: number,
      ...one,
      replay: replayOf(seed, number),
    })),
  );
  const faults = Object.fromEntries(
    Object.keys(FAULTS).map((fault) => [fault, sum(outcomes.map(({ struck }) => struck[fault as Fault] ?? 0))]),
  );
  const trace = only ? outcomes[0]!.trace : undefined;
  const summary = { schedules: outcomes.length, violations: failures.length, seed, seconds };
  finish(failures.length === 0, { ...summary, faults, failures, trace }, [
    ...(trace ?? []),
    ...failures.map(({ promise, what, replay }) => `Promise ${promise} is broken: ${what}\n  ${replay}`),
    `Schedules: ${outcomes.length}. Faults: ${sum(Object.values(faults))}. Violations: ${failures.length}. Seconds: ${seconds}.`,
  ]);
}
