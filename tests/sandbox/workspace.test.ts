import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { Repository } from "../../src/git/repository.ts";
import { downloadsLate, setUp, warmUp } from "../../src/workspace/prepare.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { checkoutWith } from "../git/support.ts";
import { dial, folderWith, sandbox, serve } from "./support.ts";

const configWith = (commands) => configSchema.parse({ commands });

async function workspaceWith(files) {
  const { repository, commit } = checkoutWith(files);
  const borrower = Repository.create(folderWith(), repository);
  return { commit, workspace: await Workspace.create(borrower, commit, (await sandbox()).runner, folderWith()) };
}

const download = async () =>
  `${process.execPath} -e '${dial(await serve((client) => client.end("package")), "127.0.0.1")}'`;

test("git can be read in the sandbox, and not written", async () => {
  const { workspace, commit } = await workspaceWith({ a: "" });
  expect((await workspace.shell("git log --format=%H; touch b; git status --short")).output).toBe(`${commit}\n?? b\n`);
  expect((await workspace.shell("git config core.fsmonitor x")).output).toContain("Read-only file system");
});

test("setup runs online, and a copy has what it installed at the same paths", async () => {
  const { workspace, commit } = await workspaceWith({ a: "" });
  expect(await setUp(workspace, configWith({}))).toBeUndefined();
  const setup = `${await download()} >~/cache; ln -s ~/cache "$PWD/installed"`;
  expect(await setUp(workspace, configWith({ setup }))).toMatchObject({ exitCode: 0 });
  expect((await (await workspace.copy(commit)).shell("cat installed")).output).toBe("package");
});

test("warming up keeps downloads and what setup made, and no report, build output or edit", async () => {
  const { workspace } = await workspaceWith({ ".gitignore": "target/\n", source: "source ", patched: "old" });
  const config = configWith({
    setup: "mkdir target; printf 'setup ' | tee target/generated >patched",
    build: "mkdir -p out/classes; touch target/Old.class out/classes/Old.class; echo edit >source; exit 1",
    test: `${await download()} >~/plugin; mkdir -p .mvn/wrapper; touch .mvn/wrapper/a.jar junit.xml`,
  });
  await setUp(workspace, config);
  await warmUp(workspace, config);
  expect(await workspace.worktree.strays()).toEqual([".mvn/wrapper/a.jar", "target/generated"]);
  expect(await workspace.worktree.strayFolders()).toEqual([".mvn/", "target/"]);
  expect((await workspace.shell("cat source patched ~/plugin")).output).toBe("source setup package");
});

test("a workspace is disposed of though a tool made its folders read-only, as Go does", async () => {
  const { workspace } = await workspaceWith({ a: "" });
  await workspace.shell("mkdir -p ~/go/mod/x; touch ~/go/mod/x/file; chmod -R a-w ~/go");
  await workspace.dispose();
  expect(existsSync(path.dirname(workspace.worktree.dir))).toBe(false);
});

test.each([
  [{ test: "./mvnw -f server verify" }, ["server/pom.xml"], true],
  [{ setup: "mvn dependency:go-offline", test: "make test" }, ["pom.xml"], true],
  [{ test: "./gradlew test" }, ["build.gradle.kts"], true],
  [{ test: "cargo nextest run" }, ["Cargo.toml"], true],
  [{ setup: "cargo fetch", test: "cargo nextest run" }, ["Cargo.toml"], false],
  [{ test: "go test ./..." }, ["go.mod"], false],
  [{ test: "npm test" }, ["package.json", "android/build.gradle"], false],
  [{}, ["pom.xml"], false],
])("with %j and %j, downloads are late: %s", (commands, files, late) => {
  expect(downloadsLate(configWith(commands), files)).toBe(late);
});
