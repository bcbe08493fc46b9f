// npm's `prepare`: builds the bundle for `npm ci`, `npm pack` and an install from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import path from "node:path";
import { ROOT, run, runQuietly, stop } from "./tools.mjs";

const {
  npm_config_cache: cache,
  npm_config_global_prefix: prefix,
  npm_execpath: npm,
  npm_package_name: name,
} = process.env;
const real = (file) => (existsSync(file) ? realpathSync(file) : undefined);

// For a git URL, npm runs `npm install` in a clone in its cache, and wrongly passes `--global` on to it. That
// installs no packages, and leaves a link to the clone where the package is about to be unpacked.
const place = path.join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
if (real(place) === real(ROOT) && real(ROOT).startsWith(`${real(cache)}${path.sep}`)) {
  unlinkSync(place);
  mkdirSync(place);
}

const bundler = path.join(ROOT, "node_modules/rolldown/bin/cli.mjs");
const locally = ["--global=false", "--location=project", "--prefix", ROOT];
if (!existsSync(bundler) && !run(process.execPath, npm, "ci", ...locally, "--include=dev", "--ignore-scripts"))
  stop("The packages could not be installed.", "Mend what npm reports above.");
if (!runQuietly(process.execPath, bundler, "-c", "--log-level", "warn"))
  stop("The bundle could not be built.", "Mend the error above.");
