// Makes a fresh clone ready for `npm test`, `npm run demo` and the rest, or names the one thing that it cannot do.
//
//   node scripts/prepare.mjs [ci]
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import {
  asRoot,
  fromCondaForge,
  needFromApt,
  needFromCondaForge,
  prefixOf,
  ROOT,
  run,
  runQuietly,
  stop,
  works,
} from "./tools.mjs";

const APPARMOR_SETTING = "kernel.apparmor_restrict_unprivileged_userns=0";
const at = (...parts) => path.resolve(ROOT, ...parts);

function checkMachine() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    stop(`Node ${process.versions.node} is too old.`, "Use 20.19 or later.");
  if (process.platform !== "linux")
    stop("The sandbox, bubblewrap, runs only on Linux.", "Use Linux, or a Linux virtual machine.");
}

function installPackages() {
  const listed = (file) => (existsSync(at(file)) ? JSON.parse(readFileSync(at(file), "utf8")).packages : {});
  // npm's own record of what it installed. It leaves out the optional packages of other platforms.
  const installed = listed("node_modules/.package-lock.json");
  const stale = Object.entries(listed("package-lock.json")).some(([folder, { version, optional }]) =>
    installed[folder] ? installed[folder].version !== version || !existsSync(at(folder)) : folder !== "" && !optional,
  );
  if (stale && !run("npm", "ci", "--include=dev"))
    stop("The packages could not be installed.", "Mend what npm reports above.");
}

function bundle() {
  const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // Folders count too, since deleting a file changes only its folder.
  const sources = readdirSync(at("src"), { recursive: true }).map((file) => at("src", file));
  const inputs = [
    ...sources,
    ...["src", "package.json", "package-lock.json", "rolldown.config.mjs", "scripts/on-first-use.mjs"].map((file) =>
      at(file),
    ),
  ];
  const builtAt = changedAt(at(process.env.PDLC_DIST ?? "dist", "cli.js"));
  if (inputs.every((file) => changedAt(file) < builtAt)) return;
  if (!runQuietly("npm", "run", "--silent", "bundle", "--", "--log-level", "warn"))
    stop("The bundle could not be built.", "Mend the error above.");
}

function installSandbox() {
  needFromApt({ bwrap: "bubblewrap", git: "git" });
  const options = ["--unshare-all", "--unshare-user", "--disable-userns", "--ro-bind", "/", "/", "--proc", "/proc"];
  const probe = () => spawnSync("bwrap", [...options, "true"], { encoding: "utf8" });
  if (probe().status === 0) return;
  // A hosted runner is thrown away after its job. Any other machine's kernel settings are its owner's to change.
  if (process.env.RUNNER_ENVIRONMENT === "github-hosted") asRoot("sysctl", "-w", APPARMOR_SETTING);
  const { status, stderr } = probe();
  if (status === 0) return;
  stop(
    `The sandbox does not start: ${stderr?.trim()}.`,
    `It needs bubblewrap 0.8 or later and, on Ubuntu, \`sudo sysctl -w ${APPARMOR_SETTING}\`.`,
  );
}

/** In a prefix of its own, since packages in a person's home folder are not seen in the sandbox. */
function installPytest() {
  const python = path.join(prefixOf("python"), "bin/python");
  if (
    existsSync(path.join(prefixOf("python"), "bin/pytest")) &&
    existsSync(path.join(prefixOf("python"), "bin/coverage"))
  )
    return;
  const packages = ["pytest", "pytest-cov", "pip", "setuptools", "wheel"];
  if (fromCondaForge("python", ...packages)) return;
  if (works("python3", "-m", "venv", prefixOf("python")) && run(python, "-m", "pip", "install", "-q", ...packages))
    return;
  stop(
    "pytest could not be installed.",
    "Install micromamba, or Python with its venv module (`sudo apt-get install python3-venv`).",
  );
}

function installLinters() {
  needFromCondaForge("ci", { actionlint: "actionlint=1.7", zizmor: "zizmor=1.23", act: "act=0.2" });
}

function installRunners() {
  needFromCondaForge("runners", {
    go: "go-nocgo",
    cargo: "rust",
    "cargo-nextest": "cargo-nextest",
    "cargo-llvm-cov": "cargo-llvm-cov",
  });
  // Coverage is read by tools of the same LLVM as the compiler's.
  const env = { ...process.env, PATH: `${path.join(prefixOf("runners"), "bin")}:${process.env.PATH}` };
  const llvm = /^LLVM version: (\d+)/m.exec(spawnSync("rustc", ["-vV"], { env, encoding: "utf8" }).stdout ?? "")?.[1];
  if (!llvm) stop("rustc does not run.", "Run `rustup default stable`.");
  if (
    !existsSync(path.join(prefixOf("runners"), `bin/llvm-cov-${llvm}`)) &&
    !fromCondaForge("runners", `llvm-tools=${llvm}`)
  ) {
    stop(`LLVM ${llvm}'s tools could not be installed.`, "Install micromamba, and run this again.");
  }
  const plugin = (name) => `/usr/share/maven-repo/org/apache/maven/plugins/maven-${name}-plugin`;
  needFromApt({
    gotestsum: "gotestsum",
    cc: "gcc",
    javac: "default-jdk-headless",
    mvn: "maven",
    ant: "ant",
    [plugin("compiler")]: "libmaven-compiler-plugin-java",
    [plugin("resources")]: "libmaven-resources-plugin-java",
    [plugin("surefire")]: "libsurefire-java",
    "/usr/share/maven-repo/junit/junit/4.x": "junit4",
    "/usr/share/maven-repo/org/jacoco": "libjacoco-java",
    chromium: "chromium",
    psql: "postgresql-client",
    "/usr/lib/postgresql": "postgresql",
  });
}

function installOpenssl() {
  needFromApt({ openssl: "openssl" });
}

const FURTHER = {
  pretest: [installPytest, installOpenssl],
  preeval: [installPytest],
  "pretest:runners": [installPytest, installRunners],
  ci: [installPytest, installOpenssl, installLinters],
};
const further = FURTHER[process.argv[2] ?? process.env.npm_lifecycle_event] ?? [];
for (const step of [checkMachine, installPackages, bundle, installSandbox, ...further]) step();
