import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dial, folderWith, read, sandbox, serve } from "./support.ts";

describe("a sandboxed command", () => {
  test("works in the tree and its own HOME, and reports its output and exit code", async () => {
    const { sh, place } = await sandbox();
    const result = await sh("pwd; cat >in; echo kept >~/note; echo two >/dev/stderr; echo three; exit 3", {
      input: "é",
    });
    expect(result).toMatchObject({ exitCode: 3, timedOut: false, output: "/pdlc/work\ntwo\nthree\n" });
    expect([read(place.tree, "in"), read(place.home, "note")]).toEqual(["é", "kept\n"]);
  });

  test("gets its arguments as they are, and 127 when there is no such program", async () => {
    const { runner, place } = await sandbox();
    expect((await runner.run({ argv: ["printf", "%s|", "$HOME", "a b", "", "--"], place })).output).toBe(
      "$HOME|a b||--|",
    );
    expect((await runner.run({ argv: ["no-such-program"], place })).exitCode).toBe(127);
  });

  test("has an ordinary account whose home folder is HOME", async () => {
    const { says } = await sandbox();
    expect(await says("id -un; getent passwd pdlc | cut -d: -f6; grep CapEff /proc/self/status")).toMatch(
      /^pdlc\n\/pdlc\/home\nCapEff:\s+0+$/,
    );
  });

  test("sees only the variables that are passed, and never a model's or GitHub's secret", async () => {
    const env = { DB_URL: "db-url", OTHER: "dummy-1", ANTHROPIC_API_KEY: "dummy-2", "INPUT_GITHUB-TOKEN": "dummy-3" };
    const { says } = await sandbox({
      env,
      passage: { env: ["DB_URL", "UNSET", "ANTHROPIC_API_KEY", "INPUT_GITHUB-TOKEN"] },
    });
    const seen = await says("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline", {
      network: true,
      env: { OWN: "own" },
    });
    expect(seen).toContain("DB_URL=db-url");
    expect(seen).toContain("OWN=own");
    expect(seen).not.toMatch(/dummy-|UNSET/);
  });

  test("cannot read the host's files, nor write outside the tree, HOME and /tmp", async () => {
    const host = folderWith({ secret: "dummy" });
    const { says } = await sandbox({ env: { HOME: host } });
    expect(await says(`cat ${host}/secret`)).toContain("No such file");
    const folders = "/ /usr /etc /dev /pdlc /proc/sys/kernel/core_pattern /tmp /dev/shm . ~";
    expect(await says(`for at in ${folders}; do test -w $at && echo $at; done`)).toBe("/tmp\n/dev/shm\n.\n/pdlc/home");
  });

  test("cannot reach the host's loopback or Unix sockets, but can reach a server of its own", async () => {
    const socket = path.join(folderWith(), "socket");
    const port = await serve((client) => client.end("host"));
    await serve((client) => client.end("host"), socket);
    const { node } = await sandbox();
    expect((await node(dial(port, "127.0.0.1"))).output).toBe("ECONNREFUSED\n");
    expect((await node(dial(socket))).output).toBe("ENOENT\n");
    const own = `require("net").createServer((client) => client.end("own")).unref().listen(4000, "localhost", () => ${dial(4000, "localhost")})`;
    expect((await node(own)).output).toBe("own");
  });

  test("reads `sandbox.paths` and cannot write them, and finds one under ~/ in its own HOME", async () => {
    const data = folderWith({ rows: "rows" });
    const home = folderWith({ ".m2/settings.xml": "settings", ".m2/other": "dummy" });
    const { says } = await sandbox({
      env: { HOME: home },
      passage: { paths: [data, "~/.m2/settings.xml", "/no/such/path"] },
    });
    expect(await says(`cat ${data}/rows ~/.m2/settings.xml; ls ${home}/.m2`)).toBe("rowssettingssettings.xml");
    expect(await says(`touch ${data}/new`)).toContain("Read-only file system");
    expect(existsSync(path.join(data, "new"))).toBe(false);
  });

  test.each(["data", "/", "/proc/1", "~"])("is not opened with %s in `sandbox.paths`", async (given) => {
    await expect(sandbox({ passage: { paths: [given] } })).rejects.toThrow(`sandbox.paths cannot pass "${given}" in.`);
  });
});

describe("the host's network settings", () => {
  const host = () => {
    const home = folderWith({
      ".npmrc":
        "\uFEFFregistry = http://127.0.0.1:1/npm/\r\n//127.0.0.1:1/npm/:_authToken=dummy\r\n@a:registry=http://me:dummy@127.0.0.1:1/\r\n",
      ".config/pip/pip.conf":
        "[global]\nindex-url = http://127.0.0.1:1/simple\nextra-index-url = http://127.0.0.1:1/?t=dummy\n",
      "certs/ca.pem": "certificate",
      "certs/ca.key": "dummy",
    });
    const addresses = { https_proxy: "http://127.0.0.1:2", HTTP_PROXY: "me:dummy@127.0.0.1:2", NPM_TOKEN: "dummy" };
    return { HOME: home, NODE_EXTRA_CA_CERTS: `${home}/certs/ca.pem`, ...addresses };
  };
  const look = (home) => `env; cat $NPM_CONFIG_GLOBALCONFIG /etc/pip.conf ${home}/certs/* /dev/null; ls /etc`;

  test("reach an online command, less those that hold a credential", async () => {
    const env = host();
    const { says, node } = await sandbox({ env });
    const seen = await says(look(env.HOME), { network: true });
    for (const setting of [
      "https_proxy=http://127.0.0.1:2",
      "registry=http://127.0.0.1:1/npm/\n",
      "index-url=http://127.0.0.1:1/simple",
      "\ncertificate",
      "resolv.conf",
    ]) {
      expect(seen).toContain(setting);
    }
    expect(seen).not.toContain("dummy");
    const port = await serve((client) => client.end("registry"));
    expect((await node(dial(port, "127.0.0.1"), { network: true })).output).toBe("registry");
  });

  test("do not reach an offline one", async () => {
    const env = host();
    const { says } = await sandbox({ env });
    expect(await says(look(env.HOME))).not.toMatch(/127\.0\.0\.1|^certificate|resolv\.conf|dummy/m);
  });
});
