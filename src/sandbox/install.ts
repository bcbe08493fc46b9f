import { existsSync } from "node:fs";
import path from "node:path";
import { PdlcError } from "../core/errors.ts";
import { clipMiddle } from "../core/text.ts";
import type { CommandResult, Environment } from "./runner.ts";
import { launch } from "./spawn.ts";
import { foldersIn } from "./toolchains.ts";

export const INSTALL_COMMAND = "sudo apt-get install bubblewrap";
export const APPARMOR_SETTING = "kernel.apparmor_restrict_unprivileged_userns=0";

const APT = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=120", "-qq"];
const STEP_MS = 5 * 60_000;

/** A hosted runner is thrown away after its job, so pdlc may change it. Any other machine is its owner's. */
export function isHostedRunner(hostEnv: Environment): boolean {
  return hostEnv.RUNNER_ENVIRONMENT === "github-hosted";
}

export function findProgram(name: string, hostEnv: Environment): string | undefined {
  return foldersIn(hostEnv.PATH)
    .map((folder) => path.join(folder, name))
    .find((file) => existsSync(file));
}

/** On a hosted runner, installs bubblewrap and lets it make namespaces. Elsewhere, does nothing. */
export async function installSandbox(hostEnv: Environment): Promise<void> {
  if (!isHostedRunner(hostEnv)) return;
  // A container job is root already, and has no sudo.
  const sudo = findProgram("sudo", hostEnv) ? ["sudo", "-n"] : [];
  const asRoot = (...argv: string[]): Promise<CommandResult> =>
    launch({ argv: [...sudo, ...argv], cwd: "/", env: { PATH: hostEnv.PATH }, timeoutMs: STEP_MS });
  const install = (): Promise<CommandResult> =>
    asRoot(...APT, "install", "-y", "--no-install-recommends", "bubblewrap");

  // The image's package lists are often fresh enough, and updating them takes longer than the install.
  if (!findProgram("bwrap", hostEnv) && (await install()).exitCode !== 0) {
    await asRoot(...APT, "update");
    const { exitCode, output } = await install();
    if (exitCode !== 0) {
      throw new PdlcError(
        `There is no sandbox: bubblewrap could not be installed. ${clipMiddle(output.trim(), 600)}`,
        `Try again, or add a step that runs \`${INSTALL_COMMAND}\` before pdlc's.`,
      );
    }
  }
  // Only Ubuntu's kernels have this setting. Whether the sandbox starts is for the probe to say.
  await asRoot("sysctl", "-w", APPARMOR_SETTING);
}
