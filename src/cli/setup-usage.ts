import { Argument, type Command } from "commander";
import type { InitOptions } from "./init.ts";

/** `init`, `doctor` and `hook`. Each is imported when it runs, so that none pays for loading another. */
export function addSetupCommands(program: Command): void {
  program
    .command("init")
    .description("set pdlc up in this repository")
    .option("-y, --yes", "accept every offer, on GitHub too, and ask nothing")
    .option("--dry-run", "try the commands and show the result, but change nothing")
    .option("--gate-only", "set up only the gate, which needs no model key")
    .option("--hooks", "also lint before each commit and test before each push")
    .option("--json", "print one JSON value")
    .addHelpText(
      "after",
      `
Examples:
  pdlc init
  pdlc init --dry-run
  pdlc init --yes --gate-only --hooks

GitHub is reached with your gh login, or with GH_TOKEN. With --yes, a key in
ANTHROPIC_API_KEY becomes the repository's secret, if it has none.`,
    )
    .action(async (options: InitOptions) => {
      process.exitCode = await (await import("./init.ts")).init(options);
    });

  program
    .command("doctor")
    .description("check the set-up, here and on GitHub, and say how to mend each fault")
    .option("--json", "print one JSON value")
    .addHelpText("after", "\nExamples:\n  pdlc doctor\n  pdlc doctor --json")
    .action(async (options: { json?: boolean }) => {
      process.exitCode = await (await import("./doctor.ts")).doctor(options);
    });

  program
    .command("hook", { hidden: true })
    .description("run the configured command for a git hook that `pdlc init --hooks` added")
    .addArgument(new Argument("<hook>").choices(["pre-commit", "pre-push"]))
    .action(async (name: "pre-commit" | "pre-push") => {
      process.exitCode = await (await import("./hook.ts")).hook(name);
    });
}
