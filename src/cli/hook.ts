import { CONFIG_PATH, parseConfig } from "../config/schema.ts";
import { printable } from "../core/terminal.ts";
import { findCheckout } from "../evidence/checkout.ts";
import { unconfined } from "../sandbox/unconfined.ts";
import { readIfThere } from "../setup/files.ts";
import { HOOKS } from "../setup/hooks.ts";
import { withScratch } from "./scratch.ts";

const NOT_FOUND = 127;

/** `pdlc hook`. Runs the hook's command in the person's checkout, as they would. Returns the exit code. */
export async function hook(name: keyof typeof HOOKS): Promise<number> {
  const { top } = await findCheckout(process.cwd());
  const { commands, sandbox } = parseConfig(await readIfThere(top, CONFIG_PATH));
  const command = commands[HOOKS[name]];
  if (!command) return 0;
  const say = (text: string): boolean => process.stderr.write(printable(`${text}\n`));
  say(`pdlc ${name}: ${command}`);
  return withScratch("hook", async (home, signal) => {
    const place = { tree: top, home, readable: [] };
    const { exitCode, output } = await unconfined(sandbox, process.env).run({
      argv: ["sh", "-c", command],
      place,
      signal,
    });
    if (exitCode === 0) return 0;
    const next = exitCode === NOT_FOUND && commands.setup ? `Run \`${commands.setup}\` first` : "Mend that";
    say(`${output.trimEnd()}\n\n${next}, or pass --no-verify to go on anyway.`);
    return 1;
  });
}
