import { expect, test } from "vitest";
import { openSandbox } from "../../src/sandbox/bubblewrap.ts";
import { parseConfig } from "../../src/config/schema.ts";
import { Shelf } from "../../src/workspace/shelf.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { checkout, cleanEnv, scratchFolder } from "../support/repository.ts";

const DESCRIBE = `git status --porcelain; git rev-parse HEAD
for top in . "$HOME"; do find "$top" ! -name .git -printf '%p %y %m %l\\n' -type f -exec cat {} + | sort; done`;

const MESS = `set -e
cp -p deps/a/index /tmp/time; echo A > deps/a/index; touch -r /tmp/time deps/a/index
mv deps/b deps/swap; mv deps/c deps/b; mv deps/swap deps/c
rm -r src; ln -s deps src; chmod 700 deps/d; chmod +x kept; rm "$HOME/cache"
mkdir -p new/deep "$HOME/.config"; echo x > new/deep/file; echo x > "$HOME/.config/-odd name"`;

async function shop() {
  const { repository, main, commit } = checkout({ ".gitignore": "deps\n", kept: "1\n", gone: "1\n", "src/one": "1\n" });
  const first = commit({ gone: null, added: "1\n", "src/one": "2\n" });
  const second = commit({ added: null, other: "1\n" });
  const runner = await openSandbox(parseConfig(undefined).sandbox, cleanEnv());
  const template = await Workspace.create(repository, main, runner, scratchFolder());
  await template.shell('for n in a b c d; do mkdir -p deps/$n; echo $n > deps/$n/index; done; echo 1 > "$HOME/cache"');
  const shelf = new Shelf(
    (at) => template.copy(at, { reusable: true }),
    (used) => used.renew(),
  );
  const run = (at: string, command: string) =>
    shelf.lend(at, async (workspace) => ({ dir: workspace.worktree.dir, ...(await workspace.shell(command)) }));
  const fresh = async (at: string) => (await (await template.copy(at)).shell(DESCRIBE)).output;
  return { first, second, shelf, run, fresh };
}

test("a workspace that is lent again holds nothing that its last user did", async () => {
  const { first, second, run, fresh } = await shop();
  const used = await run(first, MESS);
  const again = await run(second, DESCRIBE);

  expect(used.exitCode).toBe(0);
  expect(again.dir).toBe(used.dir);
  expect(again.output).toContain("./deps/a/index f");
  expect(again.output).toBe(await fresh(second));
  expect((await run(first, "cat deps/b/index")).output).toBe("b\n");
});

test("one that cannot be put back is not lent again", async () => {
  const { first, run, fresh } = await shop();
  const used = await run(first, `touch "deps/$(printf '\\377')"`);
  const again = await run(first, DESCRIBE);

  expect(again.dir).not.toBe(used.dir);
  expect(again.output).toBe(await fresh(first));
});

test("readers of one commit share a workspace, which moves on only once all have left", async () => {
  const { first, second, shelf } = await shop();
  const look = (at: string) =>
    shelf.share(at, async (workspace) => [workspace.worktree.dir, (await workspace.shell("ls")).output]);
  const [one, same, other] = await Promise.all([look(first), look(first), look(second)]);

  expect(same).toEqual(one);
  expect(one[1]).toContain("added");
  expect(other[0]).not.toBe(one[0]);
  expect(other[1]).not.toContain("added");
  expect([one[0], other[0]]).toContain((await look(second))[0]);
});
