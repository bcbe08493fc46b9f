import path from "node:path";
import type { Config } from "../config/schema.ts";
import type { CommandResult } from "../sandbox/runner.ts";
import type { Workspace } from "./workspace.ts";

interface Downloader {
  command: RegExp;
  manifest: RegExp;
  /** Whether one run of the tool in `setup` fetches all that it will need. */
  fetchesAhead: boolean;
}

const DOWNLOADERS: readonly Downloader[] = [
  { command: /\bmvn[wd]?\b/, manifest: /^pom\.xml$/, fetchesAhead: false },
  { command: /\bgradlew?\b/, manifest: /^(build|settings)\.gradle(\.kts)?$/, fetchesAhead: false },
  { command: /\bsbt\b/, manifest: /^build\.sbt$/, fetchesAhead: false },
  { command: /\b(lein|clojure)\b/, manifest: /^(project\.clj|deps\.edn)$/, fetchesAhead: false },
  { command: /\bbazel(isk)?\b/, manifest: /^MODULE\.bazel$/, fetchesAhead: false },
  { command: /\b(go|gotestsum)\s/, manifest: /^go\.sum$/, fetchesAhead: true },
  { command: /\bcargo\s/, manifest: /^Cargo\.(lock|toml)$/, fetchesAhead: true },
  { command: /\bdotnet\s/, manifest: /\.(sln|[cf]sproj)$/, fetchesAhead: true },
  { command: /\buv\s/, manifest: /^uv\.lock$/, fetchesAhead: true },
];
/** Where these tools keep downloads in the tree itself. */
const DOWNLOADS = /(^|\/)(\.mvn|\.m2|\.venv|node_modules|gradle\/wrapper)\//;

/** Runs `commands.setup` with the network on. Only for a workspace that holds nothing a model wrote. */
export async function setUp(
  workspace: Workspace,
  config: Config,
  signal?: AbortSignal,
): Promise<CommandResult | undefined> {
  const { setup } = config.commands;
  return setup === undefined ? undefined : workspace.shell(setup, { network: true, signal });
}

/** Whether the commands of a repository with these `files` fetch things that `setup` leaves out. */
export function downloadsLate(config: Config, files: readonly string[]): boolean {
  const commands = checkCommands(config).join("\n");
  if (commands === "") return false;
  return DOWNLOADERS.some(({ command, manifest, fetchesAhead }) => {
    if (fetchesAhead && command.test(config.commands.setup ?? "")) return false;
    // A script or a Makefile can hide the tool's name, but then its manifest is at the top.
    const candidates = command.test(commands) ? files : files.filter((file) => !file.includes("/"));
    return candidates.some((file) => manifest.test(path.posix.basename(file)));
  });
}

/**
 * Runs the commands once with the network on, and keeps only what they downloaded. Their results count for nothing:
 * a red suite has fetched its tools too. Only for a workspace that holds nothing a model wrote.
 */
export async function warmUp(workspace: Workspace, config: Config, signal?: AbortSignal): Promise<void> {
  const { worktree } = workspace;
  const before = new Set([...(await worktree.strays()), ...(await worktree.strayFolders())]);
  const editedBySetup = new Set(await worktree.modified());
  for (const command of checkCommands(config)) await workspace.shell(command, { network: true, signal });
  const made = (await worktree.strays()).filter((file) => !before.has(file));
  const downloads = made.filter((file) => DOWNLOADS.test(file));
  // Even an empty `target/` would pass for something that setup installed, and then be kept from run to run.
  const folders = (await worktree.strayFolders()).filter(
    (folder) => folder.endsWith("/") && !before.has(folder) && !downloads.some((file) => file.startsWith(folder)),
  );
  await worktree.remove([...folders, ...made.filter((file) => !DOWNLOADS.test(file))]);
  await worktree.restore((await worktree.modified()).filter((file) => !editedBySetup.has(file)));
}

function checkCommands({ commands: { build, lint, test, e2e } }: Config): string[] {
  return [build, lint, test, e2e].filter((command) => command !== undefined);
}
