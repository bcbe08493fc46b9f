import { existsSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { openSandbox } from "../../src/sandbox/bubblewrap.ts";
import { findProgram } from "../../src/sandbox/install.ts";
import { folderWith, PASSAGE, placeWith, read, write } from "./support.ts";

const REFUSAL = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted";

/** A new Ubuntu, whose PATH holds only stand-ins. Its package lists are stale, and AppArmor stops bubblewrap. */
function ubuntu({ hosted = true, reachable = true } = {}) {
  const root = folderWith();
  write(root, {
    "bin/sudo": `#!/bin/sh\n[ "$1" = -n ] || exit 1\nshift; echo "$*" >>${root}/calls; ROOT=1 exec "$@"`,
    "bin/apt-get": `#!/bin/sh\n[ "$ROOT" ] || exit 100\ncase "$*" in
      *update) ${reachable} && : >${root}/updated;;
      *"install -y "*bubblewrap) [ -e ${root}/updated ] || { echo "E: Unable to locate package"; exit 100; }; /bin/cp ${root}/bwrap ${root}/bin;;
      *) exit 100;; esac`,
    "bin/sysctl": `#!/bin/sh\n[ "$ROOT $*" = "1 -w kernel.apparmor_restrict_unprivileged_userns=0" ] && : >${root}/lifted`,
    bwrap: `#!/bin/sh\n[ -e ${root}/lifted ] || { echo "${REFUSAL}"; exit 1; }\nexec ${findProgram("bwrap", process.env)} "$@"`,
  });
  symlinkSync("/usr/bin/env", `${root}/bin/env`);
  return { root, env: { PATH: `${root}/bin`, RUNNER_ENVIRONMENT: hosted ? "github-hosted" : "self-hosted" } };
}

test("on a hosted runner, pdlc installs bubblewrap and lifts the restriction, once", async () => {
  const { root, env } = ubuntu();
  const runner = await openSandbox(PASSAGE, env);
  expect((await runner.run({ argv: ["pwd"], place: placeWith() })).output).toBe("/pdlc/work\n");
  const calls = read(root, "calls");
  await openSandbox(PASSAGE, env);
  expect(read(root, "calls")).toBe(calls);
});

test("an install that fails gives apt's own words", async () => {
  await expect(openSandbox(PASSAGE, ubuntu({ reachable: false }).env)).rejects.toThrow(
    "bubblewrap could not be installed. E: Unable to locate package",
  );
});

test("any other machine is left alone, and its owner gets each fix", async () => {
  const { root, env } = ubuntu({ hosted: false });
  await expect(openSandbox(PASSAGE, env)).rejects.toMatchObject({
    message: "There is no sandbox: bubblewrap is not installed.",
    fix: "Install it with `sudo apt-get install bubblewrap`.",
  });
  symlinkSync(`${root}/bwrap`, `${root}/bin/bwrap`);
  await expect(openSandbox(PASSAGE, env)).rejects.toMatchObject({
    message: `The sandbox does not start: ${REFUSAL}`,
    fix: expect.stringContaining("sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"),
  });
  expect(existsSync(`${root}/calls`)).toBe(false);
});
