import { symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { folderWith, sandbox, SYSTEM_PATH } from "./support.ts";

/** A program that works only if it can read `needs`, which lies relative to its real place. */
const program = (needs) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${needs}"\n`;
const SECRET = "dummy-secret";

/** Opens a sandbox on a made-up machine, and returns what `command` prints and every secret that can be found there. */
async function onMachine({ files, PATH, links = {}, env = () => ({}) }, command = "tool") {
  const root = folderWith({ "home/.ssh/id": SECRET, "home/.netrc": SECRET, ...files });
  for (const [link, target] of Object.entries(links)) symlinkSync(path.join(root, target), path.join(root, link));
  const folders = PATH.map((folder) => path.join(root, folder)).join(":");
  const { says } = await sandbox({ env: { HOME: `${root}/home`, PATH: `${folders}:${SYSTEM_PATH}`, ...env(root) } });
  return {
    output: await says(command),
    leaks: await says(`grep -Rls ${SECRET} ${root}`),
    written: await says(`find ${root} -type f -writable 2>/dev/null`),
  };
}

const MACHINES = {
  "a setup action's tool cache": {
    files: {
      "cache/Python/3.12.1/x64/bin/tool": program("../x/data"),
      "cache/Python/3.12.1/x64/x/data": "works",
      "cache/other/1/x64/key": SECRET,
    },
    PATH: ["cache/Python/3.12.1/x64", "cache/Python/3.12.1/x64/bin"],
    env: (root) => ({ RUNNER_TOOL_CACHE: `${root}/cache` }),
  },
  nvm: {
    files: {
      "home/.nvm/.git/config": SECRET,
      "home/.nvm/versions/node/v20/bin/tool": program("../lib/data"),
      "home/.nvm/versions/node/v20/lib/data": "works",
      "home/.nvm/versions/node/v20/include/node/node.h": "",
      "home/.nvm/versions/node/v20/etc/npmrc": SECRET,
    },
    PATH: ["home/.nvm/versions/node/v20/bin"],
  },
  "pyenv's shims": {
    files: {
      "home/.pyenv/.git/config": SECRET,
      "home/.pyenv/shims/tool": program("../versions/3.12/data"),
      "home/.pyenv/versions/3.12/data": "works",
    },
    PATH: ["home/.pyenv/shims"],
  },
  rustup: {
    files: {
      "home/.cargo/bin/rustup": "",
      "home/.cargo/bin/tool": '#!/bin/sh\nmkdir "$RUSTUP_HOME/tmp" && cat "$RUSTUP_HOME/toolchains/stable/data"',
      "home/.cargo/credentials.toml": SECRET,
      "home/.cargo/config.toml": SECRET,
      "home/.rustup/toolchains/stable/data": "works",
    },
    PATH: ["home/.cargo/bin"],
  },
  "a conda prefix": {
    files: {
      "home/conda/bin/tool": program("../share/data"),
      "home/conda/share/data": "works",
      "home/conda/conda-meta/state": SECRET,
      "home/conda/.condarc": SECRET,
      "home/conda/etc/conda/activate.d/keys.sh": SECRET,
      "home/conda/envs/other/key": SECRET,
    },
    PATH: ["home/conda/bin"],
  },
  "a linked Maven, as SDKMAN has it": {
    files: {
      "maven/3.9/bin/tool": program("../boot/data"),
      "maven/3.9/bin/m2.conf": "",
      "maven/3.9/boot/data": "works",
      "maven/3.9/conf/settings.xml": SECRET,
    },
    links: { "maven/current": "maven/3.9" },
    PATH: ["maven/current/bin"],
  },
  "pipx's links": {
    files: {
      "home/.local/bin/other": "",
      "home/.local/share/keyrings/login": SECRET,
      "home/.local/share/pipx/tool/bin/tool": program("../lib/data"),
      "home/.local/share/pipx/tool/lib/data": "works",
      "home/.local/share/pipx/tool/pyvenv.cfg": "",
    },
    links: { "home/.local/bin/tool": "home/.local/share/pipx/tool/bin/tool" },
    PATH: ["home/.local/bin"],
  },
  "a person's own scripts": {
    files: {
      "home/bin/.env": SECRET,
      "home/lib/key": SECRET,
      "home/notes/tool": "#!/bin/sh\necho works",
      "home/notes/key": SECRET,
    },
    links: { "home/bin/tool": "home/notes/tool", "home/bin/keys": "home/.ssh" },
    PATH: ["home/bin", "home", "."],
  },
  "an unknown prefix": {
    files: { "app/bin/tool": program("../lib/data"), "app/lib/data": "works", "app/config/keys.yml": SECRET },
    PATH: ["app/bin"],
  },
  "a package manager that a setup action installed with npm": {
    files: {
      "home/setup/node_modules/.bin/tool": program("../tool/data"),
      "home/setup/node_modules/tool/data": "works",
    },
    PATH: ["home/setup/node_modules/.bin"],
  },
  "a virtual environment in a checkout": {
    files: {
      "shop/.git/config": SECRET,
      "shop/bin/deploy": SECRET,
      "shop/node_modules/.bin/tool": SECRET,
      "shop/.venv/pyvenv.cfg": "",
      "shop/.venv/bin/tool": "#!/bin/sh\necho works",
    },
    PATH: ["shop", "shop/bin", "shop/node_modules/.bin", "shop/.venv/bin"],
  },
};

test.each(Object.keys(MACHINES))("%s: the program runs, read-only, and nothing beside it shows", async (name) => {
  expect(await onMachine(MACHINES[name])).toEqual({ output: "works", leaks: "", written: "" });
});

test("JAVA_HOME is found though it is not on the PATH, and library folders are kept only if they are there", async () => {
  const machine = {
    files: {
      "jdk/bin/java": program("../conf/data"),
      "jdk/lib/jvm.cfg": "",
      "jdk/conf/data": "works",
      "private/key": SECRET,
    },
    PATH: [],
    env: (root) => ({ JAVA_HOME: `${root}/jdk`, LD_LIBRARY_PATH: `${root}/private:${root}/jdk/lib` }),
  };
  const { output, leaks } = await onMachine(machine, '"$JAVA_HOME/bin/java"; echo " $LD_LIBRARY_PATH"');
  expect(output).toMatch(/^works [^:]+\/jdk\/lib$/);
  expect(leaks).toBe("");
});

test("the project's Node comes before pdlc's own, and what setup installed comes before both", async () => {
  const machine = { files: { "tools/node": "#!/bin/sh\necho chosen" }, PATH: ["tools"] };
  const install = "mkdir -p ~/.local/bin; echo 'echo installed' >~/.local/bin/node; chmod +x ~/.local/bin/node";
  expect((await onMachine(machine, `node; ${install}; sh -c node`)).output).toBe("chosen\ninstalled");
});
