// Finds and installs the programs that the tests need. Standard output stays empty, so that a caller's can be JSON.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Where programs from conda-forge go. Each set has a prefix of its own, so that their libraries never conflict. */
export const prefixOf = (set) => path.join(ROOT, ".tools", set);

function onPath(program) {
  return (process.env.PATH ?? "").split(path.delimiter).some((folder) => existsSync(path.join(folder, program)));
}

export function works(program, ...args) {
  return spawnSync(program, args, { cwd: ROOT, stdio: "ignore" }).status === 0;
}

export function run(program, ...args) {
  console.error(`> ${program} ${args.join(" ")}`);
  return spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2] }).status === 0;
}

/** Shows only standard error. The bundler lists every file that it writes, whatever its log level. */
export function runQuietly(program, ...args) {
  return spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", "ignore", 2] }).status === 0;
}

export function stop(cause, fix) {
  console.error(`${cause} ${fix}`);
  process.exit(1);
}

/** Never asks for a password. */
export function asRoot(...command) {
  if (process.getuid?.() === 0) return run(...command);
  return works("sudo", "-n", "true") && run("sudo", "-n", ...command);
}

function fromApt(...packages) {
  const apt = (...args) =>
    asRoot("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", ...args);
  if (!onPath("apt-get")) return false;
  // One unreachable source fails the update, though the others may have all that is needed.
  apt("update");
  return apt("install", "-y", "--no-install-recommends", ...packages);
}

export function fromCondaForge(set, ...packages) {
  const conda = ["micromamba", "mamba", "conda"].find(onPath);
  const verb = existsSync(path.join(prefixOf(set), "conda-meta")) ? "install" : "create";
  return (
    conda !== undefined &&
    run(conda, verb, "-y", "-q", "-p", prefixOf(set), "--override-channels", "-c", "conda-forge", ...packages)
  );
}

/** Installs those programs that are neither on the PATH nor in the set. `packages` gives each program's package. */
export function needFromCondaForge(set, packages) {
  const missing = Object.keys(packages).filter(
    (program) => !onPath(program) && !existsSync(path.join(prefixOf(set), "bin", program)),
  );
  if (missing.length === 0 || fromCondaForge(set, ...missing.map((program) => packages[program]))) return;
  stop(
    `${missing.join(", ")} could not be installed.`,
    "Put them on the PATH, or install micromamba and run this again.",
  );
}

/** The same for Debian's packages, each under a program or a file that shows it is there. */
export function needFromApt(packages) {
  const missing = Object.entries(packages).flatMap(([sign, name]) =>
    (path.isAbsolute(sign) ? existsSync(sign) : onPath(sign)) ? [] : [name],
  );
  if (missing.length === 0 || fromApt(...missing)) return;
  stop(
    `${missing.join(", ")} could not be installed.`,
    `Run \`sudo apt-get install ${missing.join(" ")}\`, or the like for your system.`,
  );
}
