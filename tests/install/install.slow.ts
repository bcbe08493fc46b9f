// Installs the commit at HEAD as a user would, and uses it. Each way builds the bundle anew, from the registry.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/repository.ts";
import { TWEAK } from "../support/script.ts";
import { WORKFLOWS } from "../support/shop.ts";
import { openTerminal } from "../support/terminal.ts";
import { mebibytesIn, npm, PROJECT } from "./npm.ts";

/** Each installs from a clone into a folder, and gives the program and the folder of packages. */
const WAYS: Record<string, (clone: string, to: string) => Promise<[string, string]>> = {
  async "npm pack"(clone, to) {
    const tarball = (await npm(clone, "pack", "--silent")).split("\n").at(-1)!;
    await npm(to, "install", "--global", "--prefix", to, join(clone, tarball));
    return ["bin/pdlc", "lib/node_modules"];
  },
  async "a git URL, into a project"(clone, to) {
    writeFiles(to, { "package.json": "{}" });
    await npm(to, "install", `git+${pathToFileURL(clone).href}`);
    return ["node_modules/.bin/pdlc", "node_modules"];
  },
  async "a git URL, globally"(clone, to) {
    await npm(to, "install", "--global", "--prefix", to, `git+${pathToFileURL(clone).href}`);
    return ["bin/pdlc", "lib/node_modules"];
  },
};

const WITHOUT_PDLC = {
  ...Object.fromEntries([...Object.keys(WORKFLOWS), ".pdlc/config.yml"].map((file) => [file, null])),
  "package.json": JSON.stringify({ name: "tea-shop", type: "module", scripts: { test: "node --test" } }),
};

test.each(Object.keys(WAYS))("installed from %s, pdlc runs init, run and gate", async (way) => {
  const [clone, to] = [scratchFolder(), scratchFolder()];
  execFileSync("git", ["clone", "--quiet", PROJECT, clone]);
  const [program, packages] = await WAYS[way]!(clone, to);
  rmSync(clone, { recursive: true });

  expect(readdirSync(join(to, packages)).filter((name) => !name.startsWith("."))).toEqual(["pdlc-bot"]);
  expect(mebibytesIn(join(to, packages))).toBeLessThan(40);
  expect(readFileSync(join(to, packages, "pdlc-bot/dist/LICENSES.txt"), "utf8")).toMatch(/^commander \S+ \(MIT\)$/m);

  const { pdlc, commit, git, dir } = await openTerminal(TWEAK, WITHOUT_PDLC, [join(to, program)]);
  expect(await pdlc("--version")).toMatchObject({ status: 0 });
  expect(await pdlc("init", "--yes")).toMatchObject({ status: 0 });
  expect(existsSync(join(dir, ".github/workflows/pdlc.yml"))).toBe(true);
  commit({}, "Set pdlc up");
  expect(await pdlc("run", "Loyalty points")).toMatchObject({ status: 0 });
  git("switch", "-q", "pdlc/1-loyalty-points");
  const { checks } = JSON.parse((await pdlc("gate", "--json")).stdout);
  expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
});
