import { type Command, InvalidArgumentError, Option } from "commander";
import type { ResumeOptions } from "./resume.ts";
import type { RunOptions } from "./run.ts";

const WHICH_RUN = "a run's number (default: the run of this branch, or the newest that is unfinished)";

/** `run`, `resume`, `status` and `retro`. Each is imported when it runs, so that none pays for loading another. */
export function addRunCommands(program: Command): void {
  const run = program
    .command("run")
    .description("take a request to a reviewed and gated local branch")
    .argument("[request...]", "what to build or mend")
    .addOption(new Option("--bug", "take the bug-fix path").conflicts(["tweak", "spec"]))
    .addOption(new Option("--tweak", "take the short path for a small change").conflicts("spec"))
    .addOption(new Option("--spec <folder>", "build a spec that is already committed").conflicts("fromTodo"))
    .option("--from-todo", "take the first open item under Backlog in TODO.md");
  working(run, [
    'run "Add a dark theme"',
    'run --bug "An empty basket says 0 items" --budget 3',
    "run --spec .kiro/specs/login",
  ]).action(async (words: string[], options: RunOptions) => {
    process.exitCode = await (await import("./run.ts")).run(words, options);
  });

  const resume = program
    .command("resume")
    .description("go on with a run, or answer what it waits for")
    .argument("[run]", WHICH_RUN, count)
    .addOption(new Option("--approve", "say yes to whatever the run waits for").conflicts("answer"))
    .option("--answer <text>", "answer its question")
    .option("--revise <text>", "change the spec, and redo only the affected work")
    .option("--fix [text]", "ask for a change to the code, or for another fix cycle")
    .option("--dismiss <finding> <reason...>", "set a finding aside, on the record")
    .addOption(new Option("--path <path>", "choose the path").choices(["full", "fix", "tweak"]))
    .option("--sync", "merge the base branch in")
    .option("--review", "have both critics read the whole change")
    .option("--gate", "judge the head commit again")
    .option("--docs", "write user docs whose claims are checked against the code")
    .option("--demo", "write a README section and a demo script that is really run");
  working(resume, [
    "resume",
    'resume --answer "One shop only"',
    "resume 3 --budget 30",
    'resume --dismiss F2 "Out of scope"',
  ]).action(async (number: number | undefined, options: ResumeOptions) => {
    process.exitCode = await (await import("./resume.ts")).resume(number, options);
  });

  const status = program
    .command("status")
    .description("say where a run is, and what it needs")
    .argument("[run]", WHICH_RUN, count);
  reporting(status, ["status", "status 3 --json"]).action(
    async (number: number | undefined, options: { json?: boolean }) => {
      process.exitCode = await (await import("./status.ts")).status(number, options);
    },
  );

  const retro = program
    .command("retro")
    .description("sum up past runs: time, cost, fix cycles and what the gate caught")
    .argument("[run]", "a run's number (default: all)", count);
  reporting(retro, ["retro", "retro 3 --json"]).action(
    async (number: number | undefined, options: { json?: boolean }) => {
      process.exitCode = await (await import("./retro.ts")).retro(number, options);
    },
  );
}

function working(command: Command, examples: readonly string[]): Command {
  command
    .option("--budget <usd>", "the most that the whole run may cost", dollars)
    .option("--iterations <n>", "let Actors build or fix at most this many times, then stop", count)
    .option("--verbose", "show every step and tool call");
  return reporting(command, examples).addHelpText("after", "\nThe model key is read from ANTHROPIC_API_KEY.");
}

function reporting(command: Command, examples: readonly string[]): Command {
  const lines = examples.map((example) => `  pdlc ${example}`);
  return command.option("--json", "print one JSON value").addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
}

function count(text: string): number {
  if (/^[1-9]\d{0,9}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 up.");
}

function dollars(text: string): number {
  const amount = Number(/^\$?(\d{1,6}(?:\.\d{1,2})?)$/.exec(text.trim())?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError("Give an amount in US dollars, such as 30 or 7.50.");
}
