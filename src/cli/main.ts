import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { PdlcError } from "../core/errors.ts";
import { printable } from "../core/terminal.ts";
import { addRunCommands } from "./run-usage.ts";
import { addSetupCommands } from "./setup-usage.ts";

const BAD_USAGE = 2;

const program = new Command("pdlc")
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError("Run `pdlc --help` for usage.")
  .configureOutput({ writeErr: (text) => process.stderr.write(printable(text)) })
  .addHelpText(
    "after",
    `
Examples:
  pdlc init                       set pdlc up in this repository
  pdlc run "Add a dark theme"     build it on a branch of its own
  pdlc plan .kiro/specs/login     show the batches that would build a spec
  pdlc gate --base main           judge the commit at HEAD against main

Exit codes: 0 yes, 1 no, 2 bad usage or input.`,
  );

addSetupCommands(program);

// Each command is imported when it runs, so that none pays for loading another.
program
  .command("plan")
  .description("show how a spec's open tasks are batched and ordered")
  .argument("<spec folder>", "a folder with requirements.md or spec.md, and tasks.md")
  .option("--json", "print one JSON value")
  .action(async (folder: string, options: { json?: boolean }) => {
    process.exitCode = (await import("./plan.ts")).plan(folder, options);
  });

program
  .command("gate")
  .description("judge the commit at HEAD against its base")
  .option("--base <ref>", "the branch that it will merge into (default: the remote's HEAD, main or master)")
  .option("--all", "reconcile every spec in the repository")
  .option("--approve", "approve whatever needs a maintainer's approval")
  .option("--json", "print one JSON value")
  .action(async (options: { base?: string; all?: boolean; approve?: boolean; json?: boolean }) => {
    process.exitCode = await (await import("./gate.ts")).gate(options);
  });

addRunCommands(program);

// A reader such as `head` may close the pipe early, and a run must still stop cleanly once its terminal is closed.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof PdlcError) process.stderr.write(printable(`pdlc: ${error.message}\n${error.fix}\n`));
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : BAD_USAGE;
}
