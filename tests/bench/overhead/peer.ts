// Run by overhead.ts in a network namespace that has only loopback. Prints the figures of one run of the peer's SDK.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type Asked, call, say, startClaude } from "../../fakes/claude/index.ts";
import { writeFiles } from "../../support/repository.ts";
import { EDITS, PROJECT, REQUEST, shownIn, unseen } from "./task.ts";

const KEY = "sk-ant-dummy-0123456789";
const [folder, scratch] = process.argv.slice(2) as [string, string];
const [dir, home] = [join(scratch, "project"), join(scratch, "home")];
if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("The peer may run only where there is no network.");
mkdirSync(home);
writeFiles(dir, PROJECT);

/** The same rules as pdlc's Actor has, with calls batched. */
function answer(asked: Asked) {
  const shown = shownIn(asked);
  if (asked.turn > 8) throw new Error(`The peer is stuck: ${JSON.stringify(asked.results)}`);
  if (unseen(shown).length > 0) return unseen(shown).map((path) => call("Read", { file_path: join(dir, path) }));
  if (!/has been updated/.test(shown))
    return EDITS.map((edit) =>
      call("Edit", { file_path: join(dir, edit.path), old_string: edit.old, new_string: edit.new }),
    );
  return /[#ℹ] fail 0/.test(shown) ? [say("Done.")] : [call("Bash", { command: "node --test" })];
}

const claude = await startClaude({ apiKey: KEY, answer });
try {
  const session = fileURLToPath(new URL("peer-session.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [session, folder, REQUEST.body], {
    cwd: dir,
    timeout: 240_000,
    env: {
      PATH: process.env.PATH,
      HOME: home,
      TMPDIR: scratch,
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_BASE_URL: claude.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
      // The stand-in serves no beta.
      CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
    },
  }).catch((error: Error) => {
    throw new Error(`${error.message}\n${JSON.stringify([claude.refusals, claude.scriptErrors.map(String)])}`);
  });
  if (!EDITS.every((edit) => readFileSync(join(dir, edit.path), "utf8").includes(edit.new)))
    throw new Error(
      `The peer did not do the task: ${JSON.stringify([claude.refusals, claude.requests.at(-1)?.results])}`,
    );
  const { startedAt, ...memory } = JSON.parse(stdout);
  const [first] = claude.requests;
  const figures = { firstRequestBytes: first!.bytes, requests: claude.requests.length };
  console.log(JSON.stringify({ ...figures, startMs: first!.startedAt - startedAt, ...memory }));
} finally {
  await claude.close();
}
