import { Git, GitError } from "../git/git.ts";
import { History } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";

/** A clone's own settings that say where its remotes are, and how to sign in there. */
const REACH = String.raw`^(remote\..*\.url|core\.sshcommand|(http|credential|url)\..*)$`;
/** Set inside git's hooks, these would point the fetch at the person's clone. */
const PLACES = /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY)$/;

/**
 * Fetches what a shallow clone lacks of the way to the merge base. It goes into pdlc's own repository, so the clone
 * is never changed. With no remote that answers, the merge base stays missing, and whoever asks for it says so.
 */
export async function deepen(
  top: string,
  repository: Repository,
  head: string,
  base: { name: string; commit: string },
): Promise<void> {
  const entries = await new Git(top).list(["config", "-z", "--get-regexp", REACH], { answers: [1] });
  const settings = entries.map((entry) => entry.split(/\n(.*)/s));
  const remotes = settings.flatMap(([key = ""]) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []);
  const remote =
    remotes.find((name) => base.name.startsWith(`${name}/`)) ?? remotes.find((name) => name === "origin") ?? remotes[0];
  if (!remote) return;

  // Unlike pdlc's other git calls this one has the person's settings, as their own `git fetch` would.
  const asPerson = new Git(top, {
    GIT_CONFIG_GLOBAL: undefined,
    GIT_CONFIG_NOSYSTEM: undefined,
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !PLACES.test(name))),
    ...Object.fromEntries(
      settings.flatMap(([key, value = "true"], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_DIR: repository.gitDir,
  });
  // HEAD may never have been pushed, but the commits at which the clone was cut came from a remote.
  const cuts = await repository.git.text(["rev-list", "--max-parents=0", head, base.commit, "--"]);
  const history = new History(repository.gitDir);
  history.adopt(cuts.split("\n"), async (commits, depth) => {
    const options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance", ...depth];
    await asPerson.run(["fetch", ...options, "--", remote, ...commits]);
  });
  await history.join(base.commit, head).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
  });
}
