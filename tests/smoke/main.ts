// npm run smoke -- <owner>/<repository> [--budget <usd>] [--minutes <n>]
// Tries this checkout's pdlc on a scratch repository, with the real GitHub and the real model.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { explain, PdlcError } from "../../src/core/errors.ts";
import { masker } from "../../src/core/mask.ts";
import { printable } from "../../src/core/terminal.ts";
import { install, openScratch } from "./scratch.ts";
import { tryPdlc } from "./trial.ts";

function options() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { budget: { type: "string", default: "5" }, minutes: { type: "string", default: "40" } },
  });
  const [budgetUsd, minutes] = [Number(values.budget), Number(values.minutes)];
  const key = process.env.ANTHROPIC_API_KEY?.trim();
  if (positionals.length !== 1)
    throw new PdlcError("Name one scratch repository.", "Run `npm run smoke -- <owner>/<repository>`.");
  if (!(budgetUsd > 0 && minutes > 0)) throw new PdlcError("--budget and --minutes take numbers.", "Give one above 0.");
  if (!key) throw new PdlcError("There is no model key.", "Set ANTHROPIC_API_KEY.");
  const [name = ""] = positionals;
  return { address: name.includes("://") ? name : `https://github.com/${name}`, budgetUsd, minutes, key };
}

const mask = masker([process.env.ANTHROPIC_API_KEY ?? ""]);
const say = (line: string) => console.log(printable(mask(line)));
const folder = await mkdtemp(path.join(tmpdir(), "pdlc-smoke-"));
process.exitCode = 2;
try {
  const { address, budgetUsd, minutes, key } = options();
  const scratch = await openScratch(address, folder);
  process.exitCode = 1;
  const main = await install(scratch, key, budgetUsd);
  say(`ok    pdlc is installed in ${scratch.github.url}`);
  await tryPdlc(scratch, main, Date.now() + minutes * 60_000, say);
  say("The smoke test passed. Delete the repository, or its secret ANTHROPIC_API_KEY, when you are done with it.");
  process.exitCode = 0;
} catch (error) {
  say(`FAIL  ${explain(error)}`);
} finally {
  await rm(folder, { recursive: true, force: true });
}
