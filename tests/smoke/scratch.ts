// A scratch repository, and the sample project and this checkout's Action in it.
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { systemClock } from "../../src/core/clock.ts";
import { PdlcError } from "../../src/core/errors.ts";
import { Remote } from "../../src/git/remote.ts";
import { Repository } from "../../src/git/repository.ts";
import { GitStore } from "../../src/log/git-store.ts";
import { signIn } from "../../src/setup/account.ts";
import { SETTINGS } from "../../src/setup/settings.ts";
import { pdlcAction } from "../fakes/actions/steps.ts";
import { config, SHOP } from "../support/shop.ts";

export const ACTION_BRANCH = "smoke-action";
const MARKER = "SMOKE.md";
/** What GitHub offers to put in a new repository. */
const STARTER = /^(README\.md|LICENSE|\.gitignore)$/;

export type Scratch = Awaited<ReturnType<typeof openScratch>>;

/** Writes nothing, and refuses a repository that holds anyone's work. */
export async function openScratch(address: string, folder: string) {
  const repository = Repository.create(folder);
  await repository.git.run(["config", "remote.origin.url", address]);
  const github = await signIn(folder, process.env);
  if (github instanceof PdlcError) throw github;
  const remote = new Remote(`${github.url}.git`, () => github.token());
  const trunk = `refs/heads/${github.defaultBranch}`;
  const branches = await remote.list(repository, ["refs/heads/*"]);
  const tip = (await remote.fetch(repository, [trunk])).get(trunk);
  const files = tip ? await repository.listFiles(tip) : [];
  if (!files.includes(MARKER) && (branches.size > 1 || !files.every((file) => STARTER.test(file))))
    throw new PdlcError(`${github.url} holds work, so it was left alone.`, "Make a new, empty repository.");
  return { github, repository, remote, trunk, tip, store: new GitStore(repository, remote, systemClock) };
}

/** Gives the commit of the sample project. */
export async function install({ github, repository, remote, trunk, tip }: Scratch, key: string, budgetUsd: number) {
  const { manifest, main } = pdlcAction();
  const dist = path.dirname(main);
  const bundle = readdirSync(dist, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(path.join(dist, name)).isFile())
    .map((name) => [`dist/${name}`, readFileSync(path.join(dist, name))]);
  const action = {
    "action.yml": readFileSync(manifest, "utf8"),
    "package.json": '{ "type": "module" }\n',
    ...Object.fromEntries(bundle),
  };
  const uses = `${github.repo.owner}/${github.repo.repo}@${ACTION_BRANCH}`;
  const project = {
    ...Object.fromEntries(
      Object.entries(SHOP).map(([file, text]) => [file, text.replace(/(?<=uses: )\S+\/pdlc@v\d+/g, uses)]),
    ),
    ".pdlc/config.yml": config(`limits:\n  budgetUsd: ${budgetUsd}\n`),
    [MARKER]: "pdlc's smoke test replaces all that is in this repository.\n",
  };
  const push = async (ref: string, files: Record<string, string>, parent?: string) => {
    const tree = await repository.editTree(undefined, files);
    const commit = await repository.commit(tree, parent ? [parent] : [], "Prepare the smoke test");
    if (await remote.push(repository, [{ ref, commit, expected: parent }])) return commit;
    throw new PdlcError(`${ref} moved during the push.`, "Run one smoke test at a time.");
  };
  // The first branch of an empty repository becomes its default.
  const commit = await push(trunk, project, tip);
  await push(`refs/heads/${ACTION_BRANCH}`, action);
  // A required check would refuse the next smoke test's push.
  for (const setting of SETTINGS.filter(({ id }) => id !== "required-check")) {
    if (setting.id === "secret" || !(await setting.isSet(github))) await setting.set(github, key);
  }
  return commit;
}
