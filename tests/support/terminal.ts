// The sample project in a checkout, with the bundled command line and a scripted model behind it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { startClaude } from "../fakes/claude/index.ts";
import { checkout, cleanEnv, type Files } from "./repository.ts";
import { play, type Role, roleOf, type Script } from "./script.ts";
import { SHOP } from "./shop.ts";

export const KEY = "sk-ant-dummy-0123456789";
export const CLI = join(process.env.PDLC_DIST ?? fileURLToPath(new URL("../../dist", import.meta.url)), "cli.js");

export async function openTerminal(lines: Script = {}, files: Files = {}, program = [process.execPath, CLI]) {
  const script = { ...lines };
  const claude = await startClaude({ apiKey: KEY, answer: play(script) });
  onTestFinished(() => claude.close());
  const project = checkout({ ...SHOP, ...files });
  project.git("switch", "-q", "main");
  const env = cleanEnv({ USER: "maya", ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: claude.url });

  const start = (args: string[], options: { cwd?: string; env?: Record<string, string> } = {}) => {
    const child = spawn(program[0]!, [...program.slice(1), ...args], {
      cwd: options.cwd ?? project.dir,
      env: { ...env, ...options.env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const said = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text) => (said[name] += text));
    const ended = once(child, "close").then(([status]) => {
      const faults = [...claude.scriptErrors.map(String), ...claude.refusals.map(({ message }) => message)];
      if (faults.length > 0) throw new Error(faults.join("\n\n"));
      return { status, ...said };
    });
    return { child, ended };
  };

  return {
    ...project,
    env,
    /** A story may change its lines as it goes. */
    script,
    start,
    pdlc: (...args: string[]) => start(args).ended,
    /** The first request of each conversation that a role had. */
    asked: (role: Role) => claude.requests.filter((request) => request.turn === 0 && roleOf(request) === role),
  };
}
