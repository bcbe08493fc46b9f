import { type Dirent, existsSync, readdirSync, readlinkSync, statSync } from "node:fs";
import path from "node:path";
import { unique } from "../core/lists.ts";
import { checkoutAround, type Host, installationOf } from "./installation.ts";
import { isShown, isWithin, type Mount, realPath, show } from "./mounts.ts";
import type { Environment } from "./runner.ts";
import { HOME } from "./system.ts";

/** Where installers put programs once they find the toolchain itself read-only. */
const PRIVATE_PATH = [".local/bin", ".cargo/bin", "go/bin"].map((folder) => `${HOME}/${folder}`);
const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];
/** Variables that name a toolchain's top folder. */
const ROOTS = /^(JAVA_HOME|GOROOT|DOTNET_ROOT|MAVEN_HOME|GRADLE_HOME)$/;
/** Variables that list folders. They keep those that the sandbox has. */
const FOLDERS = /^(LD_LIBRARY_PATH|PKG_CONFIG_PATH|JAVA_HOME_\w+|(PY|RB|NOD|GO)ENV_ROOT|CHROME_BIN)$/;
const CHOICES = /^((PY|RB|NOD|GO)ENV_VERSION|RUSTUP_TOOLCHAIN|GOTOOLCHAIN|TZ)$/;

/** What an installation can hold that is not the toolchain, by the text that stands in for it. */
const WITHHELD: Record<string, string> = {
  ...Object.fromEntries(
    [
      ".env",
      ".envrc",
      ".netrc",
      ".npmrc",
      ".pypirc",
      ".git-credentials",
      ".condarc",
      "condarc",
      "pip.conf",
      "etc/npmrc",
    ]
      .concat(["credentials", "credentials.toml", "credentials.json", "etc/conda", "envs", "init.d"])
      .map((name) => [name, ""]),
  ),
  "conda-meta/state": "{}",
  "conf/settings.xml": "<settings/>",
  // pyenv fails a good `pip install` when it cannot rewrite its shims afterwards.
  "exec/pip-rehash.bash": "",
};

interface Toolchains {
  mounts: Mount[];
  env: Record<string, string>;
}

/** Adds to the `system` mounts what makes the programs on the host's PATH run, and says how commands find them. */
export function findToolchains(hostEnv: Environment, system: readonly Mount[]): Toolchains {
  const host: Host = {
    home: realPath(hostEnv.HOME ?? ""),
    toolCache: realPath(hostEnv.RUNNER_TOOL_CACHE ?? ""),
  };
  const mounts = [...system];
  // In a container, the home folder or the checkout can lie under /usr.
  for (const at of [host.home, checkoutAround(process.cwd(), host)]) {
    if (at && isShown(mounts, at) && !SYSTEM_PATH.some((folder) => isWithin(at, folder)))
      mounts.push({ kind: "hide", at });
  }
  const add = (files: readonly string[]): void => {
    for (const file of files) if (!isShown(mounts, file) && existsSync(file)) mounts.push(show(file));
  };

  // pdlc's own Node comes last: on a runner it is not the one that the project chose.
  const searched = unique([...foldersIn(hostEnv.PATH), ...SYSTEM_PATH, path.dirname(process.execPath)]);
  const roots = Object.entries(hostEnv).flatMap(([name, value]) => (ROOTS.test(name) ? foldersIn(value) : []));
  const folders = bothSpellings([...searched, ...roots.map((root) => path.join(root, "bin"))]);
  const installed = folders.flatMap((folder) => installationOf(folder, host));
  add([...installed, process.execPath]);
  const linked = unique(
    folders.filter((folder) => realPath(folder) === folder && isShown(mounts, folder)).flatMap(linksIn),
  );
  for (const program of linked)
    if (!isShown(mounts, program)) add(installationOf(path.dirname(program), host, program));

  const rustup = realPath(hostEnv.RUSTUP_HOME ?? path.join(host.home ?? "/", ".rustup"));
  const hasRustup = rustup !== undefined && searched.some((folder) => existsSync(path.join(folder, "rustup")));
  if (hasRustup) {
    // rustup starts only if it can make folders in its home, so that is an empty one with the toolchains in it.
    mounts.push({ kind: "hide", at: rustup });
    add([path.join(rustup, "toolchains"), path.join(rustup, "settings.toml")]);
  }

  const shown = unique([...mounts.slice(system.length).map(({ at }) => at), ...installed, "/usr", "/usr/local"]);
  const mavens = linked.filter((program) => program.endsWith("/bin/mvn")).map((program) => path.join(program, "../.."));
  mounts.push(...unique([...shown, ...mavens]).flatMap((folder) => withheldFrom(folder, mounts)));

  const reachable = (folder: string): boolean =>
    isShown(mounts, folder) || mounts.some(({ at }) => path.dirname(at) === folder && folder !== host.home);
  const env: Record<string, string> = hasRustup ? { RUSTUP_HOME: rustup } : {};
  for (const [name, value = ""] of Object.entries(hostEnv)) {
    const kept = ROOTS.test(name) || FOLDERS.test(name) ? foldersIn(value).filter(reachable).join(":") : "";
    if (kept || CHOICES.test(name)) env[name] = kept || value;
  }
  env.PATH = [...PRIVATE_PATH, ...searched.filter(reachable)].join(":");
  return { mounts, env };
}

export function foldersIn(list = ""): string[] {
  return list.split(":").flatMap((folder) => (path.isAbsolute(folder) ? [path.resolve(folder)] : []));
}

/** Scripts and settings name a folder by its links as often as by its real path. */
function bothSpellings(files: readonly string[]): string[] {
  return unique(
    files.flatMap((file) => {
      const real = realPath(file);
      return real ? [real, file] : [];
    }),
  );
}

/** The programs that a folder's links lead to. */
function linksIn(folder: string): string[] {
  const targets = entriesOf(folder)
    .filter((entry) => entry.isSymbolicLink())
    .map((link) => readlinkSync(`${folder}/${link.name}`))
    // Most lead to a neighbour.
    .filter((target) => target.includes("/"))
    .map((target) => path.resolve(folder, target))
    .filter((target) => path.dirname(target) !== folder);
  return bothSpellings(targets).filter((target) => {
    const stats = statSync(target);
    return stats.isFile() && (stats.mode & 0o111) !== 0;
  });
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function withheldFrom(folder: string, mounts: readonly Mount[]): Mount[] {
  const real = realPath(folder);
  return Object.entries(WITHHELD).flatMap(([name, text]): Mount[] => {
    const at = path.join(folder, name);
    // A link needs no cover: it leads to something that is judged in its own place.
    if (!real || !existsSync(at) || realPath(at) !== path.join(real, name) || !isShown(mounts, at)) return [];
    return [statSync(at).isDirectory() ? { kind: "hide", at } : { kind: "text", at, text }];
  });
}
